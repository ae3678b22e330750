//! Shares are worked by hand, on a pool of 100 workers of 2 cores and 8 GiB.

use serde_json::json;

use super::*;

fn pool(queues: &[&str]) -> Scenario {
    let job = |(name, queue)| json!({ "name": name, "group": queue, "job": { "rounds": [{ "name": "scan", "times": [1] }] } });
    let jobs = Vec::from_iter((0..).zip(queues).map(job));
    let cluster =
        json!({ "workers": 100, "threads": 2, "memory": { "size": "7g", "margin": "1g" } });
    let text = json!({ "version": 1, "cluster": cluster, "jobs": jobs }).to_string();
    Document::from_text(&text).unwrap().unchecked().unwrap()
}

fn applied(queues: &[&str], files: &[&str]) -> Result<Scenario, Error> {
    with_queues(pool(queues), &Vec::from_iter(files.iter().map(|it| it.as_bytes())))
}

/// Each as `name share/max`, with `!` where nothing is reclaimed from it.
fn groups(pool: &Scenario) -> Vec<String> {
    let said = pool.groups().iter().map(|it| {
        let max = it.max.map(|max| format!("/{max}")).unwrap_or_default();
        format!("{} {}{max}{}", it.name, it.workers, if it.yields.is_some() { "!" } else { "" })
    });
    said.collect()
}

fn policy(pool: &Scenario) -> (Policy, f64, f64) {
    let share = pool.share.as_ref().unwrap();
    (share.policy(), share.grace().seconds(), share.patience.seconds())
}

fn unsimulated(pool: &Scenario) -> &[Unsimulated] {
    &pool.imported.as_ref().unwrap().unsimulated
}

/// `name=value`, apart by spaces. A name that begins with `root` has the scheduler's prefix.
fn properties(all: &str) -> String {
    let property = |(name, value): (&str, &str)| {
        let prefix = if name.starts_with("yarn") { "" } else { "yarn.scheduler.capacity." };
        format!("<property><name>{prefix}{name}</name>\n<value> {value} </value></property>")
    };
    let all: String =
        all.split_whitespace().filter_map(|it| it.split_once('=')).map(property).collect();
    format!("<?xml version=\"1.0\"?><!-- <queues> --><configuration>{all}</configuration>")
}

const NESTED: &str = "root.queues=prod,dev root.prod.capacity=70 root.prod.maximum-capacity=80
    root.prod.disable_preemption=true root.prod.queues=etl,ml root.prod.etl.capacity=60
    root.prod.ml.capacity=40 root.prod.ml.maximum-capacity=50 root.prod.ml.disable_preemption=false
    root.dev.capacity=30 root.dev.maximum-capacity=-1";

#[test]
fn a_capacity_is_of_its_parents_and_a_maximum_of_its_parents_maximum() {
    let pool = applied(&["etl", "root.prod.ml", "other"], &[&properties(NESTED)]).unwrap();
    assert_eq!(groups(&pool), ["etl 42/80!", "ml 28/40", "dev 30", "other 0"]);
    assert_eq!(
        Vec::from_iter(pool.jobs.iter().flat_map(|it| it.group.as_deref())),
        ["etl", "ml", "other"]
    );
    assert_eq!(policy(&pool).0, Policy::Never);
    use Unsimulated::*;
    assert_eq!(unsimulated(&pool), [PreemptionUnknown, UserLimits, Nesting, UnknownQueue]);
}

#[test]
fn preemption_is_read_from_whichever_file_has_it() {
    let site = properties(
        "yarn.resourcemanager.scheduler.monitor.enable=true
         yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill=45000",
    );
    assert_eq!(
        policy(&applied(&["etl"], &[&properties(NESTED), &site]).unwrap()),
        (Policy::Warn, 45.0, 0.0)
    );
}

#[test]
fn capacities_may_be_weights_or_amounts_and_cores_count_only_for_the_dominant_calculator() {
    let shares = |text: &str| groups(&applied(&["a"], &[&properties(text)]).unwrap());
    assert_eq!(shares("root.queues=a,b root.a.capacity=3w root.b.capacity=1.0w"), ["a 75", "b 25"]);
    let amounts = "root.queues=a,b root.a.capacity=[memory=327680,vcores=20] root.b.capacity=[memory=80Gi,vcores=200]";
    assert_eq!(shares(amounts), ["a 40", "b 10"]);
    assert_eq!(
        shares(&format!("{amounts} resource-calculator=x.DominantResourceCalculator")),
        ["a 10", "b 10"]
    );
}

#[test]
fn fair_shares_follow_the_weights_between_each_queues_least_and_most() {
    let file = r#"<allocations><defaultFairSharePreemptionTimeout>60</defaultFairSharePreemptionTimeout>
        <queue name="root">
          <queue name="a"><weight>8</weight><maxResources>20% cpu, 30% memory</maxResources></queue>
          <queue name="b"><minResources>409600 mb,0vcores</minResources><allowPreemptionFrom>false</allowPreemptionFrom></queue>
          <queue name="c"><weight>2.0</weight><maxResources>vcores=120, memory-mb=999999999</maxResources></queue>
        </queue></allocations>"#;
    // With 20 and 50 fixed, the weights of 2 and 1 divide 30.
    let pool = applied(&["root.c", "d"], &[file]).unwrap();
    assert_eq!(groups(&pool), ["a 20/20", "b 50!", "c 20/60", "d 10"]);
    assert_eq!(policy(&pool), (Policy::Warn, 15.0, 60.0));
    let off = properties("yarn.scheduler.fair.preemption=false");
    assert_eq!(policy(&applied(&["a"], &[file, &off]).unwrap()).0, Policy::Never);
}

const YUNIKORN: &str = "partitions:
  - name: default
    queues:
      - name: teams
        resources: {max: {vcore: 100}}
        queues:
          - name: etl
            properties: {preemption.delay: 1m, preemption.policy: disabled}
            resources:
              guaranteed: {memory: 160Gi, vcore: 60000m}
      - name: etl
        properties: {preemption.delay: 1m}
        parent: true
        resources: {guaranteed: {vcore: 20}}
";

#[test]
fn yunikorns_guarantee_is_the_scarcer_resource_and_leaves_of_one_name_keep_their_paths() {
    let indented = YUNIKORN.replace('\n', "\n    ");
    for file in
        [YUNIKORN.into(), format!("kind: ConfigMap\ndata:\n  queues.yaml: |\n    {indented}")]
    {
        let pool = applied(&["root.teams.etl", "root.etl.someone"], &[&file]).unwrap();
        assert_eq!(groups(&pool), ["teams.etl 20/50!", "etl 10"]);
        assert_eq!((policy(&pool).0, policy(&pool).2), (Policy::Immediate, 60.0));
        assert_eq!(pool.jobs[1].group.as_deref(), Some("etl"));
    }
}

#[test]
fn guarantees_that_exceed_the_pool_are_cut_in_proportion_with_a_word() {
    let file = "partitions: [{queues: [{name: a, resources: {guaranteed: {vcore: 180}}}, {name: b, resources: {guaranteed: {vcore: 60}}}]}]";
    let pool = applied(&["a"], &[file]).unwrap();
    assert_eq!(
        (groups(&pool), unsimulated(&pool)),
        (vec!["a 75".into(), "b 25".into()], &[Unsimulated::Overcommitted][..])
    );
}

#[test]
fn bad_files_are_refused_by_their_cause() {
    let entity = r#"<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml">]><allocations><queue name="a"><weight>&x;</weight></queue></allocations>"#;
    let laughs: String = (1..12)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let cases = [
        (properties("root.queues=a,b root.a.capacity=70 root.b.capacity=20"), "add up to 90%"),
        (properties("root.queues=a root.a.capacity=lots"), "root.a.capacity is 'lots'"),
        (properties("root.queues=a,a root.a.capacity=50"), "names that differ"),
        (properties("yarn.other=1"), "no queues are defined"),
        (entity.into(), "the entity 'x' is not expanded"),
        (
            "<allocations>\n<queue name=\"a\">".into(),
            "line 2 of the XML cannot be read: it is cut short",
        ),
        (
            "<configuration><xi:include href=\"a.xml\"/></configuration>".into(),
            "includes another file",
        ),
        ("<a>".repeat(100_000), "elements deep"),
        ("[".repeat(100_000), "neither XML nor YAML"),
        (format!("a0: &a0 [1]\n{laughs}"), "neither XML nor YAML"),
        (YUNIKORN.replace("160Gi", "much"), "resources.guaranteed.memory is 'much'"),
        (String::new(), "no queues are defined"),
        (" ".repeat(9 << 20), "8 MiB"),
    ];
    for (file, expected) in cases {
        let refusal = applied(&["a"], &[&file]).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{expected}: {refusal}");
    }
    assert!(
        applied(&["a"], &[YUNIKORN, &properties(NESTED)])
            .unwrap_err()
            .message()
            .starts_with("two files")
    );
}

#[test]
fn a_jobs_own_configuration_is_not_taken_for_the_schedulers() {
    let text = properties(NESTED);
    assert!(looks_like_queues("night/prod.xml", text.as_bytes()));
    assert!(!looks_like_queues("night/job_1_0001_conf.xml", text.as_bytes()));
}
