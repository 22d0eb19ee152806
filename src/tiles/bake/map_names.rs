//! What a picture's name says that it holds, in the words of Poly Haven, ambientCG, Poliigon, Quixel and Substance.

use crate::tiles::Map;
use std::path::Path;

/// Words that are written as one, with their parts.
const COMPOUNDS: [(&str, &str); 17] = [
    ("basecolor", "color"),
    ("basecolour", "color"),
    ("basemap", "color"),
    ("ambientocclusion", "ao"),
    ("normalgl", "normal gl"),
    ("norgl", "normal gl"),
    ("normalopengl", "normal gl"),
    ("normalogl", "normal gl"),
    ("normaldx", "normal dx"),
    ("nordx", "normal dx"),
    ("normaldirectx", "normal dx"),
    ("normalmap", "normal"),
    ("heightmap", "height"),
    ("occlusionroughnessmetallic", "ao rough metal"),
    ("metallicroughness", "metallic roughness"),
    ("metallicsmoothness", "metallic smoothness"),
    ("maskmap", "mask map"),
];
/// Three grey maps in red, green and blue, named by their initials.
const PACKED: [(&str, &str); 10] = [
    ("arm", "ao rough metal"),
    ("orm", "ao rough metal"),
    ("aorm", "ao rough metal"),
    ("rma", "rough metal ao"),
    ("rmo", "rough metal ao"),
    ("rmao", "rough metal ao"),
    ("mra", "metal rough ao"),
    ("mrao", "metal rough ao"),
    ("mro", "metal rough ao"),
    ("ordp", "ao rough disp"),
];
/// Unreal's names start with `T_`, and end in one of these.
const INITIALS: [(&str, &str); 8] = [
    ("b", "color"),
    ("bc", "color"),
    ("d", "diffuse"),
    ("n", "normal"),
    ("h", "height"),
    ("r", "rough"),
    ("m", "metal"),
    ("ord", "ao rough disp"),
];
/// Pictures that are none of our maps.
const OTHERS: &str = "alpha bent bump cavity curvature emission emissive fuzz idmap mask opacity refl scattering sheen \
    spec specular sss translucency transmission cube preview render sphere thumb thumbnail";

/// One map that a picture holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Content {
    pub map: Map,
    /// From red at 0 to alpha at 3, where it shares the picture with others.
    pub channel: Option<usize>,
    /// It is gloss, and so 1 − roughness.
    pub is_gloss: bool,
    /// Of a normal map, if the name tells.
    pub is_directx: Option<bool>,
    /// Where several pictures hold a map, the least of these wins.
    pub rank: u32,
}

/// A file's name as lower-case words, parted at punctuation, at capitals and round numbers.
pub(super) fn words_of(path: &Path) -> Vec<String> {
    let letters = Vec::from_iter(path.file_stem().unwrap_or_default().to_string_lossy().chars());
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |index| letters[index]);
        if before.is_lowercase() && letter.is_uppercase() || before.is_numeric() != letter.is_numeric() {
            spaced.push(' ');
        }
        spaced.extend(if letter.is_alphanumeric() { *letter } else { ' ' }.to_lowercase());
    }
    let spaced = format!(" {spaced} ").replace(" direct x ", " dx ").replace(" open gl ", " gl ");
    let mut words = Vec::from_iter(spaced.split_whitespace().map(String::from));
    // Poliigon ends each name in the size and then the workflow, as in `_COL_3K_METALNESS`.
    if let [.., role, _, size, workflow] = &words[..]
        && size == "k"
        && ["metalness", "specular"].contains(&workflow.as_str())
        && (role_of(role).is_some() || role.parse::<u32>().is_ok() && words.iter().any(|word| word == "var"))
    {
        words.pop();
    }
    if words.len() > 2 && words[0] == "t" {
        let last = words.len() - 1;
        words[last] = meaning(&INITIALS, &words[last]).unwrap_or(&words[last]).into();
    }
    words
}

fn meaning(table: &[(&str, &'static str)], word: &str) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == word).map(|(_, parts)| *parts)
}

/// The inner `None` is a picture that we have no use for.
fn role_of(word: &str) -> Option<Option<Content>> {
    let (map, rank) = match word {
        "color" | "colour" | "albedo" | "col" => (Map::Color, 0),
        "diff" | "diffuse" => (Map::Color, 1),
        "normal" | "normals" | "nor" | "nrm" | "norm" => (Map::Normal, 2),
        "roughness" | "rough" => (Map::Roughness, 0),
        "glossiness" | "gloss" | "smoothness" => (Map::Roughness, 2),
        "height" => (Map::Height, 0),
        "displacement" | "disp" => (Map::Height, 1),
        "occlusion" | "ao" | "occ" => (Map::Occlusion, 0),
        "metalness" | "metallic" | "metal" => (Map::Metalness, 0),
        _ => return OTHERS.split_whitespace().any(|other| other == word).then_some(None),
    };
    let is_gloss = map == Map::Roughness && rank > 0;
    Some(Some(Content { map, channel: None, is_gloss, is_directx: None, rank }))
}

/// The words that are left once each of `shared` has been taken out once. Those are the material's name.
pub(super) fn without(mut words: Vec<String>, shared: &[String]) -> Vec<String> {
    for word in shared {
        words.iter().position(|own| own == word).map(|index| words.remove(index));
    }
    words
}

/// The words that both have, as often as both have them.
pub(super) fn shared_by(first: Vec<String>, second: &[String]) -> Vec<String> {
    let own = without(first.clone(), second);
    without(first, &own)
}

/// The maps that a picture with these words in its name holds. The last words that name any decide.
pub(super) fn contents_of(words: &[String]) -> Vec<Content> {
    let parts = words.iter().map(|word| meaning(&COMPOUNDS, word).or(meaning(&PACKED, word)).unwrap_or(word));
    let words = Vec::from_iter(parts.flat_map(|parts| parts.split(' ')));
    let in_channels = |placed: &[(&str, usize)]| {
        let place = |&(word, channel): &(&str, usize)| {
            role_of(word).flatten().map(|own| Content { channel: Some(channel), rank: 3 + own.rank, ..own })
        };
        Vec::from_iter(placed.iter().filter_map(place))
    };
    // Unity's.
    if words.windows(2).any(|pair| pair == ["mask", "map"]) {
        return in_channels(&[("metal", 0), ("ao", 1), ("gloss", 3)]);
    }
    let Some(last) = words.iter().rposition(|word| role_of(word).is_some()) else { return Vec::new() };
    let run = words[..=last].iter().rev().map_while(|word| Some((*word, role_of(word)?)));
    let run = Vec::from_iter(run.map(|(word, role)| (word, role.map(|own| (own.map, own.is_gloss)))));
    let is_grey = |role: Option<(Map, bool)>| role.is_some_and(|(map, _)| !matches!(map, Map::Color | Map::Normal));
    match run[..] {
        [(blue, b), (green, g), (red, r), ..] if [r, g, b].into_iter().all(is_grey) && r != g && g != b && r != b => {
            in_channels(&[(red, 0), (green, 1), (blue, 2)])
        }
        // glTF's, and Unity's.
        [("roughness", _), ("metallic", _), ..] | [("metallic", _), ("roughness", _), ..] => {
            in_channels(&[("rough", 1), ("metal", 2)])
        }
        [("smoothness", _), ("metallic", _), ..] => in_channels(&[("metal", 0), ("gloss", 3)]),
        // Such as a specular colour, a bent normal, or Poly Haven's roughness with occlusion in it.
        [(_, Some(_)), ("specular" | "emissive" | "emission" | "scattering" | "sheen" | "sss" | "bent", _), ..]
        | [("ao", _), ("rough", _), ..] => Vec::new(),
        _ => Vec::from_iter(role_of(words[last]).flatten().map(|own| with_handedness(own, &words))),
    }
}

fn with_handedness(content: Content, words: &[&str]) -> Content {
    let has = |kinds: &[&str]| content.map == Map::Normal && words.iter().any(|word| kinds.contains(word));
    match (has(&["gl", "opengl", "ogl"]), has(&["dx", "directx"])) {
        (true, _) => Content { is_directx: Some(false), rank: 0, ..content },
        (_, true) => Content { is_directx: Some(true), rank: 1, ..content },
        _ => content,
    }
}
