//! Who holds which of a pool's seats, who is next to get one, and who must give one up. It only
//! decides; `sharing` carries the decisions out.

mod shares;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use shares::{GroupId, Shares};

use crate::{
    run::{Origin, Seat},
    scenario::{Policy, Scenario},
    sim::{
        ids::{Id, JobId, SeatId, WorkerId, entry},
        index_set::IndexSet,
    },
    units::{Time, TimeSum},
};

#[derive(Clone, Copy)]
enum Standing {
    Staying,
    /// Marked by the share policy, with the mark's serial number.
    Marked(u64),
    /// Its machine is going.
    Doomed,
}

#[derive(Clone, Copy)]
struct Tenure {
    job: JobId,
    worker: WorkerId,
    standing: Standing,
    deadline: Time,
}

#[derive(Default)]
struct Member {
    group: GroupId,
    /// What it has asked for and not had, oldest first.
    claims: VecDeque<(Origin, u32)>,
    staying: u32,
    /// What its group had been owed in all when it began to wait.
    owed_before: TimeSum,
    was_owed: bool,
}

pub(super) struct Pool {
    pub policy: Policy,
    pub grace: Time,
    shares: Shares,
    members: Vec<Member>,
    /// By seat.
    tenures: Vec<Option<Tenure>>,
    free: IndexSet<SeatId>,
    free_seats: u32,
    /// Each group's first job that waits, unless the group holds its most; and the same by group.
    line: IndexSet<JobId>,
    first_in: Vec<Option<JobId>>,
    /// The jobs that wait, and those with a worker that stays, by group.
    waiting_in: BTreeSet<(GroupId, JobId)>,
    holding_in: BTreeSet<(GroupId, JobId)>,
    /// The share policy's marks on workers that have yet to leave, in all and by group.
    marks: BTreeMap<u64, SeatId>,
    marks_in: BTreeSet<(GroupId, u64)>,
    serial: u64,
    most_held: u32,
    size: Vec<(Time, u32)>,
    seats: Vec<Seat>,
}

/// What the pool knows of its run beyond the jobs' own.
pub(in crate::sim) struct Account {
    pub size: Vec<(Time, u32)>,
    pub seats: Vec<Seat>,
    pub most_held: u32,
    /// The longest that a group was short of its share, and the worker time short in all. None if
    /// a group waits for ever.
    pub owed: Option<(Time, TimeSum)>,
    /// By job: whether it waited while its group was short.
    pub was_owed: Vec<bool>,
}

impl Pool {
    /// `groups` has each job's, in order of arrival.
    pub fn new(scenario: &Scenario, groups: impl Iterator<Item = Option<usize>>) -> Self {
        let share = scenario.share.clone().unwrap_or_default();
        let group = |place: Option<usize>| place.unwrap_or(share.groups.len());
        let members = groups.map(|place| Member { group: group(place), ..Member::default() });
        let (tenures, free, line, waiting_in, holding_in, marks, marks_in) = Default::default();
        Self {
            policy: share.policy(),
            grace: share.grace(),
            shares: Shares::new(&share),
            members: members.collect(),
            tenures,
            free,
            free_seats: 0,
            line,
            first_in: vec![None; share.groups.len() + 1],
            waiting_in,
            holding_in,
            marks,
            marks_in,
            serial: 0,
            most_held: 0,
            size: vec![(Time::ZERO, 0)],
            seats: Vec::new(),
        }
    }

    pub fn add_seat(&mut self, now: Time, seat: SeatId, machine: u32) {
        *entry(&mut self.tenures, seat) = None;
        *entry(&mut self.seats, seat) = Seat { machine, from: now, until: Time::NEVER };
        self.set_free(seat);
        self.resize(now, 1);
    }

    /// Takes a seat out of the pool for good. False if it is not free.
    pub fn remove_seat(&mut self, now: Time, seat: SeatId) -> bool {
        let is_free = self.free.contains(seat);
        if is_free {
            self.free.remove(seat);
            self.free_seats -= 1;
            self.seats[seat].until = now;
            self.resize(now, -1);
        }
        is_free
    }

    fn set_free(&mut self, seat: SeatId) {
        self.free.insert(seat);
        self.free_seats += 1;
    }

    fn size(&self) -> u32 {
        self.size.last().map_or(0, |last| last.1)
    }

    fn resize(&mut self, now: Time, by: i32) {
        let size = self.size().saturating_add_signed(by);
        self.size.pop_if(|(at, _)| *at == now);
        self.size.push((now, size));
    }

    pub fn claim(&mut self, now: Time, job: JobId, workers: u32, origin: Origin) {
        let member = &mut self.members[job];
        if member.claims.is_empty() {
            member.owed_before = self.shares.owed_so_far(now, member.group);

            self.waiting_in.insert((member.group, job));
        }
        member.claims.push_back((origin, workers));
        self.shares.change(now, member.group, &|group| group.wanted += workers);
        self.line_up(self.members[job].group);
    }

    fn first_waiting(&self, group: GroupId) -> Option<JobId> {
        self.waiting_in.range((group, JobId(0))..=(group, JobId(u32::MAX))).next().map(|it| it.1)
    }

    fn line_up(&mut self, group: GroupId) {
        let first = self.first_waiting(group).filter(|_| !self.shares.is_full(group));
        if let Some(before) = std::mem::replace(&mut self.first_in[group], first) {
            self.line.remove(before);
        }
        if let Some(first) = first {
            self.line.insert(first);
        }
    }

    /// Drops up to so many of the job's claims, the oldest first.
    pub fn withdraw(&mut self, now: Time, job: JobId, mut workers: u32) {
        let member = &mut self.members[job];
        while let Some((_, claimed)) = member.claims.front_mut().filter(|_| workers > 0) {
            let dropped = workers.min(*claimed);
            (*claimed, workers) = (*claimed - dropped, workers - dropped);
            member.claims.pop_front_if(|(_, claimed)| *claimed == 0);
            self.shares.change(now, member.group, &|group| group.wanted -= dropped);
        }
        if member.claims.is_empty() && self.waiting_in.remove(&(member.group, job)) {
            member.was_owed |= self.shares.owed_so_far(now, member.group) > member.owed_before;
            self.line_up(self.members[job].group);
        }
    }

    /// The job that is next to get a free seat: of the group that has been under its share for
    /// longest, or else, on loan, the earliest of all.
    pub fn next_in_line(&self) -> Option<JobId> {
        let may_lend = self.free_seats > self.shares.never_lent();
        match self.shares.longest_short(may_lend).filter(|_| self.free_seats > 0) {
            Some(group) => self.first_waiting(group),
            None => self.line.first().filter(|_| may_lend),
        }
    }

    /// Gives the lowest free seat to the job that is [next in line](Self::next_in_line).
    pub fn seat(&mut self, now: Time, job: JobId, worker: WorkerId) -> (SeatId, Origin) {
        let seat = self.free.first().expect("a job is only in line for a free seat");
        let (group, (origin, _)) = (self.members[job].group, self.members[job].claims[0]);
        self.free.remove(seat);
        self.free_seats -= 1;
        self.most_held = self.most_held.max(self.size() - self.free_seats);
        self.withdraw(now, job, 1);
        self.shares.change(now, group, &|group| group.held += 1);
        self.line_up(group);
        let tenure = Tenure { job, worker, standing: Standing::Staying, deadline: Time::NEVER };
        assert!(self.tenures[seat].is_none(), "no worker serves two jobs");
        self.enter(now, seat, tenure);
        (seat, origin)
    }

    /// Frees the seat. False if this job is not in it.
    pub fn vacate(&mut self, now: Time, seat: SeatId, job: JobId) -> bool {
        let is_held = self.tenures[seat].is_some_and(|tenure| tenure.job == job);
        if is_held {
            self.strike_out(now, seat);
            self.shares.change(now, self.members[job].group, &|group| group.held -= 1);
            self.line_up(self.members[job].group);
            self.set_free(seat);
        }
        is_held
    }

    /// The job that must give up a worker now: the latest of the group furthest over its share.
    pub fn next_to_give(&mut self, now: Time) -> Option<JobId> {
        let is_due = self.policy != Policy::Never && self.shares.overdue(now) > self.marks.len();
        let group = self.shares.furthest_over().filter(|_| is_due)?;
        self.holding_in.range(..=(group, JobId(u32::MAX))).next_back().map(|it| it.1)
    }

    pub fn mark(&mut self, now: Time, seat: SeatId, deadline: Time) {
        self.serial += 1;
        let (tenure, standing) = (self.strike_out(now, seat), Standing::Marked(self.serial));
        self.enter(now, seat, Tenure { standing, deadline, ..tenure });
    }

    /// The provider takes it by then, so it pays no group's debt.
    pub fn doom(&mut self, now: Time, seat: SeatId, deadline: Time) {
        let tenure = self.strike_out(now, seat);
        let deadline = deadline.min(tenure.deadline);
        self.enter(now, seat, Tenure { standing: Standing::Doomed, deadline, ..tenure });
    }

    /// Lifts the latest mark that would now take its group below its share, or that nobody needs.
    pub fn lift_a_mark(&mut self, now: Time) -> Option<(JobId, WorkerId)> {
        let serial = match self.shares.undercut() {
            Some(group) => self.marks_in.range(..=(group, u64::MAX)).next_back()?.1,
            None if self.marks.len() > self.shares.overdue(now) => {
                *self.marks.keys().next_back()?
            }
            None => return None,
        };
        let seat = self.marks[&serial];
        let tenure = self.strike_out(now, seat);
        let (standing, deadline) = (Standing::Staying, Time::NEVER);
        self.enter(now, seat, Tenure { standing, deadline, ..tenure });
        Some((tenure.job, tenure.worker))
    }

    /// When the seat's worker must be gone.
    pub fn deadline(&self, seat: SeatId) -> Time {
        self.tenures[seat].map_or(Time::NEVER, |tenure| tenure.deadline)
    }

    /// When a group's patience next runs out.
    pub fn next_time(&self) -> Time {
        if self.policy == Policy::Never { Time::NEVER } else { self.shares.next_time() }
    }

    fn enter(&mut self, now: Time, seat: SeatId, tenure: Tenure) {
        self.tenures[seat] = Some(tenure);
        let member = &mut self.members[tenure.job];
        match tenure.standing {
            Standing::Staying => {
                member.staying += 1;
                self.holding_in.insert((member.group, tenure.job));
                self.shares.change(now, member.group, &|group| group.staying += 1);
            }
            Standing::Marked(serial) => {
                self.marks.insert(serial, seat);
                self.marks_in.insert((member.group, serial));
                self.shares.change(now, member.group, &|group| group.marked += 1);
            }
            Standing::Doomed => {}
        }
    }

    /// Undoes [`Self::enter`].
    fn strike_out(&mut self, now: Time, seat: SeatId) -> Tenure {
        let tenure = self.tenures[seat].take().expect("the seat is held");
        let member = &mut self.members[tenure.job];
        match tenure.standing {
            Standing::Staying => {
                member.staying -= 1;
                if member.staying == 0 {
                    self.holding_in.remove(&(member.group, tenure.job));
                }
                self.shares.change(now, member.group, &|group| group.staying -= 1);
            }
            Standing::Marked(serial) => {
                self.marks.remove(&serial);
                self.marks_in.remove(&(member.group, serial));
                self.shares.change(now, member.group, &|group| group.marked -= 1);
            }
            Standing::Doomed => {}
        }
        tenure
    }

    pub fn close(mut self, now: Time) -> Account {
        let held = self.tenures.iter().flatten().count() as u32;
        assert_eq!(self.size(), held + self.free_seats);
        let is_endless = self.shares.longest_short(true).is_some();
        let mut was_owed = Vec::with_capacity(self.members.len());
        for job in (0..self.members.len()).map(JobId::at) {
            let is_short = self.shares.is_short(self.members[job].group);
            was_owed.push(is_short && !self.members[job].claims.is_empty());
        }
        for (job, was_owed) in was_owed.iter_mut().enumerate() {
            self.withdraw(now, JobId::at(job), u32::MAX);
            *was_owed |= self.members[job].was_owed;
        }
        Account {
            size: self.size,
            seats: self.seats,
            most_held: self.most_held,
            owed: (!is_endless).then(|| self.shares.owed()),
            was_owed,
        }
    }
}
