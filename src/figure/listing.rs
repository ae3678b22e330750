//! A table made column by column, so that each one's name, unit and value stand together.

use super::{Cell, Column, Table, Unit};
use crate::dialect::Dialect;

/// It has a row for each item.
pub(crate) struct Listing<'a, Item> {
    items: &'a [Item],
    dialect: Dialect,
    /// The columns in worker-seconds, which stay last since programs may count the others.
    twins: usize,
    pub table: Table,
}

impl<'a, Item> Listing<'a, Item> {
    pub fn of(items: &'a [Item], dialect: Dialect) -> Self {
        let rows = vec![Vec::new(); items.len()];
        let table = Table { columns: Vec::new(), rows, work_unit: dialect.worker.time_unit() };
        Self { items, dialect, twins: 0, table }
    }

    /// People are shown its name in words, unless it is [`Self::headed`] otherwise.
    pub fn add<Value: Into<Cell>>(
        &mut self,
        name: &str,
        unit: Unit,
        value: impl Fn(&'a Item) -> Value,
    ) -> &mut Self {
        let place = self.table.columns.len() - self.twins;
        self.table.columns.insert(place, Column::new(name, unit));
        for (row, item) in self.table.rows.iter_mut().zip(self.items) {
            row.insert(place, value(item).into());
        }
        self
    }

    /// Gives the last column a heading, from a template.
    pub fn headed(&mut self, template: &'static str) -> &mut Self {
        self.set_heading(Some(self.dialect.heading(template)))
    }

    /// Time summed over threads is published in thread-seconds under `name`, and again in
    /// worker-seconds, which is all that people are shown.
    pub fn add_thread_time(
        &mut self,
        name: &str,
        threads: u32,
        value: impl Fn(&'a Item) -> Option<f64>,
    ) {
        let per_worker = |item| Some(value(item)? / f64::from(threads.max(1)));
        self.add(name, Unit::Number, &value).set_heading(None);
        let earlier = std::mem::take(&mut self.twins);
        self.add(&format!("{name}_worker_seconds"), Unit::WorkerSeconds, per_worker)
            .set_heading(Column::new(name, Unit::WorkerSeconds).heading);
        self.twins = earlier + 1;
    }

    pub fn set_heading(&mut self, heading: Option<String>) -> &mut Self {
        let latest = self.table.columns.len() - self.twins - 1;
        self.table.columns[latest].heading = heading;
        self
    }
}
