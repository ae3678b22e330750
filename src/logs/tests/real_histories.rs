//! Predicts other people's runs of one MapReduce job from one another, and prints the table in
//! docs/accuracy.md. The histories are read from their repository and never kept.

use serde::Deserialize;

use super::{real_clusters::check_out, *};
use crate::{scenario::Document, trial::Likely};

const TARGET: f64 = 15.0;
/// Repeats of one run differ by up to this share, so counts that are no further apart are tied.
const REPEATS: f64 = 0.05;

#[derive(Deserialize)]
struct Series {
    repository: String,
    commit: String,
    runs: Vec<Entry>,
}

/// As its folder and its file's name give them.
#[derive(Deserialize)]
struct Entry {
    path: String,
    reducers: u32,
    slow_start: f64,
    seconds: f64,
}

/// As `--set` would change it.
fn what_if(import: &Import, reducers: u32, slow_start: f64) -> Scenario {
    let mut document = Document::of(&import.scenario);
    document.assign(&format!("job.piece_count.default={reducers}")).unwrap();
    document.assign(&format!("job.slow_start={slow_start}")).unwrap();
    document.scenario().unwrap()
}

/// The time after the last map is spread evenly over the reducers that can run at once.
fn even_spread(import: &Import, from: &Entry, to: &Entry) -> f64 {
    let maps_end = import.run.rounds[0].finished.unwrap().seconds();
    let at_once = |run: &Entry| f64::from(run.reducers.min(import.scenario.cluster.workers));
    maps_end + (from.seconds - maps_end) * at_once(from) / at_once(to)
}

#[test]
#[ignore = "needs a clone of a repository: ./build.sh accuracy FOLDER"]
fn runs_of_a_real_mapreduce_job_are_predicted() {
    let folder = std::env::var("PIECEWORK_LOGS").expect("PIECEWORK_LOGS names the folder");
    let Series { repository, commit, runs } =
        serde_json::from_str(include_str!("../../../tests/fixtures/real-histories.json")).unwrap();
    let late = || runs.iter().filter(|run| run.slow_start == 1.0);
    let took = |reducers| mean(late().filter(|it| it.reducers == reducers).map(|it| it.seconds));
    let least = late().filter_map(|run| took(run.reducers)).fold(f64::MAX, f64::min);
    let (mut all, mut means, mut bests, mut fixed_costs) = (vec![], vec![], vec![], vec![]);
    println!(
        "\n| Reducers | Slow start | Took | Launch | Own run | Mean error | Worst | In range | Best \
         count | No change | Even spread |"
    );
    for from in &runs {
        let import = whole(&check_out(Path::new(&folder), &repository, &commit, &from.path));
        let Scenario { cluster, job, .. } = &import.scenario;
        assert_eq!(job.slow_start, Some(from.slow_start), "{}", from.path);
        let predict = |to: &Entry| {
            let scenario = what_if(&import, to.reducers, to.slow_start);
            let ours = elapsed(&scenario);
            let likely = Likely::of(&scenario, cluster.workers, ours).unwrap();
            let high = likely.high.unwrap();
            let inside = f64::from((likely.low..=high).contains(&to.seconds));
            let [ours, same, spread] = [ours, from.seconds, even_spread(&import, from, to)]
                .map(|it| error(it, to.seconds));
            [ours, same, spread, inside, high / likely.low]
        };
        let made: Vec<_> = runs.iter().filter(|to| to.path != from.path).map(predict).collect();
        let average = |column: usize| mean(made.iter().map(|it| it[column])).unwrap();
        let time_with = |run: &&Entry| elapsed(&what_if(&import, run.reducers, 1.0));
        let ours = late().min_by(|a, b| time_with(a).total_cmp(&time_with(b))).unwrap().reducers;
        let launch = cluster.place_launch.unwrap().seconds();
        println!(
            "| {} | {} | {:.0} s | {launch:.1} s | {:.1}% | {:.1}% | {:.0}% | {} | {ours} | {:.0}% | {:.0}% |",
            from.reducers,
            from.slow_start,
            from.seconds,
            error(elapsed(&import.scenario), from.seconds),
            average(0),
            made.iter().map(|it| it[0]).fold(0.0, f64::max),
            made.iter().map(|it| it[3]).sum::<f64>(),
            average(1),
            average(2),
        );
        fixed_costs.push(launch + job.piece_cost.unwrap().seconds());
        means.push(average(0));
        bests.push(ours);
        all.extend(made);
    }
    let column = |column: usize| all.iter().map(move |it| it[column]);
    println!(
        "\n{} predictions: mean error {:.1}%, median {:.1}%, worst {:.0}%; no change {:.0}%, even \
         spread {:.0}%; {} in range, high ÷ low {:.2}. A task's launch and hand-out take {:.1} s.",
        all.len(),
        mean(column(0)).unwrap(),
        median(column(0)).unwrap(),
        column(0).fold(0.0, f64::max),
        mean(column(1)).unwrap(),
        mean(column(2)).unwrap(),
        column(3).sum::<f64>(),
        median(column(4)).unwrap(),
        median(fixed_costs).unwrap(),
    );
    println!(
        "Of {} runs, {} predict the others within {TARGET}%, and {} name the fastest count.",
        runs.len(),
        means.iter().filter(|&&found| found <= TARGET).count(),
        bests.iter().filter(|&&found| took(found) == Some(least)).count(),
    );
    assert!(mean(column(0)).unwrap() <= TARGET);
    assert!(mean(column(3)).unwrap() >= super::scores::COVERAGE);
    assert!(bests.iter().all(|&it| took(it).unwrap() <= least * (1.0 + REPEATS)), "{bests:?}");
}
