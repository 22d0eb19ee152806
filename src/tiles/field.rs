//! A rectangle of numbers or vectors, with the few filters that baking and export need.

use super::Grid;
use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;
use std::ops::{Add, Index, IndexMut, Mul, Sub};

/// What a field can hold and filter.
pub(crate) trait Value:
    Copy + Default + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}
impl<T: Copy + Default + Send + Sync + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Value for T {}

#[derive(Clone)]
pub(crate) struct Field<T> {
    pub size: UVec2,
    pub values: Vec<T>,
}

impl<T> Field<T> {
    pub fn from_fn(size: UVec2, value: impl FnMut(UVec2) -> T) -> Self {
        let mut values = Vec::with_capacity(size.element_product() as usize);
        values.extend(Grid::cells(size).map(value));
        Self { size, values }
    }

    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Field<U> {
        Field { size: self.size, values: self.values.iter().map(change).collect() }
    }

    pub fn transposed(&self) -> Self
    where
        T: Copy,
    {
        Self::from_fn(UVec2::new(self.size.y, self.size.x), |at| self[UVec2::new(at.y, at.x)])
    }

    /// The nearest value to a place that may lie outside.
    #[inline]
    pub fn clamped(&self, at: IVec2) -> &T {
        &self[at.clamp(IVec2::ZERO, self.size.as_ivec2() - 1).as_uvec2()]
    }
}

impl<T: Value> Field<T> {
    /// Each value is the mean of exactly the area that it covers in a picture of size `from`.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    pub fn shrunk(from: UVec2, size: UVec2, value: impl Fn(UVec2) -> T + Sync) -> Self {
        if size == from {
            return Self::from_fn(size, value);
        }
        let overlaps = |index: u32, from: u32, to: u32| {
            let (low, high) = (index * from, (index + 1) * from);
            (low / to..high.div_ceil(to))
                .map(move |old| (old, (high.min((old + 1) * to) - low.max(old * to)) as f32 / from as f32))
        };
        let mean = |index: u32| {
            let rows = overlaps(index / size.x, from.y, size.y);
            rows.fold(T::default(), |sum, (y, down)| {
                overlaps(index % size.x, from.x, size.x)
                    .fold(sum, |sum, (x, across)| sum + value(UVec2::new(x, y)) * (across * down))
            })
        };
        Self { size, values: (0..size.element_product()).into_par_iter().with_min_len(4096).map(mean).collect() }
    }

    /// The next mip level.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    pub fn halved(&self) -> Self {
        Self::shrunk(self.size, (self.size / 2).max(UVec2::ONE), |at| self[at])
    }

    pub fn mean(&self) -> T {
        let row_mean =
            |row: &[T]| row.iter().fold(T::default(), |sum, value| sum + *value) * (row.len() as f32).recip();
        row_mean(&Vec::from_iter(self.values.chunks(self.size.x as usize).map(row_mean)))
    }

    /// Bilinear, at the centre of pixel `at` of a picture of size `over` that the field is stretched across.
    pub fn stretched(&self, at: UVec2, over: UVec2) -> T {
        let place = (at.as_vec2() + 0.5) * self.size.as_vec2() / over.as_vec2() - 0.5;
        let (low, Vec2 { x, y }) = (place.floor().as_ivec2(), place.fract_gl());
        let row =
            |down| *self.clamped(low + IVec2::new(0, down)) * (1.0 - x) + *self.clamped(low + IVec2::new(1, down)) * x;
        row(0) * (1.0 - y) + row(1) * y
    }

    /// Close to a Gaussian whose deviation is `radius`: three box filters each way. Beyond the edges the
    /// field wraps, or else is mirrored.
    pub fn blurred(&self, radius: u32, wraps: bool) -> Self {
        let across = |field: Self| (0..3).fold(field, |field, _| field.boxed_rows(radius as i32, wraps)).transposed();
        across(across(self.clone()))
    }

    fn boxed_rows(mut self, radius: i32, wraps: bool) -> Self {
        let (width, share) = (self.size.x as i32, ((2 * radius + 1) as f32).recip());
        let inside = |x: i32| {
            if wraps { x.rem_euclid(width) } else { x.rem_euclid(2 * width).min((-1 - x).rem_euclid(2 * width)) }
        };
        let sources: Vec<_> = (-radius..=width + radius).map(|x| inside(x) as usize).collect();
        self.values.par_chunks_mut(width as usize).with_min_len(128).for_each(|row| {
            let padded: Vec<_> = sources.iter().map(|x| row[*x]).collect();
            let mut sum = padded[..2 * radius as usize].iter().fold(T::default(), |sum, value| sum + *value);
            for (x, value) in row.iter_mut().enumerate() {
                sum = sum + padded[x + 2 * radius as usize];
                *value = sum * share;
                sum = sum - padded[x];
            }
        });
        self
    }

    /// The field less its blur: what changes faster than `radius`.
    pub fn sharp_part(&self, radius: u32) -> Self {
        let blurred = self.blurred(radius, false);
        Self::from_fn(self.size, |at| self[at] - blurred[at])
    }
}

impl<T> Index<UVec2> for Field<T> {
    type Output = T;

    fn index(&self, at: UVec2) -> &T {
        &self.values[(at.y * self.size.x + at.x) as usize]
    }
}

impl<T> IndexMut<UVec2> for Field<T> {
    fn index_mut(&mut self, at: UVec2) -> &mut T {
        &mut self.values[(at.y * self.size.x + at.x) as usize]
    }
}
