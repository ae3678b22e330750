//! A finding's fix, its remedies, the advice and the plots never contradict each other.

use crate::{
    api::Study,
    diagnose::findings,
    dialect::{Change, Dialect, Terms, configure},
    fixture::{cases, imported, remedies, study_of},
    improve::{Goal, NOTICEABLE, Search, Tried, decision::Deadline, levers::Reach},
    scenario::Manager,
    trial::WorkerCounts,
};

const LOGS: [&str; 15] = [
    "advice/shuffle-tracking-holds-executors",
    "advice/first-job-comes-late",
    "advice/local-mode",
    "advice/count-in-submit-flag",
    "advice/partition-count-in-setting",
    "recorded/chain-w4",
    "recorded/chain-w4-take2-late",
    "recorded/chain-dynamic-1to6",
    "recorded/skew-w8",
    "recorded/cache-leak-w2",
    "recorded/hotkey-w2-oom",
    "advised/narrow",
    "hard/container-killed",
    "hard/idle-notebook",
    "hard/spill-small-pool",
];

fn searched(studies: impl IntoIterator<Item = Study>) -> impl Iterator<Item = (Study, Search)> {
    studies.into_iter().filter_map(|study| {
        let mut search = study.search().ok()?;
        search.complete(&|_| {});
        Some((study, search))
    })
}

fn of_logs() -> impl Iterator<Item = (Study, Search)> {
    searched(LOGS.map(|name| study_of(imported(name))))
}

fn generated() -> impl Iterator<Item = (Study, Search)> {
    searched(cases::generated().map(|it| Study::new(&it.scenario, None)))
}

/// Returns how many remedies it checked.
fn assert_one_catalogue((study, search): &(Study, Search)) -> usize {
    let (decision, mut checked) = (search.decide(None), 0);
    let is_left = decision.options.first().is_none_or(|(goal, _)| *goal == Goal::Leave);
    for finding in findings(study.described().unwrap()) {
        let remedies = remedies(study, &finding);
        assert!(remedies.best().is_none_or(|fix| fix.helps));
        for remedy in remedies.tried.iter().filter(|it| it.tried.plan.reach() < Reach::Beyond) {
            let Tried { plan, patches, measure, cost, .. } = &remedy.tried;
            assert!(remedies.unshown.iter().all(|it| it.plan != *plan), "{plan:?}");
            let advised =
                search.run_of(patches).unwrap_or_else(|| panic!("{plan:?} is not searched"));
            assert_eq!((advised.measure, advised.cost), (*measure, *cost), "{plan:?}");
            let is_clearly_better = match decision.now.measure.elapsed {
                Some(_) => advised.surely(decision.now).iter().all(|&it| it < 0.8),
                None => !decision.now.gets_through(),
            };
            assert!(!(is_left && remedy.helps && is_clearly_better), "{plan:?} is not advised");
            checked += 1;
        }
    }
    checked
}

/// Returns how many deadlines were met.
fn assert_deadlines_agree((study, search): &(Study, Search)) -> usize {
    let Some(now) = search.tried[0].measure.elapsed else { return 0 };
    let mut counts = WorkerCounts::of(study.scenario(), study.simulated().unwrap()).all();
    // No setting gives local mode a second executor, and the plot says so.
    let is_local = study.scenario().setup().is_some_and(|it| it.manager == Manager::Local);
    counts.retain(|&count| !is_local || count == 1);
    let swept = study
        .runner
        .run_all(&Vec::from_iter(counts.into_iter().map(|it| vec![WorkerCounts::patch(it)])));
    let (mut tighter, mut met): (Option<Tried>, _) = (None, 0);
    for deadline in (-30..30).map(|step| now * 1.08_f64.powi(step)) {
        let decision = search.decide(Some(deadline));
        let chosen = decision.options[0].1;
        if let Some(tighter) = tighter.replace(chosen.clone()) {
            assert!(chosen.cost <= tighter.cost, "{deadline}: {:?}", chosen.plan);
            assert!(
                tighter.time() <= chosen.time() * (1.0 + NOTICEABLE),
                "{deadline}: {:?}",
                chosen.plan
            );
        }
        let is_denied = matches!(decision.deadline, Some(Deadline::Missed(_)));
        assert!(!(is_denied && swept.iter().any(|it| it.whole.meets(deadline))), "{deadline}");
        if decision.deadline == Some(Deadline::Met) {
            assert!(chosen.at_worst() <= deadline);
            met += 1;
        }
    }
    met
}

#[test]
fn a_logs_remedies_advice_and_deadlines_agree() {
    let all: Vec<_> = of_logs().collect();
    assert!(all.iter().map(assert_one_catalogue).sum::<usize>() > 20);
    assert!(all.iter().map(assert_deadlines_agree).sum::<usize>() > 200);
}

#[test]
fn so_do_those_of_generated_jobs() {
    let all: Vec<_> = generated().collect();
    assert!(all.iter().map(assert_one_catalogue).sum::<usize>() > 20);
    assert!(all.iter().map(assert_deadlines_agree).sum::<usize>() > 200);
}

#[test]
fn every_plan_for_a_log_can_be_told_to_its_engine_and_its_settings_give_its_figures() {
    for (study, search) in of_logs() {
        let before = study.scenario();
        for Tried { plan, patches, measure, .. } in &search.tried[1..] {
            let Ok(after) = &study.runner.edited(patches) else { continue };
            let terms = Change { dialect: Dialect::of(before), plan, before, after }.terms();
            assert_ne!(terms, Terms::default(), "{plan:?}");
            if plan.reach() == Reach::Setting && !terms.settings.is_empty() {
                let given = terms
                    .settings
                    .iter()
                    .map(|(key, it)| format!("{key}={}", it.as_str().unwrap()));
                let given: Vec<_> = given.collect();
                let read = configure(before, &Vec::from_iter(given.iter().map(String::as_str)));
                let patches = read.unwrap_or_else(|error| panic!("{given:?}: {error}")).patches;
                assert_eq!(study.runner.run(&patches).whole, *measure, "{given:?} {patches:?}");
            }
        }
    }
}

#[test]
fn a_failed_runs_deadline_is_answered() {
    let (_, search) = searched([study_of(imported("recorded/hotkey-w2-oom"))]).next().unwrap();
    assert_eq!(search.decide(Some(1.0)).deadline, Some(Deadline::Missed(1.0)));
    let loose = search.decide(Some(600.0));
    assert_eq!((loose.deadline, loose.options[0].0), (Some(Deadline::Met), Goal::Deadline(600.0)));
}
