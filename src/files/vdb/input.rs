//! The numbers, strings and masks that an OpenVDB file is made of.

use bytemuck::Pod;

pub(super) type Read<T> = Result<T, String>;

pub(super) fn damaged(how: &str) -> String {
    format!("is damaged: {how}")
}

/// What is left of the file. All of it is little-endian.
pub(super) struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn bytes(&mut self, count: usize) -> Read<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("it ends too soon"))
    }

    pub fn get<T: Pod>(&mut self) -> Read<T> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Bytes that follow their count.
    pub fn counted(&mut self) -> Read<&'a [u8]> {
        self.get::<u32>().and_then(|count| self.bytes(count as usize))
    }

    pub fn text(&mut self) -> Read<String> {
        self.counted().map(|bytes| String::from_utf8_lossy(bytes).into())
    }

    pub fn mask(&mut self, bits: usize) -> Read<Mask<'a>> {
        self.bytes(bits / 8).map(Mask)
    }

    /// Names and values, whatever their types.
    pub fn metadata(&mut self) -> Read<Vec<(String, &'a [u8])>> {
        let count = self.get::<u32>()?;
        (0..count).map(|_| Ok((self.text()?, self.counted().and_then(|_type| self.counted())?))).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mask<'a>(&'a [u8]);

impl Mask<'_> {
    pub fn bits(&self) -> usize {
        8 * self.0.len()
    }

    pub fn has(&self, bit: usize) -> bool {
        self.0[bit / 8] >> (bit % 8) & 1 == 1
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|byte| byte.count_ones() as usize).sum()
    }
}
