//! A pool's jobs: a row for each with its wait, its run and its deadline, and one job's own lanes.

use super::{Scene, Viewport, Views, Window, backlog, timeline};
use crate::{
    diagnose::{
        of_a_pooled_job,
        pool::{waited_for, worst},
    },
    dialect,
    error::quoted,
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Pattern, Spot, Tone, Unit},
    order,
    trial::Measures,
    units::Time,
    wording::{count, duration, plural, shortened},
};

const MOST_ROWS: usize = 24;
const WAITING: Paint = Paint { tone: Tone::Muted, pattern: Pattern::Upright };
const DEADLINE: Paint = Paint::solid(Tone::Ink);

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let Scene { scenario, run, window, dialect, .. } = *scene;
    let pool = run.pool.as_ref().expect("the plot's row asks for a pool");
    let (measures, holders, series) =
        (Measures::from(run).jobs, waited_for(pool), scenario.series_of_jobs());
    let span = |job: usize| {
        [Time::ZERO, run.summary.jobs[job].waited, pool.jobs[job].run.summary.end]
            .map(|it| pool.jobs[job].arrived + it)
    };
    let meets = |job: usize| {
        scenario.jobs[job].deadline.map(|it| measures[job].meets(&scenario.jobs[job], it.seconds()))
    };
    let all: Vec<_> = (0..pool.jobs.len()).collect();
    let mut shown = worst(scenario, run, MOST_ROWS);
    order::sort_by_key(&mut shown, |&job| pool.jobs[job].arrived.0);
    order::sort_by_key(&mut shown, |&job| pool.jobs[job].group.map_or(u64::MAX, |it| it as u64));

    let (mut marks, mut spots) = (Vec::new(), Vec::new());
    for (row, &job) in (0..).map(f64::from).zip(&shown) {
        let (record, [arrived, served, ended]) = (&pool.jobs[job], span(job).map(Time::seconds));
        let bar = |from: f64, to: f64, paint| {
            Mark::bar([from, to.max(from + window.pixel()), row + 0.2, row + 0.8], paint)
        };
        marks.extend((served > arrived).then(|| bar(arrived, served, WAITING)));
        marks.push(bar(served, ended, Paint::solid(Tone::series(series[job]))));
        let mut lines = vec![
            format!("{} {}", record.name, measures[job].ending()),
            format!("It arrives at {}", duration(arrived)),
        ];
        lines.extend((served > arrived).then(|| {
            format!("It waits {} for {}", duration(served - arrived), dialect.worker.a())
        }));
        lines.extend(holders[job].map(|it| format!("It is held up by {}", pool.jobs[it].name)));
        if let Some(deadline) = scenario.jobs[job].deadline.map(Time::seconds) {
            let (due, is_late) = (arrived + deadline, meets(job) == Some(false));
            marks.extend((is_late && due < ended).then(|| bar(due, ended, Paint::FAILED)));
            marks.push(Mark::bar(
                [due, due + 2.0 * window.pixel(), row + 0.05, row + 0.95],
                DEADLINE,
            ));
            lines.push(format!(
                "It {} its deadline of {}",
                if is_late { "misses" } else { "meets" },
                duration(deadline)
            ));
        }
        spots.push(Spot::over(0, [arrived, ended, row, row + 1.0], lines.join("\n")));
    }
    let letters = (window.pixels / 32).clamp(8, 24);
    let names: Vec<_> = shown.iter().map(|&job| shortened(&pool.jobs[job].name, letters)).collect();
    let y = Axis::named_rows("", names.iter().map(String::as_str));

    let groups = scenario.series().into_iter().enumerate().filter(|_| scenario.is_crowded());
    let mut legend: Vec<_> =
        groups.map(|(at, it)| Key::area(it.label(), Paint::solid(Tone::series(at)))).collect();
    let any = |holds: &dyn Fn(usize) -> bool| shown.iter().any(|&job| holds(job));
    legend.extend(any(&|job| measures[job].waited > 0.0).then(|| Key::area("Waiting", WAITING)));
    legend.extend(any(&|job| meets(job).is_some()).then(|| Key::area("Deadline", DEADLINE)));
    legend.extend(any(&|job| meets(job) == Some(false)).then(|| Key::area("Late", Paint::FAILED)));

    let mut list = scene.listing(&all);
    list.add("job", Unit::Number, |&job| &pool.jobs[job].name);
    list.add("group", Unit::Number, |&job| {
        pool.jobs[job].group.map_or("", |it| &pool.groups[it].name)
    });
    list.add("arrived", Unit::Seconds, |&job| pool.jobs[job].arrived);
    list.add("waited", Unit::Seconds, |&job| measures[job].waited);
    list.add("waited_for", Unit::Number, |&job| holders[job].map(|it| &pool.jobs[it].name));
    list.add("elapsed", Unit::Seconds, |&job| measures[job].own.elapsed);
    list.add("deadline", Unit::Seconds, |&job| scenario.jobs[job].deadline);

    let waiting = all.iter().copied().filter(|&job| measures[job].waited > 0.0);
    let finding = match waiting.clone().max_by_key(|&job| run.summary.jobs[job].waited) {
        None => format!("Every job gets {} as it arrives.", dialect.worker.a()),
        Some(job) => format!(
            "{} waits longest, for {}{}. In all, {} had to wait.",
            quoted(&pool.jobs[job].name),
            duration(measures[job].waited),
            holders[job]
                .map(|it| format!(", behind {}", quoted(&pool.jobs[it].name)))
                .unwrap_or_default(),
            plural(waiting.count() as u64, "job"),
        ),
    };
    let note = format!(
        "These are the {MOST_ROWS} of {} that are late, wait longest or run longest. The table has all.",
        count(all.len() as u64)
    );
    Figure {
        title: "Who waits for whom".into(),
        finding,
        note: if shown.len() < all.len() { note } else { String::new() },
        legend,
        panels: vec![Panel { height: 18.0 * y.from.max(3.0), y, marks }],
        spots,
        table: list.table,
        ..scene.over_time()
    }
}

/// As that job's own run would be drawn, with its findings.
pub(in crate::plots) fn lanes(scene: &Scene) -> Figure {
    const MOST_FINDINGS: usize = 3;
    let pool = scene.run.pool.as_ref().expect("the plot's row asks for a pool");
    let place = scene.job.unwrap_or_else(|| worst(scene.scenario, scene.run, 1)[0]);
    let (job, scenario) =
        (&pool.jobs[place], &scene.scenario.alone(place).expect("the pool was checked"));
    let viewport = Viewport {
        width: scene.window.pixels as f64,
        rows: Some(scene.window.rows),
        ..Viewport::default()
    };
    let (run, views) = (&job.run, &Views::default());
    let own =
        Scene { scenario, run, window: Window::of(run, &viewport), job: None, views, ..*scene };
    let mut figure =
        if run.continuous.is_some() { backlog::figure(&own) } else { timeline::figure(&own) };
    figure.title = format!(
        "Job {}, from its arrival at {}",
        quoted(&job.name),
        duration(job.arrived.seconds())
    );
    let found = of_a_pooled_job(run);
    let told = found
        .iter()
        .take(MOST_FINDINGS)
        .map(|it| dialect::tell(scenario, run, it).telling.title + ".");
    told.for_each(|title| figure.add_note(&title));
    Figure { handles: Vec::new(), ..figure }
}
