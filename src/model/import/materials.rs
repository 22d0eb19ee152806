//! glTF's materials as ours.

use super::document::{Document, Extensions, Result, extension};
use super::pictures::{Pictures, sampler_of, source_of};
use crate::color::Encoding;
use crate::files::{self, AtPath};
use crate::model::{Alpha, ModelMaterial, Sides, Slot, TextureUse};
use crate::scene::{Mips, SamplerSettings};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::material::AlphaMode;
use gltf::json::mesh::Semantic;
use gltf::json::texture::Info;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Image, Index};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::path::Path;

/// The keys of all the extensions that are read, no two of which have one in common.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Factors {
    emissive_strength: Option<f32>,
    transmission_factor: Option<f32>,
    diffuse_transmission_factor: Option<f32>,
    diffuse_factor: Option<Vec4>,
    diffuse_texture: Option<Info>,
    glossiness_factor: Option<f32>,
    specular_factor: Option<Vec3>,
    specular_glossiness_texture: Option<Info>,
    transmission_texture: Option<Info>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transform {
    offset: Option<Vec2>,
    rotation: Option<f32>,
    scale: Option<Vec2>,
    tex_coord: Option<u32>,
}

/// A material's use of an image, before that has been decoded.
struct Reference {
    slot: Slot,
    image: Index<Image>,
    sampler: SamplerSettings,
    uv_set: u32,
    transform: Affine2,
}

/// The file's materials in order, and last a plain one for meshes that name none. With each, the two sets of
/// coordinates that it reads.
pub(super) fn read_all(
    document: &Document,
    path: &Path,
    left_out: &mut BTreeSet<String>,
) -> files::Result<(Vec<ModelMaterial>, Vec<[u32; 2]>)> {
    let read = document.root.materials.iter().map(|material| read(document, material));
    let read = read.collect::<Result<Vec<_>>>().at(path)?;
    let images = read.iter().flat_map(|(_, references)| references).map(|reference| reference.image);
    let (mut pictures, with_vertex_alpha) = (Pictures::decode(document, path, images)?, with_vertex_alpha(document));
    let finish = |(number, (mut material, references)): (usize, (ModelMaterial, Vec<Reference>))| {
        if material.alpha == Alpha::Blend && material.color.w == 1.0 && !with_vertex_alpha.contains(&number) {
            let color = references.iter().find(|reference| reference.slot == Slot::Color);
            material.alpha = plainest_alpha(color.and_then(|color| pictures.see_through_share(color.image)));
        }
        let image_in = |slot| references.iter().find(|reference| reference.slot == slot).map(|own| own.image);
        // Only what is not metal transmits.
        let most_passed = image_in(Slot::Transmission).map_or(1.0, |image| pictures.range(image, 0)[1]);
        let least_metal = image_in(Slot::RoughnessAndMetalness)
            .filter(|_| material.transmission > 0.0)
            .map_or(1.0, |image| pictures.range(image, 2)[0]);
        material.transmission *= f32::from(most_passed > 0.0 && material.metalness * least_metal < 1.0);
        if material.transmission > 0.0 {
            material.alpha = Alpha::Blend;
        }
        let first = references.first().map_or(0, |reference| reference.uv_set);
        let second = references.iter().map(|reference| reference.uv_set).find(|set| *set != first).unwrap_or(u32::MAX);
        for Reference { slot, image, sampler, uv_set, transform } in references {
            let Some(uv_set) = [first, second].iter().position(|set| *set == uv_set) else {
                left_out.insert("textures on a third set of coordinates".into());
                continue;
            };
            let texture = match (slot, material.alpha) {
                (Slot::Color, Alpha::Mask(cutoff)) => {
                    pictures.texture(image, Encoding::Srgb, Alpha::Mask(cutoff / material.color.w.max(1e-3)))
                }
                (Slot::Color, alpha) => pictures.texture(image, Encoding::Srgb, alpha),
                (Slot::RoughnessAndMetalness, _) if material.specular.is_some() => {
                    pictures.texture(image, Encoding::Srgb, Alpha::Opaque)
                }
                (Slot::Emission, _) => pictures.texture(image, Encoding::Srgb, Alpha::Opaque),
                _ => pictures.texture(image, Encoding::Linear, Alpha::Opaque),
            };
            // A mask's mips keep its coverage only if each is read as it is.
            let is_masked = matches!(material.alpha, Alpha::Mask(_));
            let anisotropy = if sampler.mips == Mips::Linear && !is_masked { 16.0 } else { 1.0 };
            material = material.with(slot, TextureUse { texture, sampler, anisotropy, uv_set, transform });
        }
        (material, [first, second])
    };
    let plain = (ModelMaterial::plain("", Vec3::splat(0.7)), [0, u32::MAX]);
    Ok(read.into_iter().enumerate().map(finish).chain([plain]).unzip())
}

/// Exporters write BLEND for whatever has an alpha channel. Leaves that were blended could not be sorted, so what is
/// nearly all clear or solid is taken for a mask.
fn plainest_alpha(see_through_share: Option<f32>) -> Alpha {
    match see_through_share {
        None => Alpha::Opaque,
        Some(..0.3) => Alpha::Mask(0.5),
        Some(_) => Alpha::Blend,
    }
}

fn with_vertex_alpha(document: &Document) -> BTreeSet<usize> {
    let of_primitive = |primitive: &json::mesh::Primitive| {
        let colors = document.root.accessors.get(primitive.attributes.get(&Valid(Semantic::Colors(0)))?.value())?;
        (colors.type_ == Valid(Type::Vec4)).then_some(primitive.material?.value())
    };
    document.root.meshes.iter().flat_map(|mesh| &mesh.primitives).filter_map(of_primitive).collect()
}

fn read(document: &Document, own: &json::Material) -> Result<(ModelMaterial, Vec<Reference>)> {
    let (surface, extensions) = (&own.pbr_metallic_roughness, own.extensions.as_ref().map(|own| &own.others));
    let factors = |name: &str| extension::<Factors>(extensions, &format!("KHR_materials_{name}"));
    let share = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
    let (color, color_map, roughness, finish_map, specular) = match factors("pbrSpecularGlossiness")? {
        Some(old) => (
            old.diffuse_factor.unwrap_or(Vec4::ONE),
            old.diffuse_texture,
            1.0 - old.glossiness_factor.unwrap_or(1.0),
            old.specular_glossiness_texture,
            Some(old.specular_factor.unwrap_or(Vec3::ONE).map(share)),
        ),
        None => {
            let (color, color_map) = (surface.base_color_factor.0.into(), surface.base_color_texture.clone());
            (color, color_map, surface.roughness_factor.0, surface.metallic_roughness_texture.clone(), None)
        }
    };
    let Factors { transmission_factor, transmission_texture, .. } = factors("transmission")?.unwrap_or_default();
    let strength = factors("emissive_strength")?.and_then(|own| own.emissive_strength).unwrap_or(1.0);
    let material = ModelMaterial {
        name: own.name.clone().unwrap_or_default(),
        color: color.map(share),
        specular,
        transmission: transmission_factor.map_or(0.0, share),
        emission: Vec3::from(own.emissive_factor.0).map(share) * strength.clamp(0.0, 1e9),
        roughness: Some(share(roughness)),
        metalness: if specular.is_some() { 0.0 } else { share(surface.metallic_factor.0) },
        translucency: factors("diffuse_transmission")?
            .and_then(|own| own.diffuse_transmission_factor)
            .map_or(0.0, share),
        bump: own.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-16.0, 16.0)),
        occlusion_strength: own.occlusion_texture.as_ref().map_or(1.0, |map| share(map.strength.0)),
        alpha: match own.alpha_mode {
            Valid(AlphaMode::Mask) => Alpha::Mask(own.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
            Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        sides: if own.double_sided { Sides::Both } else { Sides::Front },
        is_unlit: factors("unlit")?.is_some(),
        maps: Default::default(),
    };
    Ok((material, references(document, own, [&color_map, &finish_map, &transmission_texture])?))
}

fn references(
    document: &Document,
    own: &json::Material,
    [color, finish, transmission]: [&Option<Info>; 3],
) -> Result<Vec<Reference>> {
    type Named<'a> = (Index<json::Texture>, u32, Option<&'a Extensions>);
    fn of_info(info: &Info) -> Named<'_> {
        (info.index, info.tex_coord, info.extensions.as_ref().map(|own| &own.others))
    }
    let (normal, occlusion) = (own.normal_texture.as_ref(), own.occlusion_texture.as_ref());
    let named = [
        (Slot::Color, color.as_ref().map(of_info)),
        (Slot::Normal, normal.map(|map| (map.index, map.tex_coord, map.extensions.as_ref().map(|own| &own.others)))),
        (Slot::RoughnessAndMetalness, finish.as_ref().map(of_info)),
        (
            Slot::Occlusion,
            occlusion.map(|map| (map.index, map.tex_coord, map.extensions.as_ref().map(|own| &own.others))),
        ),
        (Slot::Transmission, transmission.as_ref().map(of_info)),
        (Slot::Emission, own.emissive_texture.as_ref().map(of_info)),
    ];
    let mut references = Vec::new();
    for (slot, (texture, uv_set, extensions)) in named.into_iter().filter_map(|(slot, named)| Some((slot, named?))) {
        let Some(image) = source_of(document, texture)? else { continue };
        let Transform { offset, rotation, scale, tex_coord } =
            extension(extensions, "KHR_texture_transform")?.unwrap_or_default();
        // Its angle is counter-clockwise, where v runs down.
        let (scale, angle) = (scale.unwrap_or(Vec2::ONE), -rotation.unwrap_or(0.0));
        let transform = Affine2::from_scale_angle_translation(scale, angle, offset.unwrap_or_default());
        let (sampler, uv_set) = (sampler_of(document, texture)?, tex_coord.unwrap_or(uv_set));
        references.push(Reference { slot, image, sampler, uv_set, transform });
    }
    Ok(references)
}
