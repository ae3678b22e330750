//! How each group stands against its share. Ordered sets keep those under and over it, so that no
//! event scans the groups.

use std::collections::BTreeSet;

use crate::{
    scenario::{self, Share},
    units::{Time, TimeSum},
};

/// A place among the groups written. After them comes one with no share, for jobs that name none.
pub(super) type GroupId = usize;

#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub held: u32,
    /// Those held that nobody has marked, and those that the share policy has.
    pub staying: u32,
    pub marked: u32,
    /// What its jobs have asked for and not had.
    pub wanted: u32,
    share: u32,
    lends: bool,
    max: u32,
    yields: bool,
    short_since: Option<Time>,
    /// Its shortfall summed over time, as far as `counted_to`.
    owed: TimeSum,
    counted_to: Time,
}

impl Group {
    fn shortfall(&self) -> u32 {
        self.share.saturating_sub(self.held).min(self.wanted)
    }

    fn never_lent(&self) -> u32 {
        if self.lends { 0 } else { self.share.saturating_sub(self.held) }
    }

    fn owed_by(&self, now: Time) -> TimeSum {
        self.owed + TimeSum::from(now - self.counted_to).times(self.shortfall())
    }
}

#[derive(Default)]
pub(super) struct Shares {
    groups: Vec<Group>,
    patience: Time,
    /// Groups under their share with a job wanting more, by when that began; those of them that
    /// do not lend; and those whose patience has not run out.
    short: BTreeSet<(Time, GroupId)>,
    short_keepers: BTreeSet<(Time, GroupId)>,
    patient: BTreeSet<(Time, GroupId)>,
    /// The shortfall of those whose patience has.
    overdue: u32,
    /// By how many workers that stay.
    over: BTreeSet<(u32, GroupId)>,
    /// Groups that their marks would take below their share.
    undercut: BTreeSet<GroupId>,
    never_lent: u32,
    longest_wait: Time,
}

fn set<T: Ord>(items: &mut BTreeSet<T>, item: T, is_member: bool) {
    _ = if is_member { items.insert(item) } else { items.remove(&item) };
}

impl Shares {
    pub fn new(written: &Share) -> Self {
        let group = |written: &scenario::Group| Group {
            share: written.workers,
            lends: written.lends(),
            max: written.max.unwrap_or(u32::MAX),
            yields: written.yields.unwrap_or(true),
            ..Group::default()
        };
        let groups: Vec<_> =
            written.groups.iter().chain([&Default::default()]).map(group).collect();
        let never_lent = groups.iter().map(Group::never_lent).sum();
        Self { groups, patience: written.patience, never_lent, ..Self::default() }
    }

    pub fn change(&mut self, now: Time, id: GroupId, change: &dyn Fn(&mut Group)) {
        let before = self.groups[id];
        let group = &mut self.groups[id];
        (group.owed, group.counted_to) = (before.owed_by(now), now);
        change(group);
        group.short_since = before.short_since.or(Some(now)).filter(|_| group.shortfall() > 0);
        let after = *group;

        let is_overdue = |since| !self.patient.contains(&(since, id));
        if before.short_since.is_some_and(is_overdue) {
            self.overdue = self.overdue - before.shortfall() + after.shortfall();
        }
        if let Some(since) = before.short_since.xor(after.short_since) {
            let is_short = after.short_since.is_some();
            set(&mut self.short, (since, id), is_short);
            set(&mut self.short_keepers, (since, id), is_short && !after.lends);
            set(&mut self.patient, (since, id), is_short);
            self.longest_wait = self.longest_wait.max(now - since);
        }
        if before.staying != after.staying {
            self.over.remove(&(before.staying.saturating_sub(before.share), id));
            let excess = after.staying.saturating_sub(after.share);
            set(&mut self.over, (excess, id), excess > 0 && after.yields);
        }
        set(&mut self.undercut, id, after.marked > 0 && after.staying < after.share);
        self.never_lent = self.never_lent - before.never_lent() + after.never_lent();
    }

    /// The unused shares of the groups that do not lend.
    pub fn never_lent(&self) -> u32 {
        self.never_lent
    }

    pub fn is_full(&self, id: GroupId) -> bool {
        self.groups[id].held >= self.groups[id].max
    }

    pub fn is_short(&self, id: GroupId) -> bool {
        self.groups[id].short_since.is_some()
    }

    pub fn longest_short(&self, with_lenders: bool) -> Option<GroupId> {
        if with_lenders { &self.short } else { &self.short_keepers }.first().map(|&(_, id)| id)
    }

    /// When a group's patience next runs out.
    pub fn next_time(&self) -> Time {
        self.patient.first().map_or(Time::NEVER, |&(since, _)| since + self.patience)
    }

    /// The shortfall of the groups whose patience has run out.
    pub fn overdue(&mut self, now: Time) -> usize {
        while self.next_time() <= now
            && let Some((_, id)) = self.patient.pop_first()
        {
            self.overdue += self.groups[id].shortfall();
        }
        self.overdue as usize
    }

    /// Of two that are as far over, the one written later.
    pub fn furthest_over(&self) -> Option<GroupId> {
        self.over.last().map(|&(_, id)| id)
    }

    pub fn undercut(&self) -> Option<GroupId> {
        self.undercut.first().copied()
    }

    pub fn owed_so_far(&self, now: Time, id: GroupId) -> TimeSum {
        self.groups[id].owed_by(now)
    }

    /// The longest wait and the worker time owed in all, once no group is short.
    pub fn owed(&self) -> (Time, TimeSum) {
        assert!(self.short.is_empty() && self.overdue == 0);
        (self.longest_wait, self.groups.iter().map(|group| group.owed).sum())
    }
}
