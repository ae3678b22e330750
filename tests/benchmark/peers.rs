//! The least that a simulator can do with the same job: no placement, no loss, no ledger. Each
//! returns the microseconds simulated.

use std::{cell::RefCell, cmp::Reverse, collections::BinaryHeap, rc::Rc};

use simcore::{Event, EventHandler, Simulation, SimulationContext};

pub fn bare_heap(rounds: &[Vec<u64>], threads: usize) -> u64 {
    let mut now = 0;
    for times in rounds {
        let mut free_at: BinaryHeap<_> = (0..threads).map(|_| Reverse(now)).collect();
        for time in times {
            if let Some(mut earliest) = free_at.peek_mut() {
                earliest.0 += time;
                now = now.max(earliest.0);
            }
        }
    }
    now
}

#[derive(Clone, serde::Serialize)]
struct Finished;

struct Dispatcher {
    context: SimulationContext,
    waiting: std::vec::IntoIter<u64>,
}

impl Dispatcher {
    fn start_one(&mut self) {
        if let Some(time) = self.waiting.next() {
            self.context.emit_self(Finished, time as f64);
        }
    }
}

impl EventHandler for Dispatcher {
    fn on(&mut self, _: Event) {
        self.start_one();
    }
}

pub fn simcore(rounds: &[Vec<u64>], threads: usize) -> u64 {
    let mut simulation = Simulation::new(0);
    let context = simulation.create_context("dispatcher");
    let dispatcher = Rc::new(RefCell::new(Dispatcher { context, waiting: Vec::new().into_iter() }));
    simulation.add_handler("dispatcher", dispatcher.clone());
    for times in rounds {
        dispatcher.borrow_mut().waiting = times.clone().into_iter();
        (0..threads).for_each(|_| dispatcher.borrow_mut().start_one());
        simulation.step_until_no_events();
    }
    simulation.time() as u64
}
