//! Ties a query's stages to the operators of its plan, by the accumulators that each updated.

use std::{collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashMap;

use super::{metrics::Metric, operators::Role, plan::Node};
use crate::{
    logs::recording::{Operator, Table},
    scenario::{OperatorKind as Kind, PlanOperator, limits},
    units::{Bytes, Time},
};

/// By accumulator.
pub(super) type Values = FxHashMap<u64, u64>;

/// A node's rows, and the table that most of them came from.
type Flow<'a> = (Option<u64>, Option<&'a Arc<Table>>);

/// A plan with the values that its query ended on.
pub(super) struct Ties<'a> {
    nodes: &'a [Node],
    /// What the driver counted, and what the first stage to count anything else did.
    totals: &'a Values,
    /// A reused shuffle or cache stands in a plan several times, with the same accumulators.
    holders: FxHashMap<u64, Vec<(usize, Metric)>>,
    /// By node: the shuffle, broadcast or subquery that its rows go to, or else the root.
    fragments: Vec<usize>,
    /// By node: the place after all that lies beneath it.
    ends: Vec<usize>,
    flows: Vec<Flow<'a>>,
}

impl<'a> Ties<'a> {
    pub fn new(nodes: &'a [Node], totals: &'a Values) -> Self {
        let (mut holders, mut fragments) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (place, node) in nodes.iter().enumerate() {
            for &(metric, id) in &node.metrics {
                holders.entry(id).or_default().push((place, metric));
            }
            let above = node.parent.filter(|_| !is_border(node));
            fragments.push(above.map_or(place, |parent| fragments[parent]));
        }
        let mut flows: Vec<Flow> = vec![(None, None); nodes.len()];
        let mut ends = vec![0; nodes.len()];
        for (place, node) in nodes.iter().enumerate().rev() {
            ends[place] = node.children.last().map_or(place + 1, |&last| ends[last]);
            let inputs = node.children.iter().filter(|&&it| nodes[it].role != Role::Subquery);
            let weight = |&&it: &&usize| (flows[it].0, flows[it].1.is_some());
            let (rows, table) =
                inputs.clone().rev().max_by_key(weight).map_or((None, None), |&it| flows[it]);
            let counted = figure(node, Metric::Rows, totals);
            let counted = counted.or(figure(node, Metric::RowsWritten, totals));
            let passed_on = match node.role {
                Role::Does(Kind::Union) => inputs
                    .map(|&it| flows[it].0)
                    .reduce(|a, b| Some(a?.saturating_add(b?)))
                    .flatten(),
                _ => rows.filter(|_| keeps_its_rows(node)),
            };
            flows[place] = (counted.or(passed_on), node.table.as_ref().or(table));
        }
        Self { nodes, totals, holders, fragments, ends, flows }
    }

    /// Of the stage that counted `own`, each after its inputs. None if it ran nothing of this plan.
    pub fn operators(&self, own: &Values) -> Vec<Operator> {
        let Some((top, ran)) = self.extent(own) else { return Vec::new() };
        // From the top down, each with the place of the one that it feeds.
        let mut found: Vec<(Operator, Option<usize>)> = Vec::new();
        let mut waiting = vec![(top, None)];
        while let Some((place, mut fed)) = waiting.pop()
            && (found.len() as u64) < limits::PLAN_OPERATORS.most
        {
            let node = &self.nodes[place];
            if let Some(kind) = self.kind(place, place == top, own) {
                found.push((self.operator(place, kind, own), fed));
                fed = Some(found.len() - 1);
            }
            let goes_on = match node.role {
                _ if is_border(node) => place == top,
                // What lies beneath these may be another stage's work.
                Role::Does(Kind::CacheScan | Kind::Limit) => self.ran_beneath(place, &ran),
                _ => true,
            };
            waiting.extend(node.children.iter().filter(|_| goes_on).map(|&child| (child, fed)));
        }
        let last = found.len().saturating_sub(1);
        for place in (0..found.len()).rev() {
            if let Some(fed) = found[place].1 {
                found[fed].0.shared.inputs.push((last - place) as u32);
            }
        }
        found.into_iter().rev().map(|(operator, _)| operator).collect()
    }

    /// The highest node that a stage ran, and in order all that it is known to have run or read.
    fn extent(&self, own: &Values) -> Option<(usize, Vec<usize>)> {
        // By fragment: whether the stage wrote its shuffle, and the nodes that it ran there.
        let mut votes = BTreeMap::<usize, (bool, Vec<usize>)>::new();
        for &(place, metric) in own.keys().filter_map(|id| self.holders.get(id)).flatten() {
            let node = &self.nodes[place];
            let is_read = node.role == Role::Shuffle && metric.is_of_reading();
            let place = node.parent.filter(|_| is_read).unwrap_or(place);
            let (wrote, ran) = votes.entry(self.fragments[place]).or_default();
            *wrote |= node.role == Role::Shuffle && !is_read;
            ran.push(place);
        }
        let (_, mut ran) = votes.into_values().rev().max_by_key(|it| (it.0, it.1.len()))?;
        ran.sort_unstable();
        let mut top = ran[0];
        while let Some(parent) = self.nodes[top].parent.filter(|_| !is_border(&self.nodes[top])) {
            let node = &self.nodes[parent];
            let counts_rows = node.metrics.iter().any(|it| it.0 == Metric::Rows);
            let holds_more = ran.last().is_some_and(|&last| last >= self.ends[top]);
            if counts_rows
                && !holds_more
                && !is_border(node)
                && node.role != Role::Does(Kind::Write)
            {
                break;
            }
            top = parent;
        }
        Some((top, ran))
    }

    fn ran_beneath(&self, place: usize, ran: &[usize]) -> bool {
        let next = ran.get(ran.partition_point(|&other| other <= place));
        next.is_some_and(|&next| next < self.ends[place])
    }

    fn kind(&self, place: usize, is_top: bool, own: &Values) -> Option<Kind> {
        let node = &self.nodes[place];
        let is_by_range = node.partitioning.is_some_and(|it| it.is_by_range);
        let wrote = || node.metrics.iter().any(|it| own.contains_key(&it.1));
        Some(match node.role {
            Role::Does(kind) => kind,
            Role::Shuffle if !is_top => Kind::ShuffleRead,
            Role::Shuffle if is_by_range && !wrote() => Kind::Sample,
            Role::Shuffle => Kind::ShuffleWrite,
            Role::Broadcast if is_top => Kind::Broadcast,
            Role::Broadcast => Kind::BroadcastRead,
            Role::Subquery | Role::PassedOver => return None,
        })
    }

    fn operator(&self, place: usize, kind: Kind, own: &Values) -> Operator {
        let (node, (rows, table)) = (&self.nodes[place], self.flows[place]);
        let total = |metric| figure(node, metric, self.totals);
        let millis = |metric| figure(node, metric, own).map(|it| it.saturating_mul(1000));
        let micros = match kind {
            Kind::ShuffleRead => millis(Metric::FetchingMillis),
            Kind::ShuffleWrite => figure(node, Metric::WritingNanos, own).map(|it| it / 1000),
            _ => millis(Metric::Millis),
        };
        let ids = node.metrics.iter().map(|it| it.1);
        Operator {
            shared: PlanOperator {
                kind,
                rows: figure(node, Metric::Rows, own).or(rows),
                bytes: total(Metric::Bytes).map(Bytes),
                files: total(Metric::Files),
                folders: total(Metric::Folders).filter(|&it| it > 0),
                time: micros.map(|it| Time(it).min(Time::YEAR)),
                exchange: ids.min().filter(|_| is_border(node) && kind != Kind::Sample),
                streams: node.streams,
                ..PlanOperator::default()
            },
            table: if kind == Kind::Write { node.table.clone() } else { table.cloned() },
            partitioning: node.partitioning.filter(|_| kind == Kind::ShuffleRead),
            listing: total(Metric::Listing).unwrap_or(0),
        }
    }
}

fn is_border(node: &Node) -> bool {
    matches!(node.role, Role::Shuffle | Role::Broadcast | Role::Subquery)
}

fn keeps_its_rows(node: &Node) -> bool {
    match node.role {
        Role::Does(kind) => {
            matches!(kind, Kind::Sort | Kind::Window | Kind::Coalesce | Kind::Python)
        }
        _ => true,
    }
}

fn figure(node: &Node, metric: Metric, values: &Values) -> Option<u64> {
    node.metrics.iter().filter(|it| it.0 == metric).find_map(|it| values.get(&it.1).copied())
}
