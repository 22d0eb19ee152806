//! The sampler lab's read-out: the sampler under the pointer, and the arithmetic that it does there.

use egui::{Align2, Context};
use glam::UVec2;
use tilemist::gpu::Gpu;
use tilemist::render::{Probe, sampler_info};
use tilemist::scene::{Material, Scene};

pub fn show(context: &Context, probe: Option<&Probe>, scene: &Scene, gpu: &Gpu) {
    egui::Window::new(probe.map_or("Probe", |probe| &probe.material))
        .id("probe".into())
        .anchor(Align2::RIGHT_BOTTOM, [-10.0, -10.0])
        .resizable(false)
        .show(context, |ui| {
            // A model's own material is not in the scene, and has the usual sampler unless its file says otherwise.
            let usual = Material::default();
            let Some(probe) = probe.filter(|probe| probe.texels != UVec2::ONE) else {
                return drop(ui.label("Each surface has a sampler of its own. Point at one."));
            };
            let material = scene.materials.get(&probe.material).unwrap_or(&usual);
            ui.add(egui::Label::new(egui::RichText::new(arithmetic(probe, material)).monospace()).extend());
            ui.collapsing("VkSamplerCreateInfo", |ui| {
                ui.add(egui::Label::new(egui::RichText::new(create_info(material, gpu)).monospace()).extend())
            });
        });
}

fn arithmetic(probe: &Probe, material: &Material) -> String {
    let (sampler, place) = (material.sampler.unwrap_or_default(), probe.coordinates);
    let mut lines = vec![
        format!("(s, t) = ({:.4}, {:.4})", place.x, place.y),
        format!("λ = log2 m = {:.2}, {}", probe.lod, if probe.lod > 0.0 { "minified" } else { "magnified" }),
    ];
    for (level, share) in sampler.levels(probe.lod, probe.texels.max_element().ilog2() + 1) {
        let size = (probe.texels >> level).max(UVec2::ONE);
        let position = place * size.as_vec2();
        lines.push(format!(
            "level {level} × {share:.2}: ({:.2}, {:.2}) of {}×{}",
            position.x, position.y, size.x, size.y
        ));
        let taps = sampler.taps(place, size, probe.lod).map(|tap| {
            format!(
                "{:>10} × {:.2}",
                tap.texel.map_or("border".into(), |texel| format!("[{}, {}]", texel.x, texel.y)),
                tap.weight
            )
        });
        lines.extend(taps.chunks(2).map(|row| row.join(" ")));
    }
    lines.push("Texel centres are at halves.".into());
    lines.join("\n")
}

fn create_info(material: &Material, gpu: &Gpu) -> String {
    let info = sampler_info(material).create_info(gpu);
    let fields: [(&str, &dyn std::fmt::Debug); 10] = [
        ("magFilter", &info.mag_filter),
        ("minFilter", &info.min_filter),
        ("mipmapMode", &info.mipmap_mode),
        ("addressModeU", &info.address_mode_u),
        ("addressModeV", &info.address_mode_v),
        ("mipLodBias", &info.mip_lod_bias),
        ("anisotropyEnable", &info.anisotropy_enable),
        ("maxAnisotropy", &info.max_anisotropy),
        ("maxLod", &info.max_lod),
        ("borderColor", &info.border_color),
    ];
    fields.map(|(name, value)| format!("{name:17}{value:?}")).join("\n")
}
