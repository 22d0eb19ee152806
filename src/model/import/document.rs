//! A glTF file's JSON and its bytes, with any meshopt compression undone.

use crate::files::{self, AtPath, Error};
use base64::Engine;
use draco_gltf::meshopt::{MeshoptFilter, MeshoptMode, decode_buffer_view};
use gltf::json::buffer::{Buffer, View};
use gltf::json::{self, Index, Root};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What is wrong with the file, as words that follow its name.
pub(super) type Result<T> = std::result::Result<T, String>;

pub(super) type Extensions = serde_json::Map<String, json::Value>;

pub(super) const UNDERSTOOD: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

const MAX_BYTES: u64 = 1 << 30;

pub(super) struct Document {
    pub root: Root,
    /// The others that it names.
    pub files: Vec<PathBuf>,
    buffers: Vec<Vec<u8>>,
    /// By the number of their buffer view.
    decompressed: BTreeMap<usize, Vec<u8>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meshopt {
    buffer: Index<Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl Document {
    pub fn stored_bytes(&self) -> usize {
        self.buffers.iter().map(Vec::len).sum()
    }

    pub fn open(path: &Path) -> files::Result<Self> {
        let (root, mut blob) = parse(&files::read_bytes(path, MAX_BYTES)?).at(path)?;
        check_required(&root).at(path)?;
        let uris = root.images.iter().map(|image| &image.uri).chain(root.buffers.iter().map(|buffer| &buffer.uri));
        let files = Vec::from_iter(uris.flatten().filter_map(|uri| file_named_by(path, uri)));
        // Even those that are not drawn are part of the model, and no output may replace them.
        files.iter().try_for_each(|file| files::note_input(file))?;
        // With meshopt, a further buffer stands for the bytes as they were, and need not be there.
        let buffer = |buffer: &Buffer| match &buffer.uri {
            _ if is_fallback(buffer) => Ok(Vec::new()),
            Some(uri) => read_uri(path, uri),
            None => Ok(blob.take().unwrap_or_default()),
        };
        let buffers = root.buffers.iter().map(buffer).collect::<files::Result<_>>()?;
        let mut document = Self { root, files, buffers, decompressed: BTreeMap::new() };
        document.decompressed = document.decompress().at(path)?;
        Ok(document)
    }

    /// Its bytes, and their stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = follow(&self.root.buffer_views, index, "buffer view")?;
        let bytes = match self.decompressed.get(&index.value()) {
            Some(bytes) => bytes,
            None => self.bytes(view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|stride| *stride > 0)))
    }

    fn bytes(&self, buffer: Index<Buffer>, offset: u64, length: u64) -> Result<&[u8]> {
        follow(&self.root.buffers, buffer, "buffer")?;
        let bytes = self.buffers[buffer.value()].get(offset as usize..).and_then(|rest| rest.get(..length as usize));
        bytes.ok_or_else(|| format!("is cut short: a buffer view runs past the end of buffer {buffer}"))
    }

    fn decompress(&self) -> Result<BTreeMap<usize, Vec<u8>>> {
        let (mut decompressed, mut total) = (BTreeMap::new(), 0_usize);
        for (number, view) in self.root.buffer_views.iter().enumerate() {
            let of = |name| extension::<Meshopt>(view.extensions.as_ref().map(|own| &own.others), name);
            let Some(packed) = of("EXT_meshopt_compression")?.or(of("KHR_meshopt_compression")?) else { continue };
            total = total.saturating_add(packed.count.saturating_mul(packed.byte_stride));
            if total as u64 > MAX_BYTES {
                return Err(format!("would be larger than the limit of {} MiB once decompressed", MAX_BYTES >> 20));
            }
            let (source, mut bytes) = (
                self.bytes(packed.buffer, packed.byte_offset, packed.byte_length)?,
                vec![0; packed.count * packed.byte_stride],
            );
            let mut decode = || {
                let mode = MeshoptMode::from_name(&packed.mode)?;
                let filter = MeshoptFilter::from_name(packed.filter.as_deref().unwrap_or("NONE"))?;
                decode_buffer_view(&mut bytes, source, mode, filter, packed.count, packed.byte_stride)
            };
            decode().map_err(|cause| format!("has damaged meshopt data: {cause}"))?;
            decompressed.insert(number, bytes);
        }
        Ok(decompressed)
    }
}

fn parse(bytes: &[u8]) -> Result<(Root, Option<Vec<u8>>)> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("is not a glTF 2.0 file that can be read: {cause}");
    // The reader takes a GLB's length on trust.
    if bytes.starts_with(b"glTF")
        && bytes.get(8..12).is_none_or(|length| bytemuck::pod_read_unaligned::<u32>(length) < 20)
    {
        return Err(unreadable(&"its header is damaged"));
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(text).map_err(|cause| unreadable(&cause))?;
    Ok((document.into_json(), blob))
}

fn is_fallback(buffer: &Buffer) -> bool {
    buffer.extensions.iter().flat_map(|own| own.others.values()).any(|value| value["fallback"] == true)
}

/// The bytes that a URI in the file at `path` holds, or that the file which it names does.
pub(super) fn read_uri(path: &Path, uri: &str) -> files::Result<Vec<u8>> {
    if let Some(file) = file_named_by(path, uri) {
        return files::read_bytes(&file, MAX_BYTES);
    }
    let data = uri.split_once(";base64,").map_or("", |(_, data)| data);
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim_end_matches('='));
    bytes.map_err(|cause| Error::new(path, format!("has damaged data in a URI: {cause}")))
}

fn file_named_by(path: &Path, uri: &str) -> Option<PathBuf> {
    let name = || percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    (!uri.starts_with("data:")).then(|| files::beside(path, &name()))
}

/// Without an extension that changes only how a surface looks, a model is still worth drawing.
fn check_required(root: &json::Root) -> Result<()> {
    let can_be_met = |name: &&String| {
        UNDERSTOOD.contains(&name.as_str()) || ["_materials_", "_texture_"].iter().any(|kind| name.contains(kind))
    };
    match root.extensions_required.iter().find(|name| !can_be_met(name)) {
        Some(name) => Err(format!("needs the extension {name}, which is not supported: export it without")),
        None => Ok(()),
    }
}

pub(super) fn too_many(most: usize, things: &str) -> String {
    format!("has more than the limit of {most} {things}")
}

pub(super) fn follow<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| format!("names {kind} {index}, which it does not have"))
}

pub(super) fn extension<T: DeserializeOwned>(extensions: Option<&Extensions>, name: &str) -> Result<Option<T>> {
    let value = extensions.and_then(|extensions| extensions.get(name));
    value.map(|value| T::deserialize(value).map_err(|cause| format!("has a damaged {name}: {cause}"))).transpose()
}
