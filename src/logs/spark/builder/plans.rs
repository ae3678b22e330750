//! Queries' plans and their operators' metrics.
//!
//! A running query's latest plan is held as text. At the query's end it is parsed once, each stage
//! keeps its own operators, and the rest is dropped.

use std::collections::BTreeMap;

use memchr::memmem;

use super::{Builder, Taken, required};
use crate::logs::{
    read::lenient::Number,
    spark::{
        events::{Accumulable, DriverMetricsEvent, Kind},
        metrics::Metric,
        operators, plan,
        ties::{Ties, Values},
    },
};

/// Beyond these, plans are passed over, and stages are described by their RDDs.
const MOST_HELD_BYTES: usize = 128 << 20;
const MOST_OPERATORS: usize = 500_000;
const MOST_HELD_VALUES: usize = 2_000_000;
/// Enough of a call's stack to show what made the call.
const STACK_BYTES: usize = 4000;

#[derive(Default)]
pub(super) struct Plans {
    /// By query.
    held: BTreeMap<u64, Held>,
    /// By stage: its accumulators, as they stood when it completed.
    counted: BTreeMap<u32, Vec<(u64, u64)>>,
    held_bytes: usize,
    held_values: usize,
    kept_operators: usize,
    /// How many parts of the log have begun.
    pub part: u32,
}

#[derive(Default)]
struct Held {
    json: Vec<u8>,
    /// Parts come in any order, so a plan gives way only to one that is no less final.
    finality: u8,
    /// The part that holds the query's start.
    part: Option<u32>,
    of_driver: Vec<(u64, u64)>,
    stages: Vec<u32>,
}

impl Plans {
    pub fn ran_for(&mut self, query: u64, stages: &[u32]) {
        if self.has_room_for(stages.len()) {
            self.held.entry(query).or_default().stages.extend(stages);
        }
    }

    fn has_room_for(&mut self, values: usize) -> bool {
        let has_room = self.held_values + values <= MOST_HELD_VALUES;
        self.held_values += if has_room { values } else { 0 };
        has_room
    }
}

/// What follows a key. In a string its quotes would be escaped, so it is found nowhere else.
fn after<'a>(line: &'a [u8], key: &str) -> Option<&'a [u8]> {
    Some(&line[memmem::find(line, key.as_bytes())? + key.len()..])
}

impl Builder<'_> {
    /// Takes the whole line of a query's start, or of a change to its plan.
    pub(super) fn plan(&mut self, kind: Kind, line: &[u8]) -> Option<()> {
        let id = plan::value::<Number>(&mut after(line, r#""executionId":"#)?)?.id()?;
        let text = after(line, r#""physicalPlanDescription":"#).unwrap_or(line);
        let json =
            after(text, r#""sparkPlanInfo":"#).or_else(|| after(line, r#""sparkPlanInfo":"#))?;
        let query = self.query_numbered(id).ok()?;
        let is_start = kind == Kind::QueryStart;
        if is_start {
            query.plan_size = text.len().saturating_sub(json.len()) as u64;
            let stack = after(line, r#""details":"#).unwrap_or_default();
            let length = stack.len().saturating_sub(text.len()).min(STACK_BYTES);
            self.written_in(operators::language(&String::from_utf8_lossy(&stack[..length])));
        }
        let plans = &mut self.plans;
        let held = plans.held.entry(id).or_default();
        held.part = held.part.or(is_start.then_some(plans.part));
        let root = &json[..json.len().min(STACK_BYTES)];
        let finality = u8::from(!is_start) + u8::from(after(root, "isFinalPlan=true").is_some());
        let held_bytes = plans.held_bytes - held.json.len() + json.len();
        if finality >= held.finality && held_bytes <= MOST_HELD_BYTES {
            (held.json, held.finality, plans.held_bytes) = (json.to_vec(), finality, held_bytes);
        }
        Some(())
    }

    pub(super) fn driver_metrics(&mut self, event: &DriverMetricsEvent) -> Taken {
        let id = required(event.query.id())?;
        let values = event.updates.iter().filter_map(|it| it.first()?.id().zip(it.get(1)?.id()));
        let values: Vec<_> = values.collect();
        if self.plans.has_room_for(values.len().max(1)) {
            self.plans.held.entry(id).or_default().of_driver.extend(values);
        }
        Ok(())
    }

    pub(super) fn stage_metrics(&mut self, stage: u32, all: &[Accumulable]) -> Taken {
        let known =
            |it: &Accumulable| Some((Metric::named(it.name.bytes())?, it.id.id()?, it.value.0?));
        let known: Vec<(_, u64, u64)> = all.iter().filter_map(known).collect();
        let total = |metric| {
            let values = known.iter().filter(|it| it.0 == metric).map(|it| it.2);
            values.reduce(u64::saturating_add)
        };
        let described = self.stage(stage)?;
        described.state_rows = described.state_rows.max(total(Metric::StateRows));
        described.state_bytes = described.state_bytes.max(total(Metric::StateBytes));
        if !known.is_empty() && self.plans.has_room_for(known.len()) {
            self.plans
                .counted
                .entry(stage)
                .or_default()
                .extend(known.iter().map(|it| (it.1, it.2)));
        }
        Ok(())
    }

    /// All of a query that began in this part has been read by its end.
    pub(super) fn query_ended(&mut self, id: u64) {
        if self.plans.held.get(&id).is_some_and(|held| held.part == Some(self.plans.part)) {
            self.tie(id);
        }
    }

    pub(in crate::logs::spark) fn tie_the_rest(&mut self) {
        while let Some((&id, _)) = self.plans.held.first_key_value() {
            self.tie(id);
        }
    }

    fn tie(&mut self, query: u64) -> Option<()> {
        let plans = &mut self.plans;
        let Held { json, of_driver, mut stages, .. } = plans.held.remove(&query)?;
        plans.held_bytes -= json.len();
        plans.held_values -= of_driver.len() + stages.len();
        stages.sort_unstable();
        // An accumulator goes on counting when a second stage runs its operator.
        let (mut so_far, mut totals) = (Values::default(), Values::from_iter(of_driver));
        let mut own_values = Vec::new();
        for (stage, counted) in stages.iter().filter_map(|it| plans.counted.remove_entry(it)) {
            plans.held_values -= counted.len();
            let mut own = Values::default();
            for (id, value) in counted {
                let latest = own.entry(id).or_default();
                *latest = value.max(*latest);
            }
            for (&id, value) in &mut own {
                *value =
                    value.checked_sub(so_far.insert(id, *value).unwrap_or(0)).unwrap_or(*value);
                totals.entry(id).or_insert(*value);
            }
            own_values.push((stage, own));
        }
        let has_room = plans.kept_operators < MOST_OPERATORS;
        let nodes = (has_room && !own_values.is_empty()).then(|| plan::read(&json))??;
        let ties = Ties::new(&nodes, &totals);
        for (stage, own) in own_values {
            let operators = ties.operators(&own);
            plans.kept_operators += operators.len();
            self.stages.get_mut(&stage)?.operators = operators;
        }
        Some(())
    }
}
