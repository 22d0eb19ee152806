//! Rewrites Tiled's XML as its JSON, so that one reader serves both.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::{Map, Value};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Object = Map<String, Value>;

/// The elements that JSON gathers into lists, with the lists' names.
const LISTS: [(&str, &str); 7] = [
    ("tileset", "tilesets"),
    ("tile", "tiles"),
    ("wangset", "wangsets"),
    ("wangcolor", "colors"),
    ("wangedgecolor", "edgecolors"),
    ("wangcornercolor", "cornercolors"),
    ("wangtile", "wangtiles"),
];
/// The others that matter. Layers, properties and animations are passed over.
const OTHERS: [&str; 6] = ["map", "wangsets", "image", "data", "grid", "transformations"];

pub(super) fn to_json(text: &str) -> Result<Value> {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::<(String, Object)>::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event()? {
            Event::Start(element) => {
                let name = String::from_utf8_lossy(element.name().as_ref()).into_owned();
                let matters = OTHERS.contains(&name.as_str()) || LISTS.iter().any(|(item, _)| *item == name);
                // Real files nest four deep.
                if matters && open.len() < 8 {
                    open.push((name, attributes(&element)?));
                } else {
                    reader.read_to_end(element.name())?;
                }
            }
            Event::Text(text) => {
                if let Some((_, data)) = open.last_mut().filter(|(name, _)| name == "data") {
                    data.insert("base64".into(), String::from_iter(text.decode()?.split_whitespace()).into());
                }
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some((name, child)), Some((_, parent))) => adopt(parent, &name, child),
                (root, _) => return Ok(root.unwrap_or_default().1.into()),
            },
            Event::Eof => return Err("it has no whole <tileset> or <map>".into()),
            _ => {}
        }
    }
}

fn adopt(parent: &mut Object, name: &str, mut child: Object) {
    if let Some((_, list)) = LISTS.iter().find(|(item, _)| *item == name) {
        if let Value::Array(items) = parent.entry(*list).or_insert(Value::Array(Vec::new())) {
            items.push(child.into());
        }
    } else if name == "image" {
        let keys = [("source", "image"), ("width", "imagewidth"), ("trans", "transparentcolor")];
        parent.extend(keys.into_iter().filter_map(|(old, new)| Some((new.into(), child.remove(old)?))));
    } else if name == "data" {
        let digits = child.get("base64").and_then(Value::as_str).unwrap_or_default();
        parent.insert("source".into(), format!("data:;base64,{digits}").into());
    } else if name == "wangsets" {
        parent.extend(child);
    } else {
        parent.insert(name.into(), child.into());
    }
}

fn attributes(element: &BytesStart) -> Result<Object> {
    let typed = |attribute: quick_xml::events::attributes::Attribute| {
        let key = String::from_utf8_lossy(attribute.key.as_ref()).into_owned();
        let text = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        let value = typed_value(&key, &text).ok_or_else(|| format!("{key}=\"{text}\" cannot be understood"))?;
        Ok((key, value))
    };
    element.attributes().map(|attribute| typed(attribute?)).collect()
}

fn typed_value(key: &str, text: &str) -> Option<Value> {
    let numbers = || text.split(',').map(str::trim);
    Some(match key {
        "hflip" | "vflip" | "dflip" | "rotate" => matches!(text.trim(), "1" | "true").into(),
        "probability" => Some(text.trim().parse::<f64>().ok()?).filter(|number| number.is_finite())?.into(),
        "tilewidth" | "tileheight" | "spacing" | "margin" | "columns" | "id" | "tileid" | "x" | "y" | "width"
        | "height" => text.trim().parse::<i64>().ok()?.into(),
        "terrain" => numbers()
            .map(|corner| corner.parse::<i8>().ok().or(corner.is_empty().then_some(-1)))
            .collect::<Option<Value>>()?,
        "wangid" => match text.strip_prefix("0x") {
            // Before Tiled 1.5, one hexadecimal digit each, lowest first.
            Some(digits) => {
                let bits = u32::from_str_radix(digits, 16).ok()?;
                (0..8).map(|place| bits >> (4 * place) & 15).collect()
            }
            None => numbers().map(|color| color.parse::<u8>().ok()).collect::<Option<Value>>()?,
        },
        _ => text.into(),
    })
}
