use serde_json::{Value, json};

use super::*;
use crate::{fixture::scenario, sim};

/// 32 pieces of half an hour, so one wave on 32 threads.
fn billed(cluster: Value, changes: Value) -> (Scenario, Bill) {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 32, "time": "30m" }] });
    let scenario = scenario(cluster, job, changes);
    let bill = Bill::of(&scenario, &sim::simulate(&scenario).unwrap());
    (scenario, bill)
}

fn total(cluster: Value) -> f64 {
    (billed(cluster, json!([])).1.total.unwrap() * 1e6).round() / 1e6
}

#[test]
fn eight_workers_of_four_threads_cost_what_thirty_two_of_one_do() {
    // 16 core-hours and 64 GiB-hours, or two machines for half an hour.
    let by_size = (json!({ "core_hour": 0.05, "gib_hour": 0.01 }), 1.44);
    let by_machine = (json!({ "machine_hour": 3, "machine_cores": 16 }), 3.0);
    for (billing, expected) in [by_size, by_machine] {
        for (workers, threads, size) in [(8, 4, "16g"), (32, 1, "4g")] {
            let memory = json!({ "size": size, "margin": 0 });
            let cluster = json!({
                "workers": workers, "threads": threads, "memory": memory, "billing": billing,
            });
            assert_eq!(total(cluster), expected);
        }
    }
}

#[test]
fn a_price_is_still_that_of_one_worker_hour_whatever_its_size() {
    assert_eq!(total(json!({ "workers": 8, "threads": 4, "price": 2 })), 8.0);
    assert_eq!(total(json!({ "workers": 32, "price": 2 })), 32.0);
    assert_eq!(billed(json!({ "workers": 32 }), json!([])).1.total, None);
}

#[test]
fn a_machine_is_paid_for_whole_while_any_worker_is_on_it() {
    // Eleven machines, the last with two workers. One more fills it, and the next needs a twelfth.
    let cluster =
        json!({ "workers": 32, "workers_per_machine": 3, "billing": { "machine_hour": 1 } });
    let hours = |add| billed(cluster.clone(), json!([{ "at": "15m", "add": add }])).1.machine_hours;
    assert_eq!([hours(1), hours(2)], [5.5, 5.75]);
    // Only two workers of 11 GiB fit in 32 GiB, though four would by their cores.
    let billing = json!({ "machine_hour": 1, "machine_cores": 16, "machine_memory": "32g" });
    let memory = json!({ "size": "10g" });
    assert_eq!(
        total(json!({ "workers": 8, "threads": 4, "memory": memory, "billing": billing })),
        2.0
    );
}

#[test]
fn the_discount_spares_neither_the_coordinator_nor_what_is_kept_on_demand() {
    let billing =
        json!({ "core_hour": 1, "coordinator_hour": 3, "discount": 0.75, "currency": "EUR" });
    let cluster = json!({ "workers": 32, "provider": { "on_demand": 0.25 }, "billing": billing });
    let (scenario, bill) = billed(cluster, json!([]));
    // 4 core-hours at the full rate, 12 at a quarter of it, and half an hour of the coordinator.
    assert_eq!(
        bill.words(&scenario).unwrap(),
        "8.50 EUR for 16 core-hours, with 1.50 EUR for the coordinator, after a discount of 9.00 EUR"
    );
    assert_eq!(total(json!({ "workers": 32, "billing": billing })), 17.5);
}

#[test]
fn a_place_for_each_piece_is_paid_for_only_while_it_is_busy() {
    let cluster = json!({ "workers": 64, "place_launch": 0, "billing": { "core_hour": 1 } });
    assert_eq!(total(cluster), 16.0);
}
