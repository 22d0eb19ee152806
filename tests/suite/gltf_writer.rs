//! Small glTF files, each a square of side 2 in the plane z = 0 that faces +Z, for tests to add to.

use crate::support::{aim, scene};
use serde_json::{Value, json};
use std::path::PathBuf;
use tilemist::scene::{Object, ObjectShape, Scene};

pub struct Square {
    pub json: Value,
    bytes: Vec<u8>,
    pub folder: tempfile::TempDir,
}

impl Square {
    /// Its corners run from the top left, down and then across. Its coordinates run from 0 to 1.
    pub fn of(material: Value) -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {}, "material": 0, "mode": 5 }] }], "materials": [material],
            "accessors": [], "bufferViews": [], "images": [], "textures": [],
        });
        let mut square = Self { json, bytes: Vec::new(), folder: tempfile::tempdir().unwrap() };
        square.attribute("POSITION", &[[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [1.0, -1.0, 0.0]]);
        square.attribute("TEXCOORD_0", &[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
        square
    }

    /// A matt one, with these further keys for its base colour.
    pub fn matt(mut surface: Value) -> Self {
        surface["metallicFactor"] = json!(0);
        Self::of(json!({ "pbrMetallicRoughness": surface }))
    }

    /// Returns its index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        self.push("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()));
        let kind = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5126, "count": elements.len(), "type": kind }),
        )
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, elements: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(elements).into();
    }

    /// Adds the next texture.
    pub fn texture(&mut self, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) {
        let uri = format!("{}.png", self.json["images"].as_array().unwrap().len());
        image::RgbaImage::from_fn(side, side, |x, y| texel(x, y).into()).save(self.folder.path().join(&uri)).unwrap();
        let source = self.push("images", json!({ "uri": uri }));
        self.push("textures", json!({ "source": source }));
    }

    pub fn save(&mut self) -> PathBuf {
        self.json["buffers"] = json!([{ "uri": "square.bin", "byteLength": self.bytes.len() }]);
        std::fs::write(self.folder.path().join("square.bin"), &self.bytes).unwrap();
        let path = self.folder.path().join("square.gltf");
        std::fs::write(&path, self.json.to_string()).unwrap();
        path
    }

    /// A scene of this text, with the square as its last object, seen from 3 m.
    pub fn scene(&mut self, text: &str) -> Scene {
        let mut scene = scene(text);
        scene.objects.push(Object { file: Some(self.save()), ..Object::new(ObjectShape::Model, None) });
        aim(&mut scene, [0.0, 0.0, 3.0], [0.0; 3]);
        scene
    }
}
