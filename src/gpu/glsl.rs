//! Finding the GLSL and, with the `shaderc` feature, compiling it. Both build.rs and shader reloading use this file.

use std::error::Error;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The path under `folder`, with forward slashes, and the text of every shader and include, in order.
pub fn read_sources(folder: &Path) -> Result<Vec<(String, String)>> {
    let mut sources = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() {
            sources.extend(
                read_sources(&entry.path())?.into_iter().map(|(inner, text)| (format!("{name}/{inner}"), text)),
            );
        } else if [".comp", ".vert", ".frag", ".glsl"].iter().any(|ending| name.ends_with(ending)) {
            sources.push((name, std::fs::read_to_string(entry.path())?.replace("\r\n", "\n")));
        }
    }
    sources.sort();
    Ok(sources)
}

/// The name and SPIR-V of each source that is not an include. `#include` looks in the folder's `include`.
#[cfg(feature = "shaderc")]
pub fn compile_all(folder: &Path, sources: &[(String, String)]) -> Result<Vec<(String, Vec<u8>)>> {
    use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

    let (compiler, mut options) = (Compiler::new()?, CompileOptions::new()?);
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    // Names and source stay in the module, for RenderDoc. Drivers optimise it anyway.
    options.set_generate_debug_info();
    options.set_warnings_as_errors();
    options.set_include_callback(|requested, _, _, _| {
        let resolved_name = format!("include/{requested}");
        let content = std::fs::read_to_string(folder.join(&resolved_name)).map_err(|error| error.to_string())?;
        // A variant of a pass includes the whole pass, and has named the version already.
        Ok(ResolvedInclude { resolved_name, content: content.replacen("#version", "// version", 1) })
    });
    let compile = |(name, text): &(String, String)| {
        let kind = match name.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            _ => ShaderKind::Compute,
        };
        Ok((
            name.clone(),
            compiler.compile_into_spirv(text, kind, name, "main", Some(&options))?.as_binary_u8().to_vec(),
        ))
    };
    sources.iter().filter(|(name, _)| !name.ends_with(".glsl")).map(compile).collect()
}
