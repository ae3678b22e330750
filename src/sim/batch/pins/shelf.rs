//! The parts that one worker holds, in order of use.
//!
//! Parts are used far more often than evicted, so one is only filed under its last use when it
//! comes up for eviction.

use std::collections::{BTreeMap, BTreeSet};

use super::Part;
use crate::{
    sim::{batch::memory::Held, ids::WorkerId},
    units::{Bytes, Time},
};

#[derive(Clone, Copy)]
pub(super) struct Stay {
    pub worker: WorkerId,
    pub since: Time,
    /// A serial number. None for a part on disk.
    pub last_use: Option<u64>,
    /// That or an earlier one.
    pub filed_under: u64,
}

/// One pin's parts in memory.
#[derive(Default)]
struct Row {
    bytes: Bytes,
    by_use: BTreeMap<u64, u32>,
}

#[derive(Default)]
pub(super) struct Shelf {
    pub held: Held,
    rows: BTreeMap<u32, Row>,
    /// Each row's oldest use, so that sparing one pin passes over one entry.
    oldest: BTreeMap<u64, Part>,
    on_disk: BTreeSet<Part>,
}

impl Shelf {
    pub fn held_of(&self, pin: u32) -> Bytes {
        self.rows.get(&pin).map_or(Bytes::ZERO, |row| row.bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.on_disk.is_empty()
    }

    pub fn parts(&self) -> Vec<Part> {
        let rows = self.rows.iter().rev();
        let in_memory =
            rows.flat_map(|(&pin, row)| row.by_use.values().map(move |&index| Part { pin, index }));
        in_memory.chain(self.on_disk.iter().copied()).collect()
    }

    pub fn filed_first(&self, spared_pin: Option<u32>) -> Option<Part> {
        self.oldest.values().copied().find(|part| Some(part.pin) != spared_pin)
    }

    pub fn add(&mut self, part: Part, stay: Stay, footprint: Held) {
        if stay.last_use.is_none() {
            self.on_disk.insert(part);
            return;
        }
        self.held.bytes += footprint.bytes;
        self.held.as_objects += footprint.as_objects;
        self.held.untracked += footprint.untracked;
        self.change_row(part.pin, |row| {
            row.bytes += footprint.bytes;
            row.by_use.insert(stay.filed_under, part.index);
        });
    }

    pub fn remove(&mut self, part: Part, stay: Stay, footprint: Held) {
        if stay.last_use.is_none() {
            self.on_disk.remove(&part);
            return;
        }
        self.held.bytes -= footprint.bytes;
        self.held.as_objects -= footprint.as_objects;
        self.held.untracked -= footprint.untracked;
        self.change_row(part.pin, |row| {
            row.bytes -= footprint.bytes;
            row.by_use.remove(&stay.filed_under);
        });
    }

    /// False if the part has not been used since it was filed.
    pub fn file_again_if_used(&mut self, part: Part, stay: &mut Stay) -> bool {
        let Some(serial) = stay.last_use.filter(|&it| it > stay.filed_under) else { return false };
        let before = std::mem::replace(&mut stay.filed_under, serial);
        self.change_row(part.pin, |row| {
            row.by_use.remove(&before);
            row.by_use.insert(serial, part.index);
        });
        true
    }

    fn change_row(&mut self, pin: u32, change: impl FnOnce(&mut Row)) {
        let row = self.rows.entry(pin).or_default();
        if let Some((oldest, _)) = row.by_use.first_key_value() {
            self.oldest.remove(oldest);
        }
        change(row);
        match row.by_use.first_key_value() {
            Some((&oldest, &index)) => _ = self.oldest.insert(oldest, Part { pin, index }),
            None => _ = self.rows.remove(&pin),
        }
    }
}
