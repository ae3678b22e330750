//! An import's notes as sentences. They are worded once, and then travel with its scenario.

mod assumed;
mod gaps;

use super::Dialect;
use crate::{
    logs::{
        import::Import,
        notes::{Departure, Event},
    },
    scenario::{Assumption, FailureCause, Recorded},
    wording::{list, plural},
};

/// Finishes an import, by writing its notes into its scenario.
pub(crate) fn with_notes(mut import: Import) -> Import {
    let (dialect, notes) = (Dialect::of(&import.scenario), &import.notes);
    if let Some(Recorded { log, .. }) = &mut import.scenario.recorded {
        log.events = notes.events.iter().map(|event| dialect.event(event)).collect();
        log.gaps = notes.gaps.iter().map(|gap| dialect.shareable_gap(gap)).collect();
        let assumption =
            |&it| Assumption { text: dialect.assumed(it), switch: assumed::switch(it) };
        log.assumptions = notes.assumed.iter().map(assumption).collect();
    }
    import
}

/// What the log lacks. Unlike the scenario's list, this may name files.
pub(crate) fn gaps_of(import: &Import) -> Vec<String> {
    import.notes.gaps.iter().map(|gap| Dialect::of(&import.scenario).gap(gap)).collect()
}

impl Dialect {
    fn event(self, event: &Event) -> String {
        let Self { worker, coordinator, .. } = self;
        match *event {
            Event::Lost(ref ways) => {
                let said = |&(how, count): &(_, u64)| {
                    format!("{} {}", worker.count(count), self.departure(how))
                };
                format!("It lost {}.", list(&ways.iter().map(said).collect::<Vec<_>>()))
            }
            Event::FailedJobs { jobs, first } => format!(
                "{} failed along the way, {}because {}, and the application went on.",
                plural(jobs, "job"),
                if jobs > 1 { "the first time " } else { "" },
                self.cause(first),
            ),
            Event::MasterRestarts(times) => {
                format!("Its {coordinator} was restarted {}.", plural(times, "time"))
            }
            Event::FailedAttempts(attempts) => format!("{} failed.", plural(attempts, "attempt")),
            Event::LostMapOutputs(maps) => {
                format!("The output of {} was lost.", plural(maps, "map"))
            }
            Event::Uber => format!("Its tasks ran one by one inside its {coordinator}."),
        }
    }

    /// To follow a count of workers.
    fn departure(self, how: Departure) -> String {
        use FailureCause::{ContainerMemory, Crash, Disk, Heap};
        match how {
            Departure::Died(Heap) => "that ran out of heap",
            Departure::Died(ContainerMemory) => "killed from outside, most likely for memory",
            Departure::Died(Disk) => "that ran out of disk",
            Departure::Died(Crash) => "that crashed",
            Departure::Died(_) => "that died for a reason that the log does not give",
            Departure::Dismissed => return format!("that the {} had killed", self.coordinator),
            Departure::Scaled => "that the platform removed",
            Departure::Decommissioned => "to decommissioning",
            Departure::Preempted => "to pre-emption",
            Departure::WithItsMachine => "whose machine went",
        }
        .into()
    }
}
