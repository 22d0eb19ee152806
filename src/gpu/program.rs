//! The Rust side of each shader's interface, as data that a test compares with the SPIR-V.

pub(crate) use super::shaders::{Shader, shader};

use super::descriptors::Binding;

/// The shaders of one pipeline, and all that they are given.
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

    /// The same with `T` as its push constants.
    pub const fn push<T: ShaderStruct>(self) -> Self {
        assert!(size_of::<T>() <= 128, "only 128 bytes of push constants are guaranteed");
        Self { push: Some(T::LAYOUT), ..self }
    }
}

/// The size of a struct, and the name and offset of each member.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: usize,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the reflection test reads it"))]
    pub members: &'static [(&'static str, usize)],
}

/// A struct that shaders read.
pub(crate) trait ShaderStruct: bytemuck::Pod {
    const LAYOUT: Layout;
}

impl ShaderStruct for u32 {
    const LAYOUT: Layout = Layout { size: 4, members: &[] };
}

impl ShaderStruct for glam::Vec4 {
    const LAYOUT: Layout = Layout { size: 16, members: &[] };
}

/// Declares a struct that has a twin in GLSL. Members whose names start with `_` are padding.
macro_rules! shader_struct {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident { $($member:ident: $type:ty),* $(,)? }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name { $(pub(crate) $member: $type),* }

        impl $crate::gpu::program::ShaderStruct for $name {
            const LAYOUT: $crate::gpu::program::Layout = $crate::gpu::program::Layout {
                size: size_of::<Self>(),
                members: &[$((stringify!($member), std::mem::offset_of!(Self, $member))),*],
            };
        }
    };
}
pub(crate) use shader_struct;
