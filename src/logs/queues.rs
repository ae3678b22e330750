//! A scheduler's configuration, as a pool's groups and its policy. Each format has a reader that
//! makes the same tree of queues, and `division` turns that into workers.

mod capacity;
mod division;
mod fair;
#[cfg(test)]
mod tests;
mod xml;
mod yunikorn;

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    error::{Error, quoted, require},
    scenario::{
        Document, Group, Policy, PoolScheduler, Scenario, Share, Unsimulated,
        limits::{self, Limit},
    },
    units::Time,
};

pub(crate) const TEXT: Limit = Limit::new(8 << 20, "8 MiB in a scheduler's configuration");
const DEPTH: Limit = Limit::new(20, "queues 20 deep");

#[derive(Clone, Debug, Default)]
struct Queue {
    name: String,
    claim: Claim,
    /// What it has whatever its weight.
    least: Amount,
    most: Amount,
    /// Nothing is reclaimed from it.
    is_exempt: bool,
    children: Vec<Queue>,
}

/// What decides a queue's share.
#[derive(Clone, Copy, Debug, Default)]
enum Claim {
    #[default]
    Nothing,
    OfParent(f64),
    Weight(f64),
    Fixed(Amount),
}

/// Whichever of these comes to the fewest workers. Empty for no bound.
#[derive(Clone, Copy, Debug, Default)]
struct Amount {
    cores: Option<f64>,
    bytes: Option<f64>,
    of_pool: Option<f64>,
    of_parent: Option<f64>,
}

struct Configuration {
    scheduler: PoolScheduler,
    root: Queue,
    policy: Policy,
    grace: Option<Time>,
    patience: Time,
    unsimulated: BTreeSet<Unsimulated>,
}

/// Hadoop's, from any number of files.
type Properties = BTreeMap<String, String>;

/// Whether a file that lies among logs is a scheduler's, by its name and its start.
#[cfg(any(test, feature = "page-logs"))]
pub(crate) fn looks_like_queues(name: &str, start: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some();
    let is_named = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    let is_xml = is_named(&[".xml"]) && !is_named(&["_conf.xml"]);
    is_named(&["-scheduler.xml", "yarn-site.xml", "queues.yaml"])
        || is_xml && (has("<allocations") || has("yarn.scheduler.capacity.root"))
        || is_named(&[".yaml", ".yml"]) && has("partitions:")
}

/// The pool with the groups and the policy of these files: a scheduler's own, and perhaps
/// `yarn-site.xml` beside it. The pool need not be valid before.
pub(crate) fn with_queues(mut pool: Scenario, files: &[&[u8]]) -> Result<Scenario, Error> {
    require(pool.is_pool(), "", "queues are for a pool, and this is one job")?;
    let mut configuration = read(files)?;
    let known: BTreeMap<_, _> = pool.groups().iter().map(|it| (&it.name, &it.queue)).collect();
    let submitted = pool.jobs.iter().map(|job| {
        let name = job.group.as_ref()?;
        Some(known.get(name).copied().and_then(Option::as_ref).unwrap_or(name).to_string())
    });
    let submitted: Vec<_> = submitted.collect();
    let mut homes = BTreeMap::new();
    for queue in BTreeSet::from_iter(submitted.iter().flatten()) {
        homes.insert(queue, configuration.place(queue)?);
    }
    let mut groups = division::groups(&pool, &mut configuration)?;
    name_by_leaves(&mut groups);
    for (job, queue) in pool.jobs.iter_mut().zip(&submitted) {
        let path = queue.as_ref().map(|queue| homes[queue].as_str());
        job.group = groups.iter().find(|it| it.queue.as_deref() == path).map(|it| it.name.clone());
    }
    let Configuration { scheduler, policy, grace, patience, unsimulated, root } = configuration;
    pool.share = Some(Share { policy: Some(policy), grace, patience, groups });
    let imported = pool.imported.get_or_insert_default();
    imported.is_relative = root.is_relative();
    (imported.scheduler, imported.unsimulated) = (Some(scheduler), Vec::from_iter(unsimulated));
    pool.validate().map(|()| pool)
}

/// Each by the last step of its `queue`, or by all of it where two would share a name.
pub(crate) fn name_by_leaves(groups: &mut [Group]) {
    let path = |group: &Group| below_root(group.queue.as_deref().unwrap_or_default()).to_owned();
    let paths: Vec<_> = groups.iter().map(path).collect();
    let leaves: Vec<_> = paths.iter().map(|it| it.rsplit('.').next().unwrap_or(it)).collect();
    for ((group, path), leaf) in groups.iter_mut().zip(&paths).zip(&leaves) {
        let is_alone =
            !leaf.trim().is_empty() && leaves.iter().filter(|it| *it == leaf).count() == 1;
        group.name = if is_alone { *leaf } else { path }.into();
    }
}

pub(crate) fn below_root(path: &str) -> &str {
    path.strip_prefix("root.").unwrap_or(path)
}

fn read(files: &[&[u8]]) -> Result<Configuration, Error> {
    let (mut properties, mut allocations, mut yaml) = (Properties::new(), None, None);
    for bytes in files {
        TEXT.check(bytes.len() as u64, "queues")?;
        let text = Document::decode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes));
        let text = text.trim_start_matches('\u{feff}');
        let is_second = match text.trim_start().starts_with('<') {
            true => match xml::parse(text.trim_start())? {
                root if root.name == "allocations" => allocations.replace(root).is_some(),
                root => xml::properties(&root, &mut properties).map(|()| false)?,
            },
            false => yaml.replace(yunikorn::read(text)?).is_some(),
        };
        require(!is_second, "", TWO_SCHEDULERS)?;
    }
    match (yaml, allocations, capacity::has_queues(&properties)) {
        (Some(yunikorn), None, false) => Ok(yunikorn),
        (None, Some(allocations), false) => fair::read(&allocations, &properties),
        (None, None, true) => capacity::read(&properties),
        (None, None, false) => Err(no_queues()),
        _ => Err(Error::new(TWO_SCHEDULERS)),
    }
}

const TWO_SCHEDULERS: &str = "two files define queues; give only the one that is in force";

fn no_queues() -> Error {
    Error::new(
        "no queues are defined here; give YARN's capacity-scheduler.xml or fair-scheduler.xml, or \
         YuniKorn's queues.yaml",
    )
}

fn bad_value(setting: &str, value: &str, expected: &str) -> Error {
    Error::new(format!(
        "{} is {}; expected {expected}",
        crate::wording::printable(setting),
        quoted(value)
    ))
}

/// One that is finite and not negative.
fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number| (0.0..1e30).contains(number))
}

/// A number with one of Kubernetes's suffixes, which YARN takes too. `bare` multiplies one without.
fn quantity(text: &str, bare: f64) -> Option<f64> {
    let digits = text.trim().trim_end_matches(char::is_alphabetic);
    let suffix = &text.trim()[digits.len()..];
    let (letter, base) = suffix.strip_suffix('i').map_or((suffix, 1000_f64), |it| (it, 1024.0));
    let power =
        ["k", "M", "G", "T", "P", "E"].iter().position(|it| it.eq_ignore_ascii_case(letter));
    let unit = match suffix {
        "" => bare,
        "m" => 0.001,
        _ => base.powi(power? as i32 + 1),
    };
    Some(number(digits)? * unit)
}

fn flag(setting: &str, value: Option<&str>) -> Result<Option<bool>, Error> {
    let read = |text: &str| {
        text.to_ascii_lowercase().parse().map_err(|_| bad_value(setting, text, "true or false"))
    };
    value.map(read).transpose()
}

/// Both of YARN's schedulers wait this long after a warning, unless the setting says otherwise.
fn yarns_grace(properties: &Properties, setting: &str) -> Result<Time, Error> {
    let text = properties.get(setting).map_or("15000", String::as_str);
    let millis = number(text).ok_or_else(|| bad_value(setting, text, "milliseconds"))?;
    Ok(Time::from_seconds(millis / 1000.0).min(Time::YEAR))
}

impl Queue {
    fn is_relative(&self) -> bool {
        let has_amount = [self.least, self.most].iter().any(|it| it.cores.or(it.bytes).is_some());
        !has_amount
            && !matches!(self.claim, Claim::Fixed(_))
            && self.children.iter().all(Self::is_relative)
    }

    fn leaves(&self, path: &str, found: &mut Vec<String>) {
        if self.children.is_empty() {
            found.push(path.into());
        }
        self.children.iter().for_each(|it| it.leaves(&format!("{path}.{}", it.name), found));
    }
}

impl Configuration {
    /// The path of the leaf that takes jobs which were submitted to this queue. One is added for a
    /// queue that is not configured.
    fn place(&mut self, submitted: &str) -> Result<String, Error> {
        let mut leaves = Vec::new();
        self.root
            .children
            .iter()
            .for_each(|it| it.leaves(&format!("root.{}", it.name), &mut leaves));
        limits::GROUPS.check(leaves.len() as u64, "queues")?;
        let name = below_root(submitted);
        let [path, ending] = ["root.", "."].map(|start| format!("{start}{name}"));
        let found =
            |is_it: &dyn Fn(&str) -> bool| Vec::from_iter(leaves.iter().filter(|it| is_it(it)));
        let guesses = [
            found(&|leaf| leaf == path),
            found(&|leaf| leaf.eq_ignore_ascii_case(&path)),
            found(&|leaf| leaf.ends_with(&ending)),
            // A parent whose children are made as jobs come stands for them all.
            found(&|leaf| path.strip_prefix(leaf).is_some_and(|rest| rest.starts_with('.'))),
        ];
        match guesses.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
            Some([leaf]) => return Ok(leaf.to_string()),
            Some([one, other, ..]) => {
                let [name, one, other] = [name, one, other].map(quoted);
                return Err(Error::new(format!(
                    "the queue {name} could be {one} or {other}; set its job's group to one of those"
                )));
            }
            _ => {}
        }
        let is_fair = self.scheduler == PoolScheduler::Fair;
        let claim = if is_fair { Claim::Weight(1.0) } else { Claim::Nothing };
        let (mut parent, mut rest) = (&mut self.root, name);
        while let Some((step, below)) = rest.split_once('.')
            && let Some(place) = parent.children.iter().position(|it| it.name == step)
        {
            (parent, rest) = (&mut parent.children[place], below);
        }
        // No job runs in a parent, so one that was sent there gets a leaf beside the others.
        let taken = parent.children.iter().position(|it| it.name == rest);
        let (parent, leaf, path) = match taken {
            Some(place) => {
                (&mut parent.children[place], format!("{rest}-own"), format!("{path}.{rest}-own"))
            }
            None => (parent, rest.to_owned(), path),
        };
        parent.children.push(Queue { name: leaf, claim, ..Queue::default() });
        self.unsimulated.insert(Unsimulated::UnknownQueue);
        Ok(path)
    }
}
