//! The names of the tables that a logged job read and wrote.

use std::sync::Arc;

/// By the numbers that plans give them. They are the user's own, so only a recorded run has any.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TableNames(Arc<[Arc<str>]>);

impl TableNames {
    pub fn get(&self, table: u32) -> Option<&str> {
        self.0.get(table as usize).map(|name| &**name)
    }
}

impl FromIterator<Arc<str>> for TableNames {
    fn from_iter<Names: IntoIterator<Item = Arc<str>>>(names: Names) -> Self {
        Self(names.into_iter().collect())
    }
}
