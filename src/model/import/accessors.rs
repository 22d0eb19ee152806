//! Accessors as plain numbers, however they are stored: interleaved, quantized or sparse.

use super::MAX_VERTICES;
use super::document::{Document, Result, follow};
use gltf::json::Index;
use gltf::json::accessor::{Accessor, ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::{Checked::Valid, USize64};

/// The most elements in an accessor that has no data, unless the file itself has more bytes.
const MAX_ZEROS: usize = 1 << 22;

/// The elements of an accessor, end to end.
pub(super) struct Elements<T> {
    pub width: usize,
    pub numbers: Vec<T>,
}

impl Elements<f32> {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// `usual` fills in for any element or component that there is not.
    pub fn get<const N: usize>(&self, element: usize, mut usual: [f32; N]) -> [f32; N] {
        let own = self.numbers.iter().skip(element * self.width).take(self.width);
        usual.iter_mut().zip(own).for_each(|(slot, number)| *slot = *number);
        usual
    }
}

impl Default for Elements<f32> {
    fn default() -> Self {
        Self { width: 1, numbers: Vec::new() }
    }
}

/// What a stored number is multiplied by.
pub(super) fn unit_of(accessor: &Accessor) -> f64 {
    match accessor.component_type {
        Valid(GenericComponentType(kind)) if accessor.normalized => match kind {
            ComponentType::I8 => 1.0 / 127.0,
            ComponentType::U8 => 1.0 / 255.0,
            ComponentType::I16 => 1.0 / 32767.0,
            ComponentType::U16 => 1.0 / 65535.0,
            ComponentType::U32 | ComponentType::F32 => 1.0,
        },
        _ => 1.0,
    }
}

impl Document {
    /// No elements, if there is no accessor.
    pub fn floats(&self, index: Option<Index<Accessor>>) -> Result<Elements<f32>> {
        self.chosen_floats(index, None)
    }

    /// As [`floats`](Self::floats), for only these elements, which are in order. Any past the end are left out.
    pub fn chosen_floats(&self, index: Option<Index<Accessor>>, chosen: Option<&[u32]>) -> Result<Elements<f32>> {
        let Some(index) = index else { return Ok(Elements::default()) };
        let unit = unit_of(follow(&self.root.accessors, index, "accessor")?);
        self.elements(index, chosen, |number| (number * unit) as f32)
    }

    pub fn elements<T: Copy + Default>(
        &self,
        index: Index<Accessor>,
        chosen: Option<&[u32]>,
        convert: impl Fn(f64) -> T,
    ) -> Result<Elements<T>> {
        let accessor = follow(&self.root.accessors, index, "accessor")?;
        let fault = |what: &str| format!("has an accessor, number {index}, that {what}");
        let (Valid(GenericComponentType(kind)), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err(fault("is of no known type"));
        };
        let (width, count) = (shape.multiplicity(), accessor.count.0 as usize);
        if count.saturating_mul(width) > 4 * MAX_VERTICES {
            return Err(fault(&format!("has more than the limit of {} numbers", 4 * MAX_VERTICES)));
        }
        // Zeros take no room in a file, so a few bytes could ask for gigabytes of them.
        if accessor.buffer_view.is_none() && count > MAX_ZEROS.max(self.stored_bytes()) {
            return Err(fault(&format!("has no data, and more than the limit of {MAX_ZEROS} elements")));
        }
        let chosen = chosen.map(|chosen| &chosen[..chosen.partition_point(|element| (*element as usize) < count)]);
        // Gives a function from an element's number to its components.
        let stored = |view: Index<View>, offset: USize64, kind: ComponentType, width: usize, count: usize| {
            let ((bytes, stride), size) = (self.view(view)?, width * kind.size());
            let (bytes, stride) = (bytes.get(offset.0 as usize..).unwrap_or_default(), stride.unwrap_or(size));
            if count > 0 && (stride < size || stride.saturating_mul(count - 1).saturating_add(size) > bytes.len()) {
                return Err(fault("runs past the end of its data"));
            }
            Ok(move |element: usize| {
                bytes[element * stride..][..size].chunks(kind.size()).map(move |own| number_in(own, kind))
            })
        };
        let mut numbers = vec![T::default(); width * chosen.map_or(count, <[u32]>::len)];
        let fill = |slots: &mut [T], own: &mut dyn Iterator<Item = f64>| {
            slots.iter_mut().zip(own).for_each(|(slot, number)| *slot = convert(number));
        };
        if let Some(view) = accessor.buffer_view {
            let read = stored(view, accessor.byte_offset.unwrap_or_default(), kind, width, count)?;
            for (place, slots) in numbers.chunks_mut(width).enumerate() {
                fill(slots, &mut read(chosen.map_or(place, |chosen| chosen[place] as usize)));
            }
        }
        if let Some(sparse) = &accessor.sparse {
            let Valid(IndexComponentType(index_kind)) = sparse.indices.component_type else {
                return Err(fault("is of no known type"));
            };
            let changes = sparse.count.0 as usize;
            let values = stored(sparse.values.buffer_view, sparse.values.byte_offset, kind, width, changes)?;
            let elements = stored(sparse.indices.buffer_view, sparse.indices.byte_offset, index_kind, 1, changes)?;
            for (change, element) in (0..changes).flat_map(elements).map(|element| element as usize).enumerate() {
                if element >= count {
                    return Err(fault("replaces an element past its end"));
                }
                if let Some(place) = chosen.map_or(Some(element), |chosen| chosen.binary_search(&(element as u32)).ok())
                {
                    fill(&mut numbers[place * width..][..width], &mut values(change));
                }
            }
        }
        Ok(Elements { width, numbers })
    }
}

fn number_in(bytes: &[u8], kind: ComponentType) -> f64 {
    use bytemuck::pod_read_unaligned as read;
    match kind {
        ComponentType::I8 => read::<i8>(bytes).into(),
        ComponentType::U8 => read::<u8>(bytes).into(),
        ComponentType::I16 => read::<i16>(bytes).into(),
        ComponentType::U16 => read::<u16>(bytes).into(),
        ComponentType::U32 => read::<u32>(bytes).into(),
        ComponentType::F32 => read::<f32>(bytes).into(),
    }
}
