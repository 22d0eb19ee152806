//! Hashes that tell whether what a cache was made from has changed.

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn hash_of_numbers<const N: usize>(numbers: [impl Into<f64>; N]) -> u64 {
    // Adding zero makes one of the two zeros.
    hash_of(numbers.map(|number| (number.into() + 0.0).to_bits()))
}
