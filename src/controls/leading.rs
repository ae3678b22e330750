//! The few controls that stand beside the main plots.

use super::Panel;
use crate::scenario::{Change, Scenario};

const MOST_LEADING: usize = 5;

impl Panel {
    /// Moves the controls that matter most out of their topics.
    pub fn with_leading(mut self, scenario: &Scenario) -> Self {
        // Away from their heading, a change's fields must say which change they are of.
        let of_first = |is_one: fn(&Change) -> bool, fields: &[(&str, &'static str)]| {
            let place = scenario.changes.iter().position(is_one);
            let path = |&(field, label)| Some((format!("changes[{}].{field}", place?), label));
            fields.iter().filter_map(path).collect::<Vec<(String, &str)>>()
        };
        let reclaim = [("at", "Reclaim at"), ("reclaim", ""), ("policy", "Reclaim policy")];
        let others = [
            ("cluster.threads", ""),
            ("cluster.memory.size", "Memory each"),
            ("cluster.startup", "Startup"),
            ("job.output", ""),
        ];
        let of_a_history = [
            ("job.piece_count.default", "Reducers"),
            ("job.slow_start", ""),
            ("job.piece_count.split", ""),
        ];
        let others = if scenario.log_engine() == Some(crate::scenario::LogEngine::Hadoop) {
            &of_a_history[..]
        } else {
            &others
        };
        let mut wanted = vec![("cluster.workers".to_owned(), "")];
        wanted.extend(of_first(|change| change.reclaim.is_some(), &reclaim));
        wanted.extend(of_first(|change| change.add.is_some(), &[("at", "Grant at"), ("add", "")]));
        wanted.extend(others.iter().map(|&(path, label)| (path.to_owned(), label)));
        let take = |(path, label): (String, &str)| {
            let mut control = self.topics.iter_mut().find_map(|topic| {
                let place = topic.controls.iter().position(|control| control.path == path)?;
                Some(topic.controls.remove(place))
            })?;
            if !label.is_empty() {
                control.label = label.into();
            }
            Some(control)
        };
        self.leading = wanted.into_iter().filter_map(take).take(MOST_LEADING).collect();
        self.topics.retain(|topic| !topic.controls.is_empty() || !topic.actions.is_empty());
        self
    }

    /// Puts each title and label through `say`.
    pub fn reword(&mut self, say: &dyn Fn(&str) -> String) {
        let mut controls: Vec<_> = self.leading.iter_mut().collect();
        for topic in &mut self.topics {
            topic.title = say(&topic.title);
            controls.extend(&mut topic.controls);
        }
        controls.into_iter().for_each(|control| control.label = say(&control.label));
    }
}
