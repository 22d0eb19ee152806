//! The small values that lights, fog and scenes are made of, and the checks on them.

use glam::{DQuat, DVec3, EulerRot, Vec3};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt::Display;
use std::ops::RangeInclusive;

/// How far from the origin anything may be, in metres.
pub const MAX_DISTANCE: f64 = 1e9;
pub(crate) const LENGTHS: RangeInclusive<f64> = 1e-4..=1e7;
pub(crate) const AMOUNTS: RangeInclusive<f64> = 0.0..=1e9;
pub(crate) const SHARES: RangeInclusive<f64> = 0.0..=1.0;
pub(crate) const PLACES: RangeInclusive<f64> = -MAX_DISTANCE..=MAX_DISTANCE;

pub(crate) type Checked = Result<(), Fault>;

/// A value that is well formed but makes no sense.
#[derive(Debug)]
pub(crate) struct Fault {
    /// The keys and array indices that lead to it.
    pub keys: Vec<String>,
    pub message: String,
}

impl Fault {
    pub fn new(key: &str, message: impl Into<String>) -> Self {
        Self { keys: vec![key.to_owned()], message: message.into() }
    }

    /// Returns this fault as seen from the table or array that holds it under `key`.
    pub fn under(mut self, key: impl ToString) -> Self {
        self.keys.insert(0, key.to_string());
        self
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "`{}` {}", self.keys.join("."), self.message)
    }
}

/// Linear red, green and blue. A file may give one number for all three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rgb(pub [f32; 3]);

impl Rgb {
    /// No light.
    pub const BLACK: Self = Self([0.0; 3]);
    /// One in every channel.
    pub const WHITE: Self = Self([1.0; 3]);

    /// As a vector.
    pub fn vec(self) -> Vec3 {
        self.0.into()
    }
}

impl<'de> Deserialize<'de> for Rgb {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RgbVisitor)
    }
}

struct RgbVisitor;

impl<'de> Visitor<'de> for RgbVisitor {
    type Value = Rgb;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("[red, green, blue] in linear light, or one number for all three")
    }

    fn visit_f64<E>(self, grey: f64) -> Result<Rgb, E> {
        Ok(Rgb([grey as f32; 3]))
    }

    fn visit_i64<E>(self, grey: i64) -> Result<Rgb, E> {
        Ok(Rgb([grey as f32; 3]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Rgb, A::Error> {
        let numbers = std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<Vec<f32>, _>>()?;
        numbers.as_slice().try_into().map(Rgb).map_err(|_| A::Error::invalid_length(numbers.len(), &self))
    }
}

/// How something moves as time passes. The parts add up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Motion {
    /// Metres a second, for ever.
    pub velocity: DVec3,
    /// Back and forth: the offset a quarter of the way through a period.
    pub swing: DVec3,
    /// Seconds for one whole swing.
    pub period: f64,
    /// Degrees a second about its own upright axis.
    pub spin: f64,
}

impl Default for Motion {
    fn default() -> Self {
        Self { velocity: DVec3::ZERO, swing: DVec3::ZERO, period: 10.0, spin: 0.0 }
    }
}

impl Motion {
    /// How far it has moved after `time` seconds.
    pub fn offset(&self, time: f64) -> DVec3 {
        self.velocity * time + self.swing * (std::f64::consts::TAU * time / self.period).sin()
    }

    /// How far it has turned.
    pub fn turn(&self, time: f64) -> DQuat {
        DQuat::from_rotation_y((self.spin * time).to_radians())
    }

    pub(crate) fn check(&self) -> Checked {
        within("velocity", self.velocity, PLACES)?;
        within("swing", self.swing, PLACES)?;
        within("period", self.period, LENGTHS)?;
        within("spin", self.spin, PLACES)
    }
}

/// The turn that a `rotation` key stands for: degrees about Z, then about X, then about Y.
pub fn rotation(degrees: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians())
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Anything made of numbers that must each be in range.
pub(crate) trait Numbers {
    fn first_outside(self, range: &RangeInclusive<f64>) -> Option<String>;
}

impl Numbers for f64 {
    fn first_outside(self, range: &RangeInclusive<f64>) -> Option<String> {
        (!range.contains(&self)).then(|| self.to_string())
    }
}

impl Numbers for f32 {
    fn first_outside(self, range: &RangeInclusive<f64>) -> Option<String> {
        // Compared as f32, in which a limit such as 0.99 is rounded just as the value was.
        (!(*range.start() as f32..=*range.end() as f32).contains(&self)).then(|| self.to_string())
    }
}

impl Numbers for DVec3 {
    fn first_outside(self, range: &RangeInclusive<f64>) -> Option<String> {
        self.to_array().into_iter().find_map(|number| number.first_outside(range))
    }
}

impl Numbers for Rgb {
    fn first_outside(self, range: &RangeInclusive<f64>) -> Option<String> {
        self.0.into_iter().find_map(|number| number.first_outside(range))
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn first_outside(self, range: &RangeInclusive<f64>) -> Option<String> {
        self?.first_outside(range)
    }
}

pub(crate) fn within(key: &str, value: impl Numbers, range: RangeInclusive<f64>) -> Checked {
    let fault = |number| Fault::new(key, format!("is {number}, but must be from {} to {}", range.start(), range.end()));
    value.first_outside(&range).map(fault).map_or(Ok(()), Err)
}

pub(crate) fn require(holds: bool, key: &str, message: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(Fault::new(key, message.to_string())) }
}

pub(crate) fn direction(key: &str, vector: DVec3) -> Checked {
    within(key, vector, PLACES)?;
    require(vector.try_normalize().is_some(), key, "is zero, but must point somewhere")
}

/// Checks that each key is given exactly if `shape` takes it.
pub(crate) fn keys_of_shape(shape: &str, keys: &[(&str, bool, bool)]) -> Checked {
    keys.iter().try_for_each(|&(key, given, wanted)| {
        require(given || !wanted, key, format_args!("is missing: {shape} needs it"))?;
        require(wanted || !given, key, format_args!("means nothing for {shape}: remove it"))
    })
}

/// Checks each item of an array that may hold at most `most`.
pub(crate) fn each<T>(key: &str, items: &[T], most: usize, check: impl Fn(&T) -> Checked) -> Checked {
    require(items.len() <= most, key, format_args!("has {} entries, but the limit is {most}", items.len()))?;
    items.iter().enumerate().try_for_each(|(index, item)| check(item).map_err(|fault| fault.under(index).under(key)))
}
