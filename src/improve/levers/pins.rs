//! What a job keeps, and for how long.

use serde_json::{Value, json};

use super::{Case, Lever, Plan, Reach, each, some};
use crate::{
    diagnose::{FindingId, FindingId::*},
    order,
    scenario::{Patch, Pin, Release, Scenario, WhenFull, set},
};

/// The lists are of places in `job.pins`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pins {
    /// All of them, since dead pins elsewhere may be what pushes a live one out.
    Release,
    Narrow(Vec<usize>),
    Drop(Vec<usize>),
    Keep(Vec<usize>),
    Overflow(Vec<usize>),
}

impl Pins {
    /// The places of those that it changes.
    pub fn changed(&self, scenario: &Scenario) -> Vec<usize> {
        let pins = &scenario.job.pins;
        let mut places = match self {
            Self::Release => (0..pins.len()).collect(),
            Self::Narrow(it) | Self::Drop(it) | Self::Keep(it) | Self::Overflow(it) => it.clone(),
        };
        places.retain(|&place| !self.fields(&pins[place]).is_empty());
        places
    }

    fn fields(&self, pin: &Pin) -> Vec<(&'static str, Value)> {
        let is_kept = pin.keep != Some(false);
        match self {
            Self::Release if pin.release != Some(Release::LastReader) => {
                let unset = pin.release_after.as_ref().map(|_| ("release_after", Value::Null));
                unset.into_iter().chain([("release", json!(Release::LastReader))]).collect()
            }
            Self::Narrow(_) => vec![("size", json!(pin.size.map(|size| size.scaled(0.5))))],
            Self::Drop(_) if is_kept => vec![("keep", false.into())],
            Self::Keep(_) if !is_kept => vec![("keep", true.into())],
            Self::Overflow(_) if is_kept && pin.when_full != Some(WhenFull::Disk) => {
                vec![("when_full", json!(WhenFull::Disk))]
            }
            _ => Vec::new(),
        }
    }
}

impl Lever for Pins {
    const BEARS_ON: &[FindingId] = &[OversizedPiece, PlatformKill, DeadPin, RecomputedPin];
    const FUSS: u32 = 2;

    fn against(case: &Case) -> Vec<Plan> {
        let named =
            order::set_of(case.finding.subject.pins.iter().map(|&it| &*case.run.pins[it].name));
        let nodes = case.graph.iter().flat_map(|graph| &graph.pins);
        let concerned = nodes.filter(|node| named.is_empty() || named.contains(&*node.name));
        let places = Vec::from_iter(order::set_of(concerned.map(|node| node.place)));
        let mut positions =
            vec![Self::Release, Self::Narrow(places.clone()), Self::Drop(places.clone())];
        if case.is(RecomputedPin) {
            positions.extend([Self::Keep(places.clone()), Self::Overflow(places)]);
        }
        each(positions)
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some(self.changed(scenario).into_iter().flat_map(|place| {
            let fields = self.fields(&scenario.job.pins[place]).into_iter();
            fields.map(move |(field, value)| set(format!("job.pins[{place}].{field}"), value))
        }))
    }

    /// A narrower pin is another job, which nobody has written yet.
    fn reach(&self) -> Reach {
        if matches!(self, Self::Narrow(_)) { Reach::Beyond } else { Reach::Code }
    }
}
