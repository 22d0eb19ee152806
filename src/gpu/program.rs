//! The Rust side of each shader's interface, as data that a test compares with the SPIR-V.

pub(crate) use super::shaders::{Shader, shader};
pub(crate) use super::structs::{Layout, ShaderStruct, shader_struct};

use super::descriptors::Binding;

/// The shaders of one pipeline, and all that they are given.
#[derive(Clone, Copy)]
pub(crate) struct Program {
    pub name: &'static str,
    pub shaders: &'static [Shader],
    pub sets: &'static [&'static [Binding]],
    pub push: Option<Layout>,
}

impl Program {
    pub const fn new(name: &'static str, shaders: &'static [Shader], sets: &'static [&'static [Binding]]) -> Self {
        Self { name, shaders, sets, push: None }
    }

    /// Gives the program `T` as its push constants.
    pub const fn push<T: ShaderStruct>(self) -> Self {
        assert!(size_of::<T>() <= 128, "only 128 bytes of push constants are guaranteed");
        Self { push: Some(T::LAYOUT), ..self }
    }
}
