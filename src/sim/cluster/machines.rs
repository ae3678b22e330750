//! Which machine hosts which workers. Machines fill in turn, so each has a range of them.

use std::ops::Range;

use crate::sim::index_set::IndexSet;

struct Machine {
    workers: Range<u32>,
    present: u32,
    /// The provider has given its notice.
    condemned: bool,
}

pub(super) struct Machines {
    room: u32,
    all: Vec<Machine>,
    /// Those with a worker present and no notice given.
    in_use: IndexSet,
}

impl Machines {
    pub fn new(workers_per_machine: u32) -> Self {
        Self { room: workers_per_machine, all: Vec::new(), in_use: IndexSet::default() }
    }

    /// The machine for the newest worker, and whether it is a new one.
    pub fn host(&mut self, worker: u32) -> (u32, bool) {
        let is_closed = |last: &Machine| last.condemned || last.workers.len() as u32 == self.room;
        let is_new = self.all.last().is_none_or(is_closed);
        if is_new {
            self.all.push(Machine { workers: worker..worker, present: 0, condemned: false });
        }
        let number = self.all.len() - 1;
        self.all[number].workers.end += 1;
        self.all[number].present += 1;
        self.in_use.insert(number as u32);
        (number as u32, is_new)
    }

    pub fn lose_worker(&mut self, machine: u32) {
        let present = &mut self.all[machine as usize].present;
        *present -= 1;
        if *present == 0 {
            self.in_use.remove(machine);
        }
    }

    /// False if there is no such machine, or it is condemned already.
    pub fn condemn(&mut self, machine: u32) -> bool {
        self.in_use.remove(machine);
        let machine = self.all.get_mut(machine as usize);
        machine.is_some_and(|machine| !std::mem::replace(&mut machine.condemned, true))
    }

    pub fn highest_in_use(&self) -> Option<u32> {
        self.in_use.last()
    }

    pub fn workers(&self, machine: u32) -> Range<u32> {
        self.all[machine as usize].workers.clone()
    }
}
