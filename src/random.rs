//! Seeded random numbers that are the same on every platform and in every release.

/// The SplitMix64 generator.
#[derive(Clone)]
pub struct Random(u64);

impl Random {
    /// One of many independent streams for a seed.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Self(Self::key_of(seed) ^ stream).bits())
    }

    /// All that a seed's streams have in common.
    pub(crate) fn key_of(seed: u64) -> u64 {
        Self(seed).bits()
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from 0 up to but not including `count`.
    pub fn below(&mut self, count: usize) -> usize {
        (((self.bits() >> 32) * count as u64) >> 32) as usize
    }

    /// A number from 0 up to but not including 1.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// A number between two others.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }
}
