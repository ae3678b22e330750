//! Counts what reading uses, against the limits.

use std::cell::{Cell, RefCell};
use std::io::{self, BufRead, Read};

use super::{Limit, LogError};

/// What takes time, priced in about the time that passing over one byte does.
///
/// Compression lets a small file ask for any amount of it. So it is paid for by the bytes of the
/// files given and by what is found in them, and `Limit::IdleWork` bounds the debt.
#[derive(Clone, Copy)]
pub(in crate::logs) enum Work {
    UnpackedByte = 1,
    /// Parsed as JSON, or converted from UTF-16.
    TextByte = 6,
    AvroValue = 20,
    Line = 64,
    /// Given to a decompressor. Bytes that unpack to nothing are the slowest.
    PackedByte = 100,
    ParsedLine = 400,
    /// Its tables may take a dozen bytes to describe.
    ZstdBlock = 4000,
}

/// Covers decompressing it, and parsing what it holds at the ratios that real logs reach.
const PAY_FOR_A_BYTE_GIVEN: u64 = 300;

fn pay_for_one(found: Limit) -> u64 {
    match found {
        Limit::Jobs | Limit::StageAttempts | Limit::Queries => 1_000_000,
        Limit::Tasks | Limit::Executors => 100_000,
        Limit::BlockUpdates => 4000,
        _ => 0,
    }
}

pub(in crate::logs) struct Meter {
    bound: fn(Limit) -> u64,
    used: [Cell<u64>; Limit::COUNT],
    paid: Cell<u64>,
    /// Decoders rewrap or swallow the errors of the readers beneath them, so a refusal made down
    /// there waits here.
    refusal: RefCell<Option<LogError>>,
}

impl Meter {
    pub fn new(bound: fn(Limit) -> u64) -> Self {
        Self { bound, used: Default::default(), paid: Cell::new(0), refusal: RefCell::default() }
    }

    pub fn bound(&self, limit: Limit) -> u64 {
        (self.bound)(limit)
    }

    pub fn check(&self, limit: Limit, amount: u64) -> Result<(), LogError> {
        if amount > self.bound(limit) { Err(LogError::Over(limit)) } else { Ok(()) }
    }

    pub fn spend(&self, limit: Limit, amount: usize) -> Result<(), LogError> {
        add(&self.paid, pay_for_one(limit), amount);
        self.check(limit, add(&self.used[limit as usize], 1, amount))
    }

    /// Hears of bytes read from a file as it was given.
    pub fn given(&self, bytes: usize) {
        add(&self.paid, PAY_FOR_A_BYTE_GIVEN, bytes);
    }

    /// Too much work leaves a refusal, which ends every stream.
    pub fn work(&self, work: Work, count: usize) {
        let done = add(&self.used[Limit::IdleWork as usize], work as u64, count);
        if let Err(over) = self.check(Limit::IdleWork, done.saturating_sub(self.paid.get())) {
            self.refuse(over);
        }
    }

    /// A decoder's input, each byte of which is that much work. It fails once there is a refusal.
    pub fn charging<R: BufRead>(&self, work: Work, input: R) -> Charged<'_, R> {
        Charged { input, meter: self, work }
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

fn add(total: &Cell<u64>, each: u64, count: usize) -> u64 {
    total.set(total.get().saturating_add(each.saturating_mul(count as u64)));
    total.get()
}

pub(in crate::logs) struct Charged<'m, R> {
    input: R,
    meter: &'m Meter,
    work: Work,
}

impl<R: BufRead> Read for Charged<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: BufRead> BufRead for Charged<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.meter.verdict().map_err(|_| io::ErrorKind::Other)?;
        self.input.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.meter.work(self.work, count);
        self.input.consume(count);
    }
}
