//! What can be made of a block of lines without knowing what came before it, and so on any core.
//!
//! Most of a log's bytes are tasks' accumulables and queries' plans, which are cut out before a line
//! is parsed. The markers cannot occur inside a JSON string, where quotes are escaped.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use memchr::memmem::{self, Finder};
use self_cell::{MutBorrow, self_cell};

use super::events::{Kind, TaskEvent};
use crate::logs::read::lines;

/// More than an executor's metrics take, at the end of a task's bulk.
const EXECUTOR_METRICS_BYTES: usize = 1000;
/// A longer line is parsed only once its objects have been counted.
const LONGEST_USUAL_TASK: usize = 64 << 10;

pub(super) struct Line<'a> {
    /// As it was read.
    pub length: usize,
    /// Trimmed, and for a task without its bulk.
    pub text: &'a [u8],
    pub task: Option<Box<TaskEvent<'a>>>,
}

type Lines<'a> = Vec<Line<'a>>;

self_cell! {
    pub(super) struct Parsed {
        owner: MutBorrow<Vec<u8>>,
        #[covariant]
        dependent: Lines,
    }
}

impl Parsed {
    pub fn of(block: Vec<u8>) -> Self {
        Self::new(MutBorrow::new(block), |it| lines::of_block(it.borrow_mut()).map(line).collect())
    }

    pub fn lines(&self) -> &[Line<'_>] {
        self.borrow_dependent()
    }

    pub fn into_block(self) -> Vec<u8> {
        self.into_owner().into_inner()
    }
}

fn line(bytes: &mut [u8]) -> Line<'_> {
    let (length, kind) =
        (bytes.len(), lines::event_name(lines::trimmed(bytes)).and_then(Kind::named));
    let kept = (kind == Some(Kind::TaskEnd)).then(|| cut_bulk_of_task(bytes)).flatten();
    let text = lines::trimmed(&bytes[..kept.unwrap_or(length)]);
    let is_usual_task =
        matches!(kind, Some(Kind::TaskStart | Kind::TaskEnd)) && text.len() <= LONGEST_USUAL_TASK;
    let parse = || serde_json::from_str(str::from_utf8(text).ok()?).ok();
    Line { length, text, task: is_usual_task.then(parse).flatten() }
}

/// Where the event's name is not first, a tool has reordered the fields.
fn bulk(
    line: &[u8],
    from: &Finder,
    until: impl Fn(&[u8]) -> Option<usize>,
) -> Option<Range<usize>> {
    lines::trimmed(line).starts_with(br#"{"Event":""#).then_some(())?;
    let start = from.find(line)?;
    Some(start..start + until(&line[start..])?)
}

/// Moves the rest of the line up, and gives its new length. Of the bulk, the heap's size stays.
fn cut_bulk_of_task(line: &mut [u8]) -> Option<usize> {
    static FROM: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","Accumulables":["#));
    static UNTIL: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","Task Metrics":"#));
    static HEAP: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""JVMHeapMemory":"#));
    let Range { start, end } = bulk(line, &FROM, |rest| UNTIL.find(rest))?;
    let near = end.saturating_sub(EXECUTOR_METRICS_BYTES).max(start + 2);
    let heap = HEAP.find(&line[near..end]).map(|at| near + at);
    line[start] = b'}';
    let mut kept = start + 1;
    if let Some(heap) = heap {
        let length = line[heap..end].iter().take_while(|byte| !b",}".contains(byte)).count();
        line[kept] = b',';
        line.copy_within(heap..heap + length, kept + 1);
        kept += 1 + length;
    }
    line.copy_within(end.., kept);
    Some(kept + line.len() - end)
}

/// The JSON to parse for a line. Before Spark 3.0 its text was in the driver's own charset.
pub(super) fn json(kind: Kind, line: &[u8]) -> Cow<'_, str> {
    let plan =
        || bulk(line, &Finder::new(r#","details":"#), |it| memmem::rfind(it, br#","time":"#));
    match (kind == Kind::QueryStart).then(plan).flatten() {
        Some(plan) => String::from_utf8_lossy(&[&line[..plan.start], &line[plan.end..]].concat())
            .into_owned()
            .into(),
        None => str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed),
    }
}
