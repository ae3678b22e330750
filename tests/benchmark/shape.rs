//! A chain of rounds of uneven pieces, on one-thread workers.

use piecework::bench::Prepared;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Shape {
    pub rounds: usize,
    pub pieces: usize,
    pub workers: usize,
    pub reclaims: usize,
}

impl Shape {
    pub const MILLION: Self = Self { rounds: 10, pieces: 100_000, workers: 1000, reclaims: 1 };

    pub fn in_all(self) -> usize {
        self.rounds * self.pieces
    }

    /// Microseconds, from half a second to two and a half.
    pub fn times(self) -> Vec<Vec<u64>> {
        let mut bits = 88_172_645_463_325_252_u64;
        let mut next = || {
            bits ^= bits << 13;
            bits ^= bits >> 7;
            bits ^= bits << 17;
            500_000 + bits % 2_000_000
        };
        (0..self.rounds).map(|_| (0..self.pieces).map(|_| next()).collect()).collect()
    }

    /// Each reclaim takes one worker. All but a lone one are made good at once, so that the fleet
    /// keeps its size.
    pub fn text(self) -> String {
        let round = |(index, times): (usize, Vec<u64>)| {
            let seconds: Vec<_> = times.iter().map(|&time| time as f64 / 1e6).collect();
            json!({ "name": format!("round {index}"), "times": seconds })
        };
        let length = 1.5 * (self.rounds * self.pieces.div_ceil(self.workers)) as f64;
        let changes = (1..=self.reclaims).flat_map(|nth| {
            let at = length * nth as f64 / (self.reclaims + 1) as f64;
            let grant = (self.reclaims > 1).then(|| json!({ "at": at, "add": 1 }));
            [Some(json!({ "at": at, "reclaim": 1 })), grant].into_iter().flatten()
        });
        let scenario = json!({
            "version": 1,
            "cluster": { "workers": self.workers },
            "job": { "rounds": self.times().into_iter().enumerate().map(round).collect::<Value>() },
            "changes": changes.collect::<Value>(),
        });
        scenario.to_string()
    }

    pub fn prepared(self) -> Prepared {
        Prepared::new(&self.text()).expect("the benchmark's scenario is valid")
    }
}
