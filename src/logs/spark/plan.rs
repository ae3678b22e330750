//! A query's physical plan as a flat list. It is read without recursion, since a plan that grew in
//! a loop can be thousands deep.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, de::IgnoredAny};

use super::{
    events::MetricInfo,
    metrics::Metric,
    operators::{self, Role},
    tables,
};
use crate::{
    logs::{
        read::lenient::Text,
        recording::{Partitioning, Table},
    },
    scenario::{JoinSide, OperatorKind},
};

/// Those that come later in a plan are passed over.
const MOST_NODES: usize = 500_000;

/// Each comes before its children.
#[derive(Default)]
pub(super) struct Node {
    pub role: Role,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// With their accumulators' ids.
    pub metrics: Vec<(Metric, u64)>,
    pub table: Option<Arc<Table>>,
    pub partitioning: Option<Partitioning>,
    pub streams: Option<JoinSide>,
}

/// A node whose end has not been read yet.
#[derive(Default)]
struct Open<'a> {
    place: usize,
    name: Text<'a>,
    text: Text<'a>,
    metadata: BTreeMap<Text<'a>, Text<'a>>,
}

/// Reads the object that `json` starts with. Gives nothing if it is broken.
pub(super) fn read(mut json: &[u8]) -> Option<Vec<Node>> {
    let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::<Open>::new());
    loop {
        match json.first()? {
            b'{' if nodes.len() == MOST_NODES => drop(value::<IgnoredAny>(&mut json)?),
            b'{' => {
                let (place, parent) = (nodes.len(), open.last().map(|parent| parent.place));
                parent.inspect(|&parent| nodes[parent].children.push(place));
                nodes.push(Node { parent, ..Node::default() });
                open.push(Open { place, ..Open::default() });
                json = &json[1..];
            }
            b'}' => {
                let closed = open.pop()?;
                closed.describe(&mut nodes[closed.place]);
                if open.is_empty() {
                    return Some(nodes);
                }
                json = &json[1..];
            }
            b'"' => {
                let (key, node) = (value::<Text>(&mut json)?, open.last_mut()?);
                json = json.trim_ascii_start().strip_prefix(b":")?;
                match key.bytes() {
                    b"children" => {}
                    b"nodeName" => node.name = value(&mut json)?,
                    b"simpleString" => node.text = value(&mut json)?,
                    b"metadata" => {
                        node.metadata = value::<Option<_>>(&mut json)?.unwrap_or_default()
                    }
                    b"metrics" => {
                        let all: Vec<MetricInfo> = value(&mut json)?;
                        let known =
                            |it: &MetricInfo| Metric::named(it.name.bytes()).zip(it.id.id());
                        nodes[node.place].metrics = all.iter().filter_map(known).collect();
                    }
                    _ => drop(value::<IgnoredAny>(&mut json)?),
                }
            }
            _ => json = &json[1..],
        }
    }
}

/// Takes one value off the front of `json`.
pub(super) fn value<'a, T: Deserialize<'a>>(json: &mut &'a [u8]) -> Option<T> {
    let mut values = serde_json::Deserializer::from_slice(json).into_iter();
    let value = values.next()?.ok()?;
    *json = &json[values.byte_offset()..];
    Some(value)
}

impl Open<'_> {
    fn describe(&self, node: &mut Node) {
        let name = self.name.whole();
        node.role = operators::of_plan(&name);
        let text = || self.text.whole();
        match node.role {
            Role::Shuffle => node.partitioning = operators::partitioning(&text()),
            Role::Does(OperatorKind::ShuffleJoin) => node.streams = operators::streamed(&text()),
            Role::Does(OperatorKind::Write) => node.table = tables::written(&name, &text()),
            Role::Does(OperatorKind::Scan | OperatorKind::DatabaseScan) => {
                node.table = Some(tables::scanned(&name, &text(), &self.metadata));
            }
            _ => {}
        }
    }
}
