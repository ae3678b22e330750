//! A finite job's rounds and pins, which are checked and linked once for all the variations that
//! leave them alone. With many small rounds, that takes as long as a run.

use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, OnceLock},
};

use super::{Job, Pin, Round, Shared, graph::Graph};
use crate::error::Error;

struct Work {
    rounds: Shared<Round>,
    pins: Shared<Pin>,
}

self_cell::self_cell!(
    struct Linked {
        owner: Work,
        #[covariant]
        dependent: Graph,
    }
);

/// The rounds and pins that have passed their checks, with their graph. It holds on to both lists,
/// so a job that changes one gets a list of its own, for which this no longer speaks.
#[derive(Clone, Default)]
pub(crate) struct CheckedWork(OnceLock<Arc<Linked>>);

impl Job {
    pub fn graph(&self) -> Result<Cow<'_, Graph<'_>>, Error> {
        match self.checked_graph() {
            Some(graph) => Ok(Cow::Borrowed(graph)),
            None => Graph::of(&self.rounds, &self.pins).map(Cow::Owned),
        }
    }

    /// The graph, unless `check` refuses the lists or `check_graph` what they become.
    pub(super) fn graph_checked_by(
        &self,
        check: impl FnOnce() -> Result<(), Error>,
        check_graph: impl FnOnce(&Graph) -> Result<(), Error>,
    ) -> Result<Cow<'_, Graph<'_>>, Error> {
        if self.checked_graph().is_none() {
            check()?;
            let work = Work { rounds: self.rounds.clone(), pins: self.pins.clone() };
            let linked = Linked::try_new(work, |work| Graph::of(&work.rounds, &work.pins))?;
            check_graph(linked.borrow_dependent())?;
            self.checked.0.get_or_init(|| Arc::new(linked));
        }
        self.graph()
    }

    fn checked_graph(&self) -> Option<&Graph<'_>> {
        let linked = self.checked.0.get()?;
        let Work { rounds, pins } = linked.borrow_owner();
        let is_current = rounds.is_shared_with(&self.rounds) && pins.is_shared_with(&self.pins);
        is_current.then(|| linked.borrow_dependent())
    }

    /// Takes the other's rounds and pins, with what is known of them.
    pub(super) fn share_work_of(&mut self, other: &Self) {
        (self.rounds, self.pins) = (other.rounds.clone(), other.pins.clone());
        self.checked = other.checked.clone();
    }
}

/// It is no part of what a job says.
impl PartialEq for CheckedWork {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for CheckedWork {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}

#[cfg(test)]
mod tests {
    use crate::scenario::{Document, Variations, set};

    #[test]
    fn work_that_changes_after_its_check_is_checked_and_linked_again() {
        let text = r#"{"version": 1, "cluster": {"workers": 2, "threads": 2}, "job": {
            "rounds": [{"name": "scan", "times": [1], "threads": 2}, {"name": "join", "times": [1]}],
            "pins": [{"name": "table", "producer": "scan", "size": 1}]}}"#;
        let checked = Document::from_text(text).unwrap().scenario().unwrap();
        let mut changed = checked.clone();
        changed.job.pins[0].producer = "join".into();
        assert_eq!(changed.job.graph().unwrap().pins[0].producer, 1);
        assert_eq!(checked.job.graph().unwrap().pins[0].producer, 0);
        let mut changed = checked.clone();
        changed.job.rounds[1].pieces = Some(0);
        assert!(changed.validate().unwrap_err().to_string().contains("job.rounds[1].pieces"));

        let variations = Variations::of(&checked);
        let refusal = |patch| variations.with(&[patch]).unwrap_err().to_string();
        assert!(refusal(set("cluster.threads", 1)).contains("job.rounds[0].threads"));
        assert!(refusal(set("job.pins[0].producer", "none")).contains("job.pins[0].producer"));
        assert!(refusal(set("job.attempts", 0)).contains("job.attempts"));
    }
}
