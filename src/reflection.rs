//! Checks that Rust and GLSL agree: every binding, storage format, and struct member's name and offset.

use crate::gpu::descriptors::{Binding, Contents};
use crate::gpu::program::{Layout, Program, ShaderStruct};
use crate::{baselines, fog, gpu, lights, render, wang};
use ash::vk;
use spirq::prelude::*;
use spirq::ty::StructType;
use std::collections::BTreeSet;

pub(crate) fn programs() -> Vec<&'static Program> {
    [
        &[&gpu::MIP_PROGRAM, &lights::CULL][..],
        &wang::PROGRAMS,
        fog::stages::PROGRAMS,
        baselines::PROGRAMS,
        &render::programs(),
    ]
    .concat()
}

/// The Rust twins of structs that stand inside other structs, by their names in GLSL.
fn nested(name: &str) -> Option<Layout> {
    [("WangLayout", wang::WangLayout::LAYOUT), ("Lamp", lights::Lamp::LAYOUT)]
        .into_iter()
        .chain(fog::NESTED_STRUCTS)
        .chain(render::NESTED_STRUCTS)
        .find(|(known, _)| *known == name)
        .map(|(_, layout)| layout)
}

fn compare_struct(glsl: &StructType, rust: Layout, place: &str) {
    let theirs: Vec<_> =
        glsl.members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset.unwrap())).collect();
    let ours: Vec<_> = rust.members.iter().copied().filter(|(name, _)| !name.starts_with('_')).collect();
    assert_eq!(theirs, ours, "{place}: {:?}", glsl.name);
    let listed = glsl.members.last().and_then(|last| last.ty.as_array()?.element_ty.as_struct());
    // Of a list of structs at the end, Rust declares the first.
    assert!(listed.is_some() || glsl.nbyte().unwrap() <= rust.size, "{place}: {:?} is larger in GLSL", glsl.name);
    let struct_of = |member: &'_ spirq::ty::StructMember| {
        member.ty.as_array().map_or(&member.ty, |array| &array.element_ty).as_struct().cloned()
    };
    for inner in &Vec::from_iter(glsl.members.iter().filter_map(struct_of)) {
        match inner.name().unwrap() {
            "WangRule" => assert_eq!(inner.nbyte(), Some(size_of::<glam::UVec4>())),
            name => compare_struct(inner, nested(name).unwrap_or_else(|| panic!("{place}: {name} has no twin")), place),
        }
    }
}

fn compare_binding(name: &str, kind: &DescriptorType, glsl: &Type, rust: &Binding, place: &str) {
    let kind = match kind {
        DescriptorType::UniformBuffer() => vk::DescriptorType::UNIFORM_BUFFER,
        DescriptorType::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
        DescriptorType::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
        DescriptorType::CombinedImageSampler() => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        DescriptorType::SampledImage() => vk::DescriptorType::SAMPLED_IMAGE,
        DescriptorType::Sampler() => vk::DescriptorType::SAMPLER,
        other => panic!("{place}: {other:?} is not used by this library"),
    };
    assert_eq!(kind, rust.kind, "{place}: {}", rust.name);
    let mut name = name;
    match (&rust.contents, glsl) {
        (Contents::Struct(layout), Type::Struct(block)) => match &block.members[0].ty {
            Type::Array(array) if name.is_empty() => {
                name = block.members[0].name.as_deref().unwrap();
                assert_eq!(array.stride, Some(layout.size), "{place}: the stride of {name}");
                array.element_ty.as_struct().into_iter().for_each(|element| compare_struct(element, *layout, place));
            }
            _ => compare_struct(block, *layout, place),
        },
        (Contents::Texels(format), Type::StorageImage(image)) => {
            let formats = [
                ("Rgba8", vk::Format::R8G8B8A8_UNORM),
                ("Rgba16f", vk::Format::R16G16B16A16_SFLOAT),
                ("Rgba32f", vk::Format::R32G32B32A32_SFLOAT),
                ("Rgba32ui", vk::Format::R32G32B32A32_UINT),
                ("R16f", vk::Format::R16_SFLOAT),
                ("Rg16f", vk::Format::R16G16_SFLOAT),
                ("Rg32ui", vk::Format::R32G32_UINT),
                ("R32ui", vk::Format::R32_UINT),
            ];
            assert!(
                formats.contains(&(&format!("{:?}", image.fmt), *format)),
                "{place}: {name} is {:?} in GLSL",
                image.fmt
            );
        }
        (Contents::Filtered, Type::CombinedImageSampler(_) | Type::SampledImage(_) | Type::Sampler(_)) => {}
        _ => panic!("{place}: {name} is {glsl}"),
    }
    // A shader that binds one kind of set several times numbers the copies.
    assert_eq!(name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_'), rust.name, "{place}");
}

/// spirq cannot evaluate all of `OpSpecConstantOp`, and no interface depends on it.
fn without_constant_arithmetic(spirv: &[u8]) -> Vec<u32> {
    const OP_SPEC_CONSTANT_OP: u32 = 52;
    let words: Vec<u32> = spirv.chunks(4).map(bytemuck::pod_read_unaligned).collect();
    let (mut kept, mut rest) = (words[..5].to_vec(), &words[5..]);
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        kept.extend(instruction.iter().filter(|_| first & 0xffff != OP_SPEC_CONSTANT_OP));
        rest = after;
    }
    kept
}

/// Returns how many bindings and push constant blocks were compared.
fn compare_shader(spirv: &[u8], sets: &[&[Binding]], push: Option<Layout>, place: &str) -> usize {
    let entry_points =
        ReflectConfig::new().spv(without_constant_arithmetic(spirv)).ref_all_rscs(true).reflect().unwrap();
    let mut compared = 0;
    for variable in &entry_points[0].vars {
        match variable {
            Variable::Descriptor { name, desc_bind, desc_ty, ty, .. } => {
                let binding = sets.get(desc_bind.set() as usize).and_then(|set| set.get(desc_bind.bind() as usize));
                let binding = binding.unwrap_or_else(|| panic!("{place}: Rust has nothing at {desc_bind}"));
                if place.ends_with(".comp") && ["viewer", "lights", "fog"].contains(&binding.name) {
                    let (before, own) = (&sets[..desc_bind.set() as usize], sets[desc_bind.set() as usize]);
                    let earlier = before.iter().copied().flatten().chain(&own[..desc_bind.bind() as usize]);
                    let uniforms = earlier.filter(|other| other.kind == vk::DescriptorType::UNIFORM_BUFFER).count();
                    assert!(uniforms < 3, "{place}: {} comes too late; see fog/pass.glsl", binding.name);
                }
                compare_binding(name.as_deref().unwrap_or_default(), desc_ty, ty, binding, place);
            }
            Variable::PushConstant { ty, .. } => compare_struct(ty.as_struct().unwrap(), push.expect(place), place),
            _ => continue,
        }
        compared += 1;
    }
    compared
}

#[test]
fn every_shader_agrees_with_its_rust_side() {
    for program in programs() {
        let compared: usize = program
            .shaders
            .iter()
            .map(|shader| compare_shader(shader.spirv, program.sets, program.push, shader.name))
            .sum();
        assert!(compared > 0, "nothing of {} was compared", program.name);
    }
}

#[test]
fn the_set_that_wang_glsl_declares_is_the_tilings() {
    let shader = gpu::program::shader!("examples/wang.frag");
    assert_eq!(compare_shader(shader.spirv, &[wang::TILING_BINDINGS], None, shader.name), 5);
}

#[test]
fn no_shader_is_left_out_of_the_comparison() {
    let listed: BTreeSet<_> =
        programs().iter().flat_map(|program| program.shaders).map(|shader| shader.name.to_owned()).collect();
    let files = ["baselines", "fog", "lights", "mips", "render", "wang"].into_iter().flat_map(|folder| {
        let entries = std::fs::read_dir(format!("{}/shaders/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        entries.map(move |entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
    });
    assert_eq!(listed, files.collect());
}

#[test]
fn every_pipeline_keeps_within_the_descriptors_that_a_device_must_have() {
    use vk::DescriptorType as Kind;
    let limits = gpu::Requirements::limits();
    let (buffers, images) = (Kind::STORAGE_BUFFER, Kind::STORAGE_IMAGE);
    let kinds: [(&[Kind], u32); 6] = [
        (&[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER], limits.max_per_stage_descriptor_samplers),
        (&[Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER], limits.max_per_stage_descriptor_sampled_images),
        (&[Kind::UNIFORM_BUFFER], limits.max_per_stage_descriptor_uniform_buffers),
        (&[buffers], limits.max_per_stage_descriptor_storage_buffers),
        (&[images], limits.max_per_stage_descriptor_storage_images),
        // The surface pass has the most colour attachments, which count here too.
        (&[buffers, images], limits.max_fragment_combined_output_resources - 3),
    ];
    for program in programs() {
        assert!(program.sets.len() as u32 <= limits.max_bound_descriptor_sets, "{}", program.name);
        for (kinds, limit) in kinds {
            // Every stage sees every binding.
            let count = program.sets.iter().copied().flatten().filter(|binding| kinds.contains(&binding.kind)).count();
            assert!(count as u32 <= limit, "{} has {count} of {kinds:?}, but a device may take {limit}", program.name);
        }
    }
}

#[test]
fn no_name_in_a_shader_is_one_that_metal_has_taken() {
    // MoltenVK translates to C++ that has `using namespace metal`, and keeps the names of functions.
    const TAKEN: &str = "rank extent array vector matrix sampler texture kernel vertex fragment device constant thread \
        select saturate rsqrt level bias gradient2d half main0 is_same conditional numeric_limits access filter address";
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    for (file, text) in gpu::glsl::read_sources(&folder).unwrap() {
        let declarations = text.lines().filter(|line| line.starts_with(char::is_alphabetic));
        for name in declarations.filter_map(|line| line.split_once('(')?.0.split(' ').nth(1)) {
            assert!(!TAKEN.split_whitespace().any(|taken| taken == name), "{file} has a function `{name}`");
        }
    }
}
