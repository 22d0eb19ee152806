//! The benchmark's figures, as a table or as JSON.

use glam::UVec2;
use serde_json::{Value, json};
use tilemist::gpu::{PassTime, Work};
use tilemist::host::{Adapter, Queue};

pub struct Measurement {
    name: &'static str,
    memory: u64,
    creations: u64,
    totals: Rounds,
    /// The scopes directly within those that were timed.
    passes: Vec<(&'static str, Rounds)>,
}

/// The milliseconds and the work of each round.
#[derive(Default)]
struct Rounds(Vec<(f64, Work)>);

impl Rounds {
    /// A pass that had nothing to do in a round took no time.
    fn pad_to(&mut self, count: usize) {
        self.0.resize(count, Default::default());
    }

    fn add(&mut self, round: usize, time: &PassTime) {
        self.pad_to(round + 1);
        self.0[round].0 += time.milliseconds;
        self.0[round].1 += time.work;
    }

    /// The round that this share of them are faster than.
    fn quantile(&self, share: f64) -> (f64, Work) {
        let mut sorted = self.0.clone();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        sorted[((sorted.len() - 1) as f64 * share).round() as usize]
    }

    /// The median time, with the work of that round.
    fn json(&self, name: &str) -> Value {
        let (milliseconds, work) = self.quantile(0.5);
        json!({ "name": name, "median_ms": milliseconds, "work": work })
    }
}

impl Measurement {
    pub fn new(name: &'static str, memory: u64) -> Self {
        Self { name, memory, creations: 0, totals: Rounds::default(), passes: Vec::new() }
    }

    pub fn add(&mut self, times: &[PassTime], scopes: &[&str], creations: u64) {
        let (round, mut within) = (self.totals.0.len(), None);
        for time in times {
            within.take_if(|depth| *depth >= time.depth);
            if within.is_none() && scopes.contains(&time.name) {
                within = Some(time.depth);
                self.totals.add(round, time);
            } else if within.is_some_and(|depth| depth + 1 == time.depth) {
                let index = self.passes.iter().position(|(name, _)| *name == time.name).unwrap_or_else(|| {
                    self.passes.push((time.name, Rounds::default()));
                    self.passes.len() - 1
                });
                self.passes[index].1.add(round, time);
            }
        }
        self.passes.iter_mut().for_each(|(_, rounds)| rounds.pad_to(round + 1));
        self.totals.pad_to(round + 1);
        self.creations += creations;
    }

    fn median(&self) -> f64 {
        self.totals.quantile(0.5).0
    }

    /// The range of the middle half of the rounds.
    fn spread(&self) -> f64 {
        self.totals.quantile(0.75).0 - self.totals.quantile(0.25).0
    }

    fn ratio(&self, group: &[Self]) -> f64 {
        self.median() / group[0].median().max(f64::MIN_POSITIVE)
    }

    fn mebibytes(&self) -> f64 {
        self.memory as f64 / f64::from(1 << 20)
    }
}

pub fn table(adapter: &Adapter, size: UVec2, groups: &[Vec<Measurement>]) -> String {
    let mut lines = vec![
        format!("{}, {}, {}x{}\n", adapter.name, adapter.driver, size.x, size.y),
        format!("{:24}{:>11}{:>10}{:>8}{:>9}{:>13}", "case", "median ms", "spread", "ratio", "MiB", "allocations"),
    ];
    for (case, group) in groups.iter().flat_map(|group| group.iter().map(move |case| (case, group))) {
        let figures = format!(
            "{:11.3}{:10.3}{:8.2}{:9.1}{:13}",
            case.median(),
            case.spread(),
            case.ratio(group),
            case.mebibytes(),
            case.creations
        );
        lines.push(format!("{:24}{figures}", case.name));
        lines.extend(case.passes.iter().map(|(name, times)| format!("  {name:22}{:11.3}", times.quantile(0.5).0)));
    }
    lines.join("\n")
}

pub fn json(adapter: &Adapter, size: UVec2, groups: &[Vec<Measurement>]) -> Value {
    let describe = |case: &Measurement, group: &[Measurement]| {
        let passes = Vec::from_iter(case.passes.iter().map(|(name, rounds)| rounds.json(name)));
        json!({
            "name": case.name,
            "median_ms": case.median(),
            "spread_ms": case.spread(),
            "ratio": case.ratio(group),
            "memory_mib": case.mebibytes(),
            "allocations": case.creations,
            "rounds": case.totals.0.len(),
            "work": case.totals.quantile(0.5).1,
            "passes": passes,
        })
    };
    let cases: Vec<_> = groups.iter().flat_map(|group| group.iter().map(|case| describe(case, group))).collect();
    json!({ "device": adapter.name, "driver": adapter.driver, "size": size.to_array(), "cases": cases })
}

/// `figures`, with all else that would help to explain them.
pub fn to_send(mut figures: Value, queue: &Queue, pictures: Vec<Value>) -> Value {
    // ash can name its limits only as text.
    let limits = format!("{:?}", queue.gpu().limits()).replace("PhysicalDeviceLimits ", "");
    figures["limits"] = limits.trim_matches(['{', '}', ' ']).into();
    figures["tilemist"] = env!("CARGO_PKG_VERSION").into();
    figures["system"] = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH).into();
    figures["kind"] = format!("{:?}", queue.adapter().kind).into();
    figures["pictures"] = pictures.into();
    figures
}
