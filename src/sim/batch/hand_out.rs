//! The phase in which waiting pieces go to free threads.

use super::{
    BatchJob, Piece, Timer,
    locality::Homes,
    threads::{Access, Call},
};
use crate::{
    error::Error,
    scenario::limits,
    sim::ids::{Id, RoundId, WorkerId},
    units::Time,
};

/// Retries that can find no fresh worker before a round stops looking for one that can. Those
/// behind them wait only for a busy worker, whose piece's end brings another look.
const RETRIES_PASSED_OVER: usize = 8;

impl BatchJob<'_> {
    /// How many of the round's pieces its `thread_share` lets run together.
    pub(super) fn most_at_once(&self, round: RoundId) -> u32 {
        let Some(share) = self.graph.rounds[round].written.thread_share else { return u32::MAX };
        let threads = (share * f64::from(self.threads.ready_threads())).round() as u32;
        (threads / self.width(round)).max(1)
    }

    #[inline(always)]
    pub(super) fn hand_out(&mut self) -> Result<(), Error> {
        let mut least = RoundId(0);
        loop {
            let begun_only = self.threads.best_unlimited().is_none();
            if begun_only && !self.threads.has_limited() {
                return Ok(());
            }
            let ready = self.rounds.next_ready(least, begun_only);
            let Some(round) = self.parked_before(ready, least).or(ready) else { return Ok(()) };
            if self.costs.faults.has_retries() {
                self.hand_out_retries(round)?;
            }
            if self.waits_for_room_for_all(round) {
                least = round.next();
            } else if self.plan.rounds[round].has_thread_share {
                self.hand_out_within_share(round)?;
                least = round.next();
            } else if !self.plan.rounds[round].uses_pins {
                self.hand_out_anywhere(round, |it| it.rounds.first_waiting(round))?;
                least = round.next();
            } else {
                self.hand_out_near_parts(round)?;
                // A miss may have made earlier rounds needed.
                least = if self.rounds.is_on_detour(round) { RoundId(0) } else { round.next() };
            }
        }
    }

    fn threads_for_all(&self, round: RoundId) -> u64 {
        u64::from(self.plan.rounds[round].pieces) * u64::from(self.width(round))
    }

    /// A round whose pieces run together takes no thread until it can have all that it needs.
    #[inline]
    fn waits_for_room_for_all(&self, round: RoundId) -> bool {
        self.plan.rounds[round].is_together
            && self.rounds.moments(round).started.is_none()
            && u64::from(self.threads.ready_threads() - self.threads.busy())
                < self.threads_for_all(round)
    }

    /// Fails the job if even the whole fleet, with every grant, is too small for the round.
    pub(super) fn require_room_for_all(&mut self, round: RoundId) {
        let (cluster, changes) = (&self.scenario.cluster, self.scenario.changes.iter());
        let workers = changes.filter_map(|it| it.add).fold(cluster.workers, u32::saturating_add);
        let (needed, threads) = (self.threads_for_all(round), cluster.threads_of_first(workers));
        if needed > threads.into() {
            let round = self.graph.rounds[round].name.clone();
            self.progress.fail(crate::run::Reason::TooNarrow {
                round,
                needed,
                threads: threads.into(),
            });
        }
    }

    #[inline]
    pub(super) fn call(&self, round: RoundId) -> Call {
        Call { begun: self.boundaries.place(round), width: self.width(round) }
    }

    /// The first parked round from `least` on, and before `ready`, that a freed worker is home to.
    #[inline]
    fn parked_before(&self, ready: Option<RoundId>, least: RoundId) -> Option<RoundId> {
        let end = ready.unwrap_or(RoundId(u32::MAX));
        self.rounds.first_parked().filter(|&first| first < end)?;
        self.parked_between(least, end)
    }

    #[inline(never)]
    fn parked_between(&self, least: RoundId, end: RoundId) -> Option<RoundId> {
        let first_for = |&worker: &WorkerId| {
            let mut rounds =
                self.results.locality.rounds_wanting(worker, least).take_while(|&it| it < end);
            rounds.find(|&round| self.rounds.is_parked(round))
        };
        self.threads
            .freed
            .iter()
            .filter(|&&worker| self.threads.has_free(worker))
            .filter_map(first_for)
            .min()
    }

    #[inline(always)]
    fn hand_out_anywhere(
        &mut self,
        round: RoundId,
        mut next: impl FnMut(&mut Self) -> Option<Piece>,
    ) -> Result<(), Error> {
        while let Some(worker) = self.threads.best(self.call(round))
            && self.rounds.is_ready(round)
            && let Some(piece) = next(self)
        {
            self.start_attempt(piece, self.place(piece, worker))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn hand_out_within_share(&mut self, round: RoundId) -> Result<(), Error> {
        let most = self.most_at_once(round);
        self.hand_out_anywhere(round, |it| {
            it.rounds.first_waiting(round).filter(|_| it.rounds.running(round) < most)
        })
    }

    /// A piece that failed waits for a worker on which it has not, so long as there is one.
    #[inline(never)]
    fn hand_out_retries(&mut self, round: RoundId) -> Result<(), Error> {
        let (mut least, mut passed_over) = (Piece { round, index: 0 }, 0);
        while let Some(piece) = self.costs.faults.next_retry(least)
            && self.rounds.is_ready(round)
            && passed_over < RETRIES_PASSED_OVER
        {
            let tried = self.costs.faults.failed_on(piece);
            let is_fresh = |worker| !tried.contains(&worker);
            let has_fresh = self.threads.staying_with(self.width(round)).any(is_fresh);
            let shunned = if has_fresh { tried } else { &[] };
            match self.threads.best_except(self.call(round), &|it| shunned.contains(&it)) {
                Some(worker) => self.start_attempt(piece, worker)?,
                None => passed_over += 1,
            }
            least.index = piece.index + 1;
        }
        Ok(())
    }

    /// First to the workers that hold the parts; then pieces with no such worker; and the rest
    /// only once the round has turned free threads away for the locality wait.
    #[inline(never)]
    fn hand_out_near_parts(&mut self, round: RoundId) -> Result<(), Error> {
        let homes = self.homes_to_offer(round);
        self.results.locality.offers += homes.len().max(1) as u64;
        limits::OFFERS.check(self.results.locality.offers, "")?;
        for worker in homes {
            while self.rounds.is_ready(round)
                && self.threads.can_take(worker, self.call(round))
                && let Some(piece) = self.first_at_home(round, Some(worker))
            {
                self.start_attempt(piece, worker)?;
            }
        }
        self.hand_out_anywhere(round, |it| {
            it.rounds.first_returned(round).or_else(|| it.first_at_home(round, None))
        })?;
        let has_offer = self.threads.best(self.call(round)).is_some();
        if !has_offer || !self.rounds.is_ready(round) {
            return Ok(());
        }
        if self.locality_wait_ends(round) <= self.now {
            self.hand_out_anywhere(round, |it| it.rounds.first_waiting(round))?;
        } else if self.observer.manner.takes_short_cuts
            && self.costs.faults.next_retry(Piece { round, index: 0 }).is_none()
        {
            self.rounds.park(round);
        }
        Ok(())
    }

    /// Every home when the round has just become ready, and later only workers just freed.
    fn homes_to_offer(&mut self, round: RoundId) -> Vec<WorkerId> {
        let homes = self.results.locality.homes(round, || {
            let uses = &self.graph.rounds[round].uses;
            let pieces = self.plan.rounds[round].pieces;
            let home = |piece| self.results.pins.home(uses, piece, pieces);
            let takes_pieces = |&worker: &WorkerId| self.threads.access(worker) != Access::Nothing;
            Homes::new((0..pieces).map(|piece| home(piece).filter(takes_pieces)))
        });
        let spell = self.rounds.times_made_ready(round);
        if std::mem::replace(&mut homes.offered_in_spell, spell) == spell {
            self.threads.freed.clone()
        } else {
            homes.workers()
        }
    }

    fn first_at_home(&mut self, round: RoundId, home: Option<WorkerId>) -> Option<Piece> {
        let is_waiting = |index| self.rounds.is_waiting(Piece { round, index });
        let index = self.results.locality.first(round, home, is_waiting)?;
        Some(Piece { round, index })
    }

    fn locality_wait_ends(&mut self, round: RoundId) -> Time {
        let Some(homes) = self.results.locality.known_homes(round) else { return self.now };
        if let Some(until) = homes.waits_until {
            return until;
        }
        let until = self.now + self.scenario.job.locality_wait.unwrap_or_default();
        homes.waits_until = Some(until);
        if until > self.now {
            self.timers.add(until, Timer::LocalityWaitOver(round));
        }
        until
    }
}
