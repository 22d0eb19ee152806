//! Levels of detail: how many cells each group of volumes gets.
//!
//! That follows its size in the picture, wherever the camera looks, within a budget for all. A finer block fades in
//! over the coarser one, so nothing pops.

/// The sides of the levels are the finest side over these.
const DIVISORS: [u32; 4] = [5, 3, 2, 1];
const LEAST_SIDE: u32 = 4;
/// The groups share as many cells as this many of the finest blocks have. Each of the first few adds enough for the
/// next level, and each of the rest for the coarsest.
const BUDGET: f64 = 3.0;
const FEW_GROUPS: usize = 64;
/// A level begins to fade in when more cells are wanted than the last has, and is in when so many times that are.
const FADED_IN: f64 = 1.25;

pub(super) struct Levels([u32; 4]);

impl Levels {
    pub fn up_to(side: u32) -> Self {
        Self(DIVISORS.map(|divisor| (side / divisor).max(LEAST_SIDE)))
    }

    /// The sum of their sides.
    pub fn depth(&self) -> u32 {
        self.0.iter().sum()
    }

    fn finest_for(&self, wanted: f64) -> usize {
        self.0[..3].iter().filter(|side| f64::from(**side) < wanted).count()
    }

    /// Counts a level's cells together with those of the level before, which it may be fading in over.
    fn cells_of(&self, level: usize) -> f64 {
        self.0[level.saturating_sub(1)..=level].iter().map(|side| f64::from(side.pow(3))).sum()
    }

    /// The most cells that so many groups can be given.
    pub fn most_cells(&self, groups: usize) -> f64 {
        let resources = BUDGET * f64::from(self.0[3].pow(3));
        let added = groups.min(FEW_GROUPS) as f64 * self.cells_of(2)
            + groups.saturating_sub(FEW_GROUPS) as f64 * self.cells_of(0);
        (resources + added).min(groups as f64 * self.cells_of(3))
    }

    /// Each group's blocks, as a side and a strength. `wanted` has the sides that its size in the picture asks for, and
    /// that its thickness could use.
    pub fn choose(&self, wanted: &[[f64; 2]]) -> Vec<Vec<(u32, f32)>> {
        let scaled = |scale: f64| wanted.iter().map(move |[by_view, most]| (scale * by_view).min(*most));
        let fits = |scale| {
            scaled(scale).map(|side| self.cells_of(self.finest_for(side))).sum::<f64>() <= self.most_cells(wanted.len())
        };
        // The greatest scale that fits changes smoothly with the view. Bisection finds its logarithm.
        let mut octaves = [if fits(1.0) { 0.0 } else { -40.0 }, 0.0_f64];
        while octaves[1] - octaves[0] > 1e-3 {
            let middle = octaves[0].midpoint(octaves[1]);
            octaves[usize::from(!fits(middle.exp2()))] = middle;
        }
        scaled(octaves[0].exp2()).map(|side| self.blocks_for(side)).collect()
    }

    fn blocks_for(&self, wanted: f64) -> Vec<(u32, f32)> {
        let level = self.finest_for(wanted);
        let (coarse, fine) = (self.0[level.saturating_sub(1)], self.0[level]);
        let strength = (wanted / f64::from(coarse) - 1.0) / (FADED_IN - 1.0);
        if coarse == fine || strength >= 1.0 { vec![(fine, 1.0)] } else { vec![(coarse, 1.0), (fine, strength as f32)] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detail_changes_smoothly_and_stays_within_the_budget_as_the_eye_passes_many_groups() {
        let levels = Levels::up_to(32);
        let sides_from = |eye: f64| {
            let wanted = (0..300).map(|group| [900.0 / (f64::from(group) - eye).hypot(2.0), 50.0]);
            let chosen = levels.choose(&Vec::from_iter(wanted));
            assert!(
                chosen.iter().flatten().map(|(side, _)| f64::from(side.pow(3))).sum::<f64>() <= levels.most_cells(300)
            );
            let blend = |blocks: &Vec<(u32, f32)>| {
                blocks.iter().fold(0.0, |sum, &(side, strength)| sum + (side as f32 - sum) * strength)
            };
            Vec::from_iter(chosen.iter().map(blend))
        };
        let steps = Vec::from_iter((0..400).map(|step| sides_from(100.0 + f64::from(step) * 0.005)));
        assert!(steps[0][100] > 24.0 && steps[0][299] == 6.0, "{:?}", steps[0]);
        for pair in steps.windows(2) {
            assert!(pair[0].iter().zip(&pair[1]).all(|(before, after)| (before - after).abs() < 0.5));
        }
    }
}
