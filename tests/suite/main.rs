//! All tests that go through the public API or the program. They need a Vulkan device and the validation
//! layer, and fail without them; scripts/test installs both. Only the archive of scripts/pack runs them without the layer.

mod bake;
mod commands;
mod counters;
mod course;
#[cfg(target_os = "linux")]
mod desktop;
mod downloads;
mod embedding;
mod export;
mod failures;
mod filtering;
mod finishing;
mod fog_accuracy;
mod fog_faults;
mod fog_media;
mod fog_reference;
mod frames;
mod gltf_writer;
mod hosted_fog;
mod import;
mod index_map;
mod layers;
mod light_transport;
mod manual;
mod masonry;
mod materials;
mod mips;
mod model_forms;
mod model_materials;
mod models;
mod outputs;
mod path_tracer;
mod photos;
mod readers;
#[cfg(target_os = "linux")]
mod real_devices;
#[cfg(target_os = "linux")]
mod recovery;
mod samplers;
mod scatter;
mod scene_edits;
mod scene_files;
mod shadows;
mod skies;
#[cfg(target_os = "linux")]
mod soak;
mod support;
mod tiled_forms;
mod transitions;
mod vdb;
#[cfg(target_os = "linux")]
mod window;
