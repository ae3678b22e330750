//! A finite job with its loops expanded and every name resolved to a number.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Name, Pin, Release, Round, limits};
use crate::error::{Error, quoted, suggestion};

/// Rounds and pins in the order in which they are written and run.
#[derive(Clone)]
pub(crate) struct Graph<'a> {
    pub rounds: Vec<RoundNode<'a>>,
    pub pins: Vec<PinNode<'a>>,
}

#[derive(Clone)]
pub(crate) struct RoundNode<'a> {
    pub written: &'a Round,
    /// Where it is written, such as `job.rounds[1].rounds[0]`.
    pub path: String,
    /// Its name, with its turn in each enclosing loop: "step 3".
    pub name: String,
    pub reads: Vec<usize>,
    /// Every round that must have finished first: those read, those named by `after` and the
    /// producers of the pins used.
    pub follows: Vec<usize>,
    pub uses: Vec<usize>,
    pub produces: Vec<usize>,
    /// The later rounds that have it among their `reads`, and among their `follows`.
    pub readers: Vec<usize>,
    pub followers: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct PinNode<'a> {
    pub written: &'a Pin,
    /// Its place in `job.pins`.
    pub place: usize,
    pub name: String,
    pub producer: usize,
    pub readers: Vec<usize>,
    /// The rounds and pins that a rebuild reads.
    pub reads: Vec<usize>,
    pub uses: Vec<usize>,
    /// It is released when all these rounds have finished; never, if there are none.
    pub released_after: Vec<usize>,
}

impl<'a> Graph<'a> {
    pub(super) fn of(rounds: &'a [Round], pins: &'a [Pin]) -> Result<Self, Error> {
        limits::ROUNDS.check(expanded_len(rounds), "job.rounds")?;
        let mut builder = Builder::new(pins);
        builder.expand(rounds, "job", "")?;
        builder.finish()
    }
}

fn expanded_len(rounds: &[Round]) -> u64 {
    let len = |round: &Round| {
        expanded_len(&round.rounds).max(1).saturating_mul(round.repeat.unwrap_or(1).into())
    };
    rounds.iter().map(len).fold(0, u64::saturating_add)
}

/// What each name stands for so far. Inside a loop that is the latest turn's round or pin.
type Latest<'a> = HashMap<&'a str, usize>;

struct Builder<'a> {
    written_pins: &'a [Pin],
    graph: Graph<'a>,
    rounds: Latest<'a>,
    pins: Latest<'a>,
    /// Places in `job.pins`, by the producer's name.
    products: BTreeMap<&'a str, Vec<usize>>,
    /// Rounds and pins of the loops being expanded, which a first turn may name before they exist.
    looping_rounds: BTreeSet<&'a str>,
    looping_pins: BTreeSet<&'a str>,
    /// Pins waiting for the round named by their `release_after`.
    unreleased: BTreeMap<&'a str, Vec<usize>>,
    edges: usize,
}

impl<'a> Builder<'a> {
    fn new(written_pins: &'a [Pin]) -> Self {
        let mut products = BTreeMap::<_, Vec<_>>::new();
        for (place, pin) in written_pins.iter().enumerate() {
            products.entry(pin.producer.as_str()).or_default().push(place);
        }
        Self {
            written_pins,
            graph: Graph { rounds: Vec::new(), pins: Vec::new() },
            rounds: Latest::new(),
            pins: Latest::new(),
            products,
            looping_rounds: BTreeSet::new(),
            looping_pins: BTreeSet::new(),
            unreleased: BTreeMap::new(),
            edges: 0,
        }
    }

    fn expand(&mut self, rounds: &'a [Round], parent: &str, turns: &str) -> Result<(), Error> {
        for (place, round) in rounds.iter().enumerate() {
            let path = format!("{parent}.rounds[{place}]");
            if round.repeat.is_some() {
                self.declare_looping(round);
            }
            for turn in 1..=round.repeat.unwrap_or(1) {
                let turns = match (round.repeat, turns) {
                    (None, _) => turns.to_owned(),
                    (_, "") => format!(" {turn}"),
                    _ => format!("{turns}.{turn}"),
                };
                if round.rounds.is_empty() {
                    self.add_round(round, &path, &turns)?;
                } else {
                    self.expand(&round.rounds, &path, &turns)?;
                    self.rounds.insert(&round.name, self.graph.rounds.len() - 1);
                }
            }
            // A loop releases with the last round of its last turn.
            self.release_pins_after(&round.name);
        }
        Ok(())
    }

    fn declare_looping(&mut self, round: &'a Round) {
        self.looping_rounds.insert(&round.name);
        for &place in self.products.get(round.name.as_str()).into_iter().flatten() {
            self.looping_pins.insert(&self.written_pins[place].name);
        }
        round.rounds.iter().for_each(|inner| self.declare_looping(inner));
    }

    fn add_round(&mut self, written: &'a Round, path: &str, turns: &str) -> Result<(), Error> {
        let index = self.graph.rounds.len();
        let reads: Vec<usize> = match (&written.reads, &written.after) {
            (None, None) => index.checked_sub(1).into_iter().collect(),
            (reads, _) => self.find_rounds(reads.as_deref().unwrap_or_default(), path, "reads")?,
        };
        let after =
            self.find_rounds(written.after.as_deref().unwrap_or_default(), path, "after")?;
        let uses = self.find_pins(&written.uses, path)?;
        let producers = uses.iter().map(|&pin| self.graph.pins[pin].producer);
        let follows = distinct(reads.iter().copied().chain(after).chain(producers).collect());
        for &pin in &uses {
            self.graph.pins[pin].readers.push(index);
        }
        self.count_edges(
            follows.len().max(named(&[&written.reads, &written.after])) + written.uses.len(),
        )?;
        let (path, name) = (path.to_owned(), format!("{}{turns}", written.name));
        reads.iter().for_each(|&read| self.graph.rounds[read].readers.push(index));
        follows.iter().for_each(|&earlier| self.graph.rounds[earlier].followers.push(index));
        let (produces, readers, followers) = Default::default();
        let node =
            RoundNode { written, path, name, reads, follows, uses, produces, readers, followers };
        self.graph.rounds.push(node);

        for place in self.products.get(written.name.as_str()).cloned().unwrap_or_default() {
            self.add_pin(place, index, turns)?;
        }
        self.release_pins_after(&written.name);
        self.rounds.insert(&written.name, index);
        Ok(())
    }

    /// Has the latest round release the pins that wait for this name.
    fn release_pins_after(&mut self, name: &str) {
        for pin in self.unreleased.remove(name).unwrap_or_default() {
            self.graph.pins[pin].released_after = vec![self.graph.rounds.len() - 1];
        }
    }

    fn add_pin(&mut self, place: usize, producer: usize, turns: &str) -> Result<(), Error> {
        let (written, path) = (&self.written_pins[place], format!("job.pins[{place}]"));
        let index = self.graph.pins.len();
        limits::PINS.check(index as u64 + 1, "job.pins")?;
        let reads = match &written.reads {
            Some(names) => self.find_rounds(names, &path, "reads")?,
            None => self.graph.rounds[producer].reads.clone(),
        };
        let uses = match &written.uses {
            Some(names) => self.find_pins(names, &path)?,
            None => self.graph.rounds[producer].uses.clone(),
        };
        self.count_edges((reads.len() + uses.len()).max(named(&[&written.reads, &written.uses])))?;
        if let Some(round) = &written.release_after {
            self.unreleased.entry(round).or_default().push(index);
        }
        self.graph.pins.push(PinNode {
            written,
            place,
            name: format!("{}{turns}", written.name),
            producer,
            readers: Vec::new(),
            reads,
            uses,
            released_after: Vec::new(),
        });
        self.graph.rounds[producer].produces.push(index);
        self.pins.insert(&written.name, index);
        Ok(())
    }

    fn count_edges(&mut self, more: usize) -> Result<(), Error> {
        self.edges += more;
        limits::EDGES.check(self.edges as u64, "job.rounds")
    }

    fn find_rounds(&self, names: &[Name], path: &str, field: &str) -> Result<Vec<usize>, Error> {
        find(names, &self.rounds, &self.looping_rounds, "no earlier round is named")
            .map_err(|error| error.within(field).within(path))
    }

    fn find_pins(&self, names: &[Name], path: &str) -> Result<Vec<usize>, Error> {
        find(names, &self.pins, &self.looping_pins, "no earlier round produces a pin named")
            .map_err(|error| error.within("uses").within(path))
    }

    fn finish(mut self) -> Result<Graph<'a>, Error> {
        for (place, pin) in self.written_pins.iter().enumerate() {
            let at = |field: &str| format!("job.pins[{place}].{field}");
            if !self.pins.contains_key(pin.name.as_str()) {
                let error = match self.rounds.contains_key(pin.producer.as_str()) {
                    true => Error::new("is a loop; name the round in it that computes the pin"),
                    false => unknown("no round is named", &pin.producer, &self.rounds),
                };
                return Err(error.within(&at("producer")));
            }
            let first = self.unreleased.get(pin.release_after.as_deref().unwrap_or_default());
            let latest = self.pins[pin.name.as_str()];
            // A loop's last turns may outlast the round that released the earlier ones.
            if let Some(round) = &pin.release_after
                && first.is_some_and(|waiting| waiting.binary_search(&latest).is_ok())
                && !self.looping_rounds.contains(round.as_str())
            {
                let error = unknown("no round from its producer on is named", round, &self.rounds);
                return Err(error.within(&at("release_after")));
            }
        }
        for pin in &mut self.graph.pins {
            if pin.written.release == Some(Release::LastReader) {
                pin.released_after = pin.readers.iter().copied().chain([pin.producer]).collect();
            }
        }
        Ok(self.graph)
    }
}

/// Names count towards the limit even when they repeat, since each is looked up.
fn named(lists: &[&Option<Vec<Name>>]) -> usize {
    lists.iter().map(|list| list.as_ref().map_or(0, Vec::len)).sum()
}

fn find(
    names: &[Name],
    known: &Latest,
    looping: &BTreeSet<&str>,
    complaint: &str,
) -> Result<Vec<usize>, Error> {
    let mut found = Vec::new();
    for name in names {
        match known.get(name.as_str()) {
            Some(&index) => found.push(index),
            None if looping.contains(name.as_str()) => {}
            None => return Err(unknown(complaint, name, known)),
        }
    }
    Ok(distinct(found))
}

fn unknown(complaint: &str, name: &str, known: &Latest) -> Error {
    let others = known.keys().copied().filter(|&other| other != name);
    Error::new(format!(
        "{complaint} {}{}",
        quoted(name),
        suggestion(name, others).unwrap_or_default()
    ))
}

fn distinct(mut indexes: Vec<usize>) -> Vec<usize> {
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}
