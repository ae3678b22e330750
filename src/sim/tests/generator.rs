//! Small valid scenarios that mix every mechanism of an engine, from any source of bytes. It
//! depends on nothing else in the crate, so that a fuzz target can include it.

use serde_json::{Value, json};

/// Bytes that have run out read as zeros, which choose the plainest scenario.
pub fn scenario(bytes: impl Iterator<Item = u8>) -> Value {
    let mut choose = Choices(bytes);
    let (seed, cluster, job) = (choose.below(256), choose.cluster(), choose.job());
    let changes: Vec<_> = (0..choose.below(5)).map(|_| choose.change()).collect();
    let mut scenario =
        json!({ "version": 1, "seed": seed, "cluster": cluster, "job": job, "changes": changes });
    choose.make_unequal(&mut scenario);
    choose.make_contend(&mut scenario);
    choose.make_recorded(&mut scenario);
    choose.start_slowly(&mut scenario);
    drop_nulls(&mut scenario);
    scenario
}

/// The same for a job that never ends.
pub fn continuous(bytes: impl Iterator<Item = u8>) -> Value {
    let mut choose = Choices(bytes);
    let (seed, mut cluster, job) = (choose.below(256), choose.cluster(), choose.continuous_job());
    let shared = [
        "workers",
        "threads",
        "workers_per_machine",
        "startup",
        "ready_at",
        "detection",
        "protected",
        "autoscale",
        "pool",
        "provider",
    ];
    cluster.as_object_mut().into_iter().for_each(|all| all.retain(|it, _| shared.contains(&&**it)));
    cluster["autoscale"].as_object_mut().and_then(|autoscale| autoscale.remove("keep_holders"));
    let changes: Vec<_> = (0..choose.below(6)).map(|_| choose.change()).collect();
    let mut scenario =
        json!({ "version": 1, "seed": seed, "cluster": cluster, "job": job, "changes": changes });
    choose.make_unequal(&mut scenario);
    drop_nulls(&mut scenario);
    scenario
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

struct Choices<I>(I);

impl<I: Iterator<Item = u8>> Choices<I> {
    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.0.next().unwrap_or(0)) % limit
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn maybe<T: Copy>(&mut self, odds: usize, options: &[T]) -> Option<T> {
        self.one_in(odds).then(|| self.pick(options))
    }

    /// From few values, zero among them, so that things often happen at one instant.
    fn time(&mut self) -> u32 {
        self.pick(&[10, 5, 1, 0, 20, 2, 10, 45])
    }

    fn maybe_time(&mut self, odds: usize) -> Option<u32> {
        self.one_in(odds).then(|| self.time())
    }

    fn size(&mut self) -> &'static str {
        self.pick(&["100m", "1g", "0", "500m", "2g", "6g"])
    }

    fn maybe_size(&mut self, odds: usize) -> Option<&'static str> {
        self.one_in(odds).then(|| self.size())
    }

    /// Some of the first `count` names with this prefix.
    fn names(&mut self, prefix: &str, count: usize) -> Vec<String> {
        (0..count).filter(|_| self.one_in(2)).map(|number| format!("{prefix}{number}")).collect()
    }

    fn cluster(&mut self) -> Value {
        json!({
            "workers": 1 + self.below(6), "threads": 1 + self.below(3),
            "workers_per_machine": 1 + self.below(3), "startup": self.maybe_time(2),
            "ready_at": self.one_in(8).then(|| [self.time(), self.time()]),
            "cold_start": self.maybe_time(6), "cold_crowding": self.maybe_time(8),
            "cold_read": self.maybe_time(6), "detection": self.maybe_time(3),
            "move_rate": self.maybe(3, &["1g", "50m"]), "network_rate": self.maybe(4, &["1g"]),
            "protected": self.one_in(16), "place_launch": self.maybe_time(12),
            "autoscale": self.one_in(4).then(|| json!({
                "min": self.below(3), "initial": self.below(3), "backlog": 1 + self.time(),
                "idle": self.pick(&[60, 5, 1, 10]), "keep_holders": self.one_in(2),
            })),
            "pool": self.one_in(6).then(|| json!({ "delay": self.time(), "cap": self.maybe(2, &[4, 1, 8]) })),
            "provider": self.one_in(3).then(|| json!({
                "rate": self.pick(&[0, 10, 40]), "notice": self.time(), "replace": self.one_in(2),
            })),
            "memory": self.one_in(2).then(|| json!({
                "size": self.pick(&["8g", "4g", "16g"]), "reserved": self.maybe(3, &["300m"]),
                "tracked_share": self.maybe(3, &[0.6]), "held_share": self.maybe(2, &[1.0, 0.1, 0.0]),
                "guaranteed_share": self.maybe(2, &[0.0, 0.5]), "lend": self.one_in(2),
            })),
            "faults": self.one_in(4).then(|| json!({
                "bad_machines": Vec::from_iter(self.maybe(2, &[1, 0, 2])),
                "slow_machines": Vec::from_iter(self.maybe(2, &[0, 1])),
                "passing": self.pick(&[0.0, 0.05, 0.3]),
            })),
        })
    }

    fn make_unequal(&mut self, scenario: &mut Value) {
        let cluster = &mut scenario["cluster"];
        if self.one_in(4) {
            let memory = self.maybe(2, &["2g", "32g"]).filter(|_| !cluster["memory"].is_null());
            let other = json!({ "workers": 1, "threads": 1 + self.below(4), "memory": memory });
            cluster["kinds"] = json!([{ "workers": 1 + self.below(2) }, other]);
        }
        let threads = cluster["threads"].as_u64().unwrap_or(1) as usize;
        for round in scenario["job"]["rounds"].as_array_mut().into_iter().flatten() {
            round["threads"] = json!(self.one_in(5).then(|| 1 + self.below(threads)));
        }
    }

    fn make_contend(&mut self, scenario: &mut Value) {
        let speculation = json!({ "quantile": self.pick(&[0.9, 0.3, 0.0]), "multiplier": self.pick(&[3.0, 1.0, 0.2]) });
        scenario["job"]["speculation"] = json!(self.one_in(3).then_some(speculation));
        if self.one_in(3) {
            scenario["cluster"]["contention"] = json!({
                "storage_rate": self.maybe(2, &["300m"]), "disk_rate": self.maybe(2, &["100m"]),
                "network_rate": self.maybe(2, &["1g"]), "cores": self.maybe(2, &[1, 2]),
            });
            for round in scenario["job"]["rounds"].as_array_mut().into_iter().flatten() {
                let [storage, disk, network, cpu] = [(); 4].map(|()| self.pick(&[0.0, 1.0, 0.3]));
                round["demand"] =
                    json!({ "storage": storage, "disk": disk, "network": network, "cpu": cpu });
            }
        }
    }

    /// What a scenario from a log has.
    fn make_recorded(&mut self, scenario: &mut Value) {
        if !self.one_in(3) {
            return;
        }
        scenario["job"]["placed_among"] = json!(self.maybe(2, &[1, 2, 4]));
        if let Some(autoscale) = scenario["cluster"]["autoscale"].as_object_mut() {
            autoscale.insert("ratio".into(), json!(self.maybe(2, &[0.5, 0.1])));
        }
        for round in scenario["job"]["rounds"].as_array_mut().into_iter().flatten() {
            round["not_before"] = json!(self.maybe_time(4));
            round["together"] = json!(self.one_in(10).then_some(true));
            round["placed_on"] = json!(self.one_in(3).then(|| [self.below(6), self.below(6)]));
            let cause = self.pick(&["heap", "container-memory", "crash"]);
            let failure =
                json!({ "cause": cause, "after": self.time(), "needs": self.maybe_size(2) });
            round["failure"] =
                json!((self.one_in(12) && round["data"].is_null()).then_some(failure));
        }
        let changes = scenario["changes"].as_array_mut().into_iter().flatten();
        for change in changes.filter(|change| change["add"].is_null()) {
            change["by"] = json!(self.pick(&["failure", "node", "decommission"]));
            change["among"] = json!(self.maybe(2, &[2, 6]));
            change["replaced_after"] = json!(self.maybe_time(2));
        }
    }

    /// What MapReduce has.
    fn start_slowly(&mut self, scenario: &mut Value) {
        if !self.one_in(3) {
            return;
        }
        scenario["job"]["slow_start"] = json!(self.pick(&[0.05, 0.0, 0.5, 0.05, 1.0]));
        for round in scenario["job"]["rounds"].as_array_mut().into_iter().flatten() {
            round["fetching"] = json!(self.maybe(2, &[0.3, 1.0]));
            if self.one_in(2) {
                (round["uses"], round["together"]) = (json!([]), Value::Null);
                round["thread_share"] = json!(self.maybe(2, &[0.5, 0.0]));
            }
        }
    }

    fn job(&mut self) -> Value {
        let (mut rounds, mut pins) = (Vec::new(), Vec::new());
        for number in 0..=self.below(5) {
            let is_pinned = self.one_in(2);
            let repeat = self.maybe(5, &[2, 3]);
            let usable = pins.len() + usize::from(is_pinned && repeat.is_some());
            rounds.push(self.round(number, repeat, usable));
            if is_pinned {
                pins.push(self.pin(pins.len(), number));
            }
        }
        json!({
            "engine": self.maybe(10, &["disk-to-disk"]), "output": self.maybe(3, &["server", "durable"]),
            "recovery": self.maybe(6, &["restart"]), "attempts": self.maybe(3, &[1, 12, 12]),
            "locality_wait": self.maybe_time(2), "scale": self.maybe(8, &[2.0, 0.3]),
            "piece_cost": self.maybe_time(6), "rounds": rounds, "pins": pins,
            "piece_count": {
                "default": 1 + self.below(12), "split": "512m", "pack": self.maybe(3, &["4m"]),
                "hidden": self.maybe(12, &["2g"]),
                "revise": self.one_in(3).then(|| json!({ "target": "1g", "fill_threads": self.one_in(2) })),
            },
        })
    }

    fn continuous_job(&mut self) -> Value {
        let operators: Vec<_> = (0..=self.below(3)).map(|number| self.operator(number)).collect();
        let later = json!({ "at": 1 + self.below(256), "rate": 500 * self.below(3) });
        json!({
            "engine": "continuous", "until": self.pick(&[1000, 300]), "key_groups": 8 + self.below(120),
            "input_rate": [{ "at": 0, "rate": 700 }, later], "operators": operators,
            "recovery_interval": (!self.one_in(6)).then(|| 10 + 20 * self.below(4)),
            "recovery_wait": self.maybe(3, &[2, 45]),
            "recovery_cost": 3 * self.below(3), "restart": self.time(), "state_rate": self.maybe(2, &["64m"]),
            "reload": self.maybe(2, &["all"]), "tooling": !self.one_in(3), "outage": self.time(),
            "utilization": self.maybe(3, &[1.0, 0.3]),
            "scheduler": self.one_in(2).then(|| json!({
                "narrows": !self.one_in(3), "start_wait": self.time(), "rescale_wait": self.time(),
                "cooldown": self.time(), "at_boundary": self.one_in(2),
            })),
        })
    }

    fn operator(&mut self, number: usize) -> Value {
        let change =
            self.one_in(2).then(|| json!({ "at": self.below(256), "width": 1 + self.below(8) }));
        json!({
            "name": format!("operator{number}"), "rate": 300 + 8 * self.below(256),
            "width": self.one_in(2).then(|| 1 + self.below(8)), "width_changes": Vec::from_iter(change),
            "state": self.maybe_size(2), "output_ratio": self.maybe(4, &[0.5, 2.0, 0.0]),
        })
    }

    fn round(&mut self, number: usize, repeat: Option<u32>, usable_pins: usize) -> Value {
        let mut round = match self.below(4) {
            0 => {
                json!({ "pieces": 1 + self.below(12), "time": self.time(), "spread": self.maybe(3, &[0.5]) })
            }
            1 => {
                json!({ "pieces": 1 + self.below(12), "time": self.time(), "output_bytes": self.size() })
            }
            2 => json!({
                "times": (0..=self.below(8)).map(|_| self.time()).collect::<Vec<_>>(),
                "recut": self.maybe(4, &[1, 5, 11]), "bytes": self.maybe_size(3),
            }),
            _ => json!({ "data": self.data() }),
        };
        let rest = [
            ("name", json!(format!("round{number}"))),
            ("repeat", json!(repeat)),
            ("reads", json!(self.one_in(2).then(|| self.names("round", number)))),
            ("after", json!(self.one_in(5).then(|| self.names("round", number)))),
            ("uses", json!(self.names("pin", usable_pins))),
            ("delay", json!(self.maybe_time(5))),
            ("cold_start", json!(self.maybe_time(10))),
            ("per_thread", json!(self.maybe(10, &[1.0, 0.5]))),
            ("memory", json!(self.one_in(3).then(|| self.piece_memory()))),
        ];
        rest.into_iter().for_each(|(field, value)| round[field] = value);
        round
    }

    fn data(&mut self) -> Value {
        if self.one_in(3) {
            let files =
                json!({ "count": 1 + self.below(4), "size": self.pick(&["100m", "1g", "0"]) });
            return json!({ "files": files, "rate": "100m" });
        }
        json!({
            "bytes": self.maybe_size(2), "rate": "200m", "skew": self.maybe(3, &[0.5, 1.0]),
            "output_ratio": 0.3, "allows": self.pick(&["merge", "split", "nothing"]),
        })
    }

    fn piece_memory(&mut self) -> Value {
        json!({
            "working_set": self.maybe_size(2), "per_byte": self.maybe(3, &[1, 3]),
            "spills": !self.one_in(5), "indivisible": self.maybe_size(4), "untracked": self.maybe_size(3),
        })
    }

    fn pin(&mut self, number: usize, producer: usize) -> Value {
        let is_released_early = self.one_in(8);
        json!({
            "name": format!("pin{number}"), "producer": format!("round{producer}"),
            "size": if self.one_in(5) { json!([self.size(), self.size(), self.size()]) } else { json!(self.size()) },
            "rebuild": self.maybe_time(2),
            "reads": self.one_in(5).then(|| self.names("round", producer)),
            "uses": self.one_in(5).then(|| self.names("pin", number)),
            "release": self.maybe(3, &["last-reader"]).filter(|_| !is_released_early),
            "release_after": is_released_early.then(|| format!("round{producer}")),
            "when_full": self.pick(&["drop", "disk", "fallback", "drop", "disk", "fail"]),
            "keep": !self.one_in(10), "objects": self.one_in(4), "untracked_copy": self.maybe(6, &[1, 3]),
        })
    }

    fn change(&mut self) -> Value {
        let (at, count) = (5 * self.below(16) + self.pick(&[0, 0, 2]), 1 + self.below(2));
        if self.one_in(3) {
            return json!({ "at": at, "add": count });
        }
        json!({
            "at": at, "reclaim": count, "by": self.maybe(5, &["provider"]), "grace": self.maybe_time(2),
            "policy": self.pick(&["immediate", "warn", "boundary", "never"]),
            "which": self.one_in(3).then(|| self.below(5)).map(|first| Vec::from_iter(first..first + count)),
        })
    }
}
