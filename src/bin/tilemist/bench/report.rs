//! The benchmark's figures, as a table or as JSON.

use glam::UVec2;
use serde_json::{Value, json};
use tilemist::gpu::PassTime;
use tilemist::host::{Adapter, Queue};

pub struct Measurement {
    name: &'static str,
    memory: u64,
    creations: u64,
    totals: Vec<f64>,
    /// The scopes directly within those that were timed.
    passes: Vec<(&'static str, Vec<f64>)>,
}

impl Measurement {
    pub fn new(name: &'static str, memory: u64) -> Self {
        Self { name, memory, creations: 0, totals: Vec::new(), passes: Vec::new() }
    }

    pub fn add(&mut self, times: &[PassTime], scopes: &[&str], creations: u64) {
        let (mut total, mut within) = (0.0, None);
        for time in times {
            within.take_if(|depth| *depth >= time.depth);
            if within.is_none() && scopes.contains(&time.name) {
                (total, within) = (total + time.milliseconds, Some(time.depth));
            } else if within.is_some_and(|depth| depth + 1 == time.depth) {
                if self.passes.iter().all(|(name, _)| *name != time.name) {
                    self.passes.push((time.name, Vec::new()));
                }
                for (_, times) in self.passes.iter_mut().filter(|(name, _)| *name == time.name) {
                    times.resize(self.totals.len() + 1, 0.0);
                    times[self.totals.len()] += time.milliseconds;
                }
            }
        }
        // A pass that had nothing to do took no time.
        self.passes.iter_mut().for_each(|(_, times)| times.resize(self.totals.len() + 1, 0.0));
        self.totals.push(total);
        self.creations += creations;
    }

    fn median(&self) -> f64 {
        quantile(&self.totals, 0.5)
    }

    /// The range of the middle half of the rounds.
    fn spread(&self) -> f64 {
        quantile(&self.totals, 0.75) - quantile(&self.totals, 0.25)
    }

    fn ratio(&self, group: &[Self]) -> f64 {
        self.median() / group[0].median().max(f64::MIN_POSITIVE)
    }

    fn mebibytes(&self) -> f64 {
        self.memory as f64 / f64::from(1 << 20)
    }
}

fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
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
        lines.extend(case.passes.iter().map(|(name, times)| format!("  {name:22}{:11.3}", quantile(times, 0.5))));
    }
    lines.join("\n")
}

pub fn json(adapter: &Adapter, size: UVec2, groups: &[Vec<Measurement>]) -> Value {
    let describe = |case: &Measurement, group: &[Measurement]| {
        let passes: Vec<_> = case
            .passes
            .iter()
            .map(|(name, times)| json!({ "name": name, "median_ms": quantile(times, 0.5) }))
            .collect();
        json!({
            "name": case.name,
            "median_ms": case.median(),
            "spread_ms": case.spread(),
            "ratio": case.ratio(group),
            "memory_mib": case.mebibytes(),
            "allocations": case.creations,
            "rounds": case.totals.len(),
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
