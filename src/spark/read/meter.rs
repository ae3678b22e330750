//! Counts what reading uses, against the limits.

use std::cell::{Cell, RefCell};
use std::io;

use super::{Limit, LogError};

pub(super) struct Meter {
    bound: fn(Limit) -> u64,
    used: [Cell<u64>; Limit::COUNT],
    /// Decoders rewrap or swallow the errors of the readers beneath them, so a refusal made down
    /// there waits here.
    refusal: RefCell<Option<LogError>>,
}

impl Meter {
    pub fn new(bound: fn(Limit) -> u64) -> Self {
        Self { bound, used: Default::default(), refusal: RefCell::default() }
    }

    pub fn bound(&self, limit: Limit) -> u64 {
        (self.bound)(limit)
    }

    pub fn check(&self, limit: Limit, amount: u64) -> Result<(), LogError> {
        if amount > self.bound(limit) { Err(LogError::Over(limit)) } else { Ok(()) }
    }

    pub fn spend(&self, limit: Limit, amount: usize) -> Result<(), LogError> {
        let used = &self.used[limit as usize];
        used.set(used.get().saturating_add(amount as u64));
        self.check(limit, used.get())
    }

    /// Keeps the first refusal, and gives a reader something to fail with.
    pub fn refuse(&self, refusal: LogError) -> io::Error {
        self.refusal.borrow_mut().get_or_insert(refusal);
        io::ErrorKind::Other.into()
    }

    pub fn verdict(&self) -> Result<(), LogError> {
        self.refusal.borrow().clone().map_or(Ok(()), Err)
    }
}
