use super::*;

const END: Time = Time::from_whole_seconds(600);

/// Has every mechanism of a finite job, so that every field's control is shown.
const EVERYTHING: &str = r#"{
  "version": 1,
  "cluster": { "workers": 4, "startup": "90s", "place_launch": 1, "autoscale": {}, "provider": {},
    "memory": { "size": "8g" } },
  "job": {
    "piece_count": { "revise": {}, "hidden": "1g" },
    "rounds": [
      { "name": "scan", "data": { "files": { "size": "1g" }, "rate": "10m" } },
      { "name": "join", "data": { "bytes": "1g", "rate": "10m" },
        "memory": { "working_set": "1g", "indivisible": "1g", "untracked": "1g" } },
      { "name": "listed", "times": [1, 2], "per_thread": 2 },
      { "name": "loop", "repeat": 2, "rounds": [
        { "name": "step", "pieces": 7, "time": 250, "hot": 300, "delay": 1, "spread": 0.2 }
      ] }
    ],
    "pins": [{ "name": "table", "producer": "scan", "size": "1g", "objects": true, "untracked_copy": 1 }]
  },
  "changes": [{ "at": 5, "add": 2 }, { "at": 25, "reclaim": 1, "policy": "warn" }]
}"#;

const CONTINUOUS: &str = r#"{
  "version": 1,
  "cluster": { "workers": 4, "autoscale": {} },
  "job": { "engine": "continuous", "until": "1h", "input_rate": 1000, "recovery_interval": 60,
    "tooling": false,
    "operators": [{ "name": "count", "rate": 500, "width_changes": [{ "at": 9, "width": 2 }] }] }
}"#;

fn controls(document: &Document) -> Vec<Control> {
    let scenario = document.scenario().unwrap();
    let panel = Panel::of(&scenario, END);
    panel.topics.into_iter().flat_map(|section| section.controls).chain(panel.leading).collect()
}

fn patched(document: &Document, patches: Vec<Patch>) -> Result<Scenario, Error> {
    let mut document = document.clone();
    patches.into_iter().try_for_each(|(path, value)| document.set(&path, value))?;
    document.scenario()
}

fn named(paths: &[&str]) -> Result<Vec<Control>, Error> {
    let scenario = Document::from_text(EVERYTHING).unwrap().scenario().unwrap();
    let paths: Vec<String> = paths.iter().map(|&path| path.into()).collect();
    Ok(Panel::named(&scenario, END, &paths)?.topics.remove(0).controls)
}

#[test]
fn whatever_a_control_offers_is_accepted() {
    accepts_all_that_is_offered(EVERYTHING);
    accepts_all_that_is_offered(CONTINUOUS);
}

fn accepts_all_that_is_offered(text: &str) {
    let document = Document::from_text(text).unwrap();
    for Control { path, input, text, .. } in controls(&document) {
        let mut offered: Vec<Value> = match input {
            Input::Slider { min, max, .. } => vec![json!(min), json!(max)],
            Input::Stops { values } => vec![json!(values[0]), json!(values.last())],
            Input::Choice { choices } => choices.iter().map(|choice| json!(choice.0)).collect(),
            Input::Toggle { on, off } => vec![on, off],
        };
        offered.extend((!text.is_empty()).then_some(json!(text)));
        for value in offered {
            let refusal = patched(&document, vec![(path.clone(), value.clone())]).err();
            assert_eq!(refusal, None, "{path} = {value}");
        }
    }
}

#[test]
fn every_preset_and_action_gives_a_valid_scenario() {
    let document = Document::from_text(EVERYTHING).unwrap();
    let panel = Panel::of(&document.scenario().unwrap(), END);
    let actions = panel.topics.into_iter().flat_map(|section| section.actions);
    for Action { label, patches } in actions.chain(panel.presets) {
        assert_eq!(patched(&document, patches).err(), None, "{label}");
    }
}

#[test]
fn sparks_preset_leaves_three_fifths_of_the_heap_beyond_its_reserve() {
    let document = Document::from_text(EVERYTHING).unwrap();
    let spark = presets::offered(&document.scenario().unwrap()).remove(0);
    let memory = patched(&document, spark.patches).unwrap().cluster.memory.unwrap();
    assert_eq!(memory.budget().0 >> 20, (8192 - 300) * 3 / 5);
}

#[test]
fn a_control_shows_the_value_with_its_unit_or_else_the_default() {
    let paths = [
        "job.rounds[3].rounds[0].time",
        "changes[1].grace",
        "cluster.memory.size",
        "cluster.price",
    ];
    let shown: Vec<_> = named(&paths).unwrap().into_iter().map(|it| (it.label, it.text)).collect();
    let expected = [
        ("step: time per piece", "4 min 10 s"),
        ("Warning", "30 s"),
        ("Memory per worker", "8 GiB"),
        ("Price per worker-hour", ""),
    ];
    assert_eq!(shown, expected.map(|(label, text)| (label.into(), text.into())));
}

#[test]
fn a_mistyped_control_is_named_with_the_nearest_path() {
    assert_eq!(
        named(&["cluster.wrokers"]).unwrap_err().to_string(),
        "controls: there is no control for 'cluster.wrokers'; did you mean 'cluster.workers'?"
    );
}

const POOL: &str = r#"{
  "version": 1,
  "cluster": { "workers": 64, "provider": {} },
  "share": { "policy": "warn", "groups": [{ "name": "batch", "workers": 1 }] },
  "jobs": [
    { "name": "nightly", "group": "batch", "cluster": { "memory": { "size": "8g" } },
      "job": { "rounds": [{ "name": "scan", "pieces": 8, "time": 10 }] } },
    { "name": "stream", "job": { "engine": "continuous", "until": "1h", "input_rate": 1000,
      "operators": [{ "name": "count", "rate": 500 }] } }
  ],
  "changes": [{ "at": 5, "reclaim": 1, "by": "provider" }]
}"#;

#[test]
fn a_pool_has_each_jobs_controls_and_accepts_all_that_they_offer() {
    accepts_all_that_is_offered(POOL);
    let document = Document::from_text(POOL).unwrap();
    let paths: Vec<_> = controls(&document).into_iter().map(|control| control.path).collect();
    let expected = [
        "share.grace",
        "share.groups[0].lends",
        "jobs[0].cluster.memory.size",
        "jobs[0].job.rounds[0].time",
        "jobs[1].job.recovery_interval",
        "cluster.provider.rate",
    ];
    let pool = document.scenario().unwrap();
    for path in expected.map(String::from) {
        assert!(paths.contains(&path), "{path}");
        assert_eq!(
            Panel::named(&pool, END, std::slice::from_ref(&path)).unwrap().topics[0].controls[0]
                .path,
            path
        );
    }
    for action in Panel::of(&pool, END).topics.into_iter().flat_map(|section| section.actions) {
        assert_eq!(patched(&document, action.patches).err(), None, "{}", action.label);
    }
}

#[test]
fn a_logs_controls_are_labelled_in_its_engines_words() {
    let scenario = crate::fixture::imported("recorded/chain-w4").scenario;
    let paths = ["cluster.threads", "job.rounds[0].recut", "job.output"].map(String::from);
    let controls = Panel::named(&scenario, END, &paths).unwrap().topics.remove(0).controls;
    assert_eq!(controls[0].label, "Slots per executor");
    assert_eq!(controls[1].label, "stage 0: re-divided into");
    let Input::Choice { choices } = &controls[2].input else { panic!("no choice") };
    assert_eq!(choices[0], ("worker", "On its executor".into()));
}
