//! What might cure a finding, each tried in the simulator and ranked by what came of it.

use super::{
    Plan, Tried,
    levers::{Case, LeverId, Proposal, Reach},
};
use crate::{
    diagnose::{Finding, FindingId},
    order, parallel,
    run::Run,
    scenario::{POOLS_OWN, Patch, Scenario, set},
    trial::{JobMeasure, Measures, Runner, Status},
};

pub(crate) struct Remedies {
    /// The job as it is. It is simulated for a log too, so that only the remedy differs.
    pub now: Tried,
    /// The best first, down to those that do not help.
    pub tried: Vec<Remedy>,
    /// Those that bear on the finding, though no run can show by how much.
    pub unshown: Vec<Proposal>,
}

pub(crate) struct Remedy {
    pub tried: Tried,
    pub helps: bool,
    /// It only stops paying for the workers that the trouble leaves idle.
    gives_way: bool,
    /// For more memory that saves a failed job: the multiple of today's data that fails it again.
    pub fails_again_at: Option<f64>,
    /// In a pool: the other job that it sets back most, before and after.
    pub sets_back: Option<(usize, [JobMeasure; 2])>,
}

impl Remedies {
    /// `run` was diagnosed, and may be the recorded one. `now` is the scenario's own simulated run.
    /// In a pool, each plan is tried on the whole and judged by the finding's job.
    pub fn of(runner: &Runner, run: &Run, now: &Measures, finding: &Finding) -> Self {
        let (whole, job) = (runner.scenario(), finding.subject.job);
        let alone = |scenario: &Scenario| job.and_then(|job| scenario.alone(job).ok());
        let own = |measures: &Measures| {
            job.map_or(Some(measures.whole), |it| Some(measures.jobs.get(it)?.own))
        };
        let in_the_pool = alone(whole);
        let scenario = in_the_pool.as_ref().unwrap_or(whole);
        let pool_policy = job.and(whole.share.as_ref()).map(|share| share.policy());
        let proposals =
            Case::new(scenario, finding.subject.run(run), finding, pool_policy).proposals();
        let (shown, unshown): (Vec<_>, _) = proposals.into_iter().partition(|it| it.is_shown);
        let before =
            Tried::new(Plan::default(), Vec::new(), [scenario; 2], own(now).unwrap_or_default());
        // A plan that goes over a limit is no remedy.
        let remedy = |Proposal { plan, patches, .. }: &Proposal| {
            let patches: Vec<_> = patches.iter().map(|it| in_whole(whole, job, it)).collect();
            let edited = runner.edited(&patches).ok()?;
            let then = Measures::of(Ok(edited.clone()));
            let measure = own(&then).filter(|it| it.status != Status::Refused)?;
            let edited = alone(&edited).unwrap_or(edited);
            let tried = Tried::new(plan.clone(), patches, [scenario, &edited], measure);
            let sets_back = job.and_then(|job| worst_off(job, now, &then));
            let spoils_another =
                sets_back.is_some_and(|(_, [_, after])| after.own.elapsed.is_none());
            let helps = tried.improves_on(&before) && !spoils_another;
            let gives_way = finding.id() == FindingId::TooFewPieces && plan.has(LeverId::Workers);
            Some(Remedy { tried, helps, gives_way, fails_again_at: None, sets_back })
        };
        let mut tried: Vec<_> = parallel::map(&shown, remedy).into_iter().flatten().collect();
        if !before.gets_through() {
            keep_least_steps(&mut tried);
        }
        // What a recorded failure needs is a guess, from which no such figure should follow.
        let can_tell = job.is_none() && run.summary.cause().is_none() && !before.gets_through();
        for remedy in
            tried.iter_mut().filter(|it| can_tell && it.helps && it.tried.memory > before.memory)
        {
            remedy.fails_again_at = growth_that_fails(runner, &remedy.tried.patches);
        }
        // In steps of a thousandth, so that rounding to microseconds decides nothing.
        order::sort_by_key(&mut tried, |it| {
            order::rising((libm::log(it.tried.burden()) * 1e3).round())
        });
        order::sort_by_key(&mut tried, |it| (!it.helps).into());
        Self { now: before, tried, unshown }
    }

    /// The best of those that help. One that the job's owner can apply comes first, then a cure, and
    /// then whichever slows the job by the fewest tenths.
    pub fn best(&self) -> Option<&Remedy> {
        let tenths = |it: &Remedy| (10.0 * (it.tried.time() / self.now.time() - 1.0)) as u32;
        let helping = self.tried.iter().filter(|remedy| remedy.helps);
        helping.min_by_key(|it| (it.tried.plan.reach() == Reach::Beyond, it.gives_way, tenths(it)))
    }
}

/// Of a lever's rising steps against a failure: the first that gets past it, or else the first.
fn keep_least_steps(remedies: &mut Vec<Remedy>) {
    let ladders = remedies.chunk_by(|a, b| a.tried.plan.is_step_below(&b.tried.plan));
    let kept = ladders.flat_map(|steps| {
        let least = steps.iter().position(|it| it.helps).unwrap_or(0);
        (0..steps.len()).map(move |step| step == least)
    });
    let mut kept = Vec::from_iter(kept).into_iter();
    remedies.retain(|_| kept.next() == Some(true));
}

/// The same change to one job, with its path as the pool has it.
fn in_whole(whole: &Scenario, job: Option<usize>, (path, value): &Patch) -> Patch {
    let Some(place) = job else { return (path.clone(), value.clone()) };
    let mut steps = path.split(['.', '[']);
    let path = match (steps.next(), steps.next()) {
        (Some("share"), _) => path.clone(),
        (Some("cluster"), Some("workers")) => format!("jobs[{place}].workers"),
        (Some("cluster"), Some(field))
            if POOLS_OWN.contains(&field) || !whole.jobs[place].cluster.contains_key(field) =>
        {
            path.clone()
        }
        _ => format!("jobs[{place}].{path}"),
    };
    (path, value.clone())
}

fn worst_off(own: usize, before: &Measures, after: &Measures) -> Option<(usize, [JobMeasure; 2])> {
    let both = |job: usize| [before.jobs[job], after.jobs[job]];
    let delay = |&job: &usize| match both(job).map(|it| it.own.time_spent()) {
        [Some(before), Some(after)] => after - before,
        [Some(_), None] => f64::INFINITY,
        [None, _] => 0.0,
    };
    let others = (0..before.jobs.len()).filter(|job| *job != own && delay(job) > 0.0);
    others.max_by_key(|job| order::rising(delay(job))).map(|job| (job, both(job)))
}

fn growth_that_fails(runner: &Runner, patches: &[Patch]) -> Option<f64> {
    /// The data is doubled this many times in search of the failure,
    const DOUBLINGS: i32 = 6;
    /// and the last step is then halved this many times, which finds it to within 2%.
    const HALVINGS: u32 = 6;
    let status = |growth: f64| {
        let scale = set("job.scale", runner.scenario().job.scale() * growth);
        runner.run(&[patches, &[scale]].concat()).whole.status
    };
    let mut steps = (1..=DOUBLINGS).map(|it| 2_f64.powi(it)).map(|it| (it, status(it)));
    let (mut failing, _) =
        steps.find(|it| it.1 != Status::Finished).filter(|it| it.1 != Status::Refused)?;
    let mut passing = failing / 2.0;
    for _ in 0..HALVINGS {
        let middle = passing.midpoint(failing);
        *(if status(middle) == Status::Finished { &mut passing } else { &mut failing }) = middle;
    }
    Some(failing)
}
