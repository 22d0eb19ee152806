//! Provides the SPIR-V that the library embeds, and the constants that it shares with the shaders.
//!
//! With the `shaderc` feature the GLSL is compiled here. Without it, the SPIR-V in shaders/spirv is
//! used, provided that it was made from the sources as they are now.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/gpu/glsl.rs"]
mod glsl;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FINGERPRINT_FILE: &str = "sources.hash";

/// A path under shaders/, and its text.
type Source = (String, String);

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-env-changed=TILEMIST_REFRESH_SPIRV");
    if let Err(error) = build() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn build() -> Result<()> {
    let shaders = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let sources = glsl::read_sources(&shaders)?;

    fs::write(out.join("shader_constants.rs"), shared_constants(&sources)?)?;
    println!("cargo::rustc-env=TILEMIST_SPIRV={}", spirv_folder(&shaders, &out, &sources)?.display());
    Ok(())
}

/// Turns each `const uint` and `const float` of the GLSL whose comment starts with `shared` into a Rust constant.
fn shared_constants(sources: &[Source]) -> Result<String> {
    let mut rust = String::new();
    for line in sources.iter().flat_map(|(_, text)| text.lines()) {
        let Some((declaration, _)) = line.split_once("; // shared") else { continue };
        match Vec::from_iter(declaration.trim().splitn(5, ' '))[..] {
            ["const", "uint", name, "=", value] => writeln!(rust, "pub const {name}: u32 = {value};")?,
            ["const", "float", name, "=", value] => writeln!(rust, "pub const {name}: f32 = {value};")?,
            _ => return Err(format!("only a `const uint` or a `const float` can be shared: {line}").into()),
        }
    }
    Ok(rust)
}

/// FNV-1a over the sources. Compilers differ in the bytes that they emit, so the SPIR-V itself cannot be compared.
fn fingerprint(sources: &[Source]) -> String {
    let bytes = sources.iter().flat_map(|(name, text)| name.bytes().chain(text.bytes()));
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

#[cfg(not(feature = "shaderc"))]
fn spirv_folder(shaders: &Path, _out: &Path, sources: &[Source]) -> Result<PathBuf> {
    let folder = shaders.join("spirv");
    if fs::read_to_string(folder.join(FINGERPRINT_FILE)).unwrap_or_default().trim() != fingerprint(sources) {
        return Err("the SPIR-V in shaders/spirv is stale against the GLSL: run scripts/shaders to refresh it".into());
    }
    Ok(folder)
}

#[cfg(feature = "shaderc")]
fn spirv_folder(shaders: &Path, out: &Path, sources: &[Source]) -> Result<PathBuf> {
    let compiled = glsl::compile_all(shaders, sources)?;
    let folder = if env::var_os("TILEMIST_REFRESH_SPIRV").is_some() { shaders } else { out }.join("spirv");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    for (name, spirv) in compiled {
        let path = folder.join(format!("{name}.spv"));
        fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        fs::write(path, spirv)?;
    }
    fs::write(folder.join(FINGERPRINT_FILE), fingerprint(sources) + "\n")?;
    Ok(folder)
}
