//! Finds and reads the maps of a material.

use super::map_names::{Content, contents_of, shared_by, without, words_of};
use crate::files::{self, AtPath, Error, Fingerprint, Result};
use crate::tiles::{MANIFEST, Map, Picture};
use glam::UVec2;
use image::{DynamicImage, ImageBuffer, Luma};
use std::path::{Path, PathBuf};

/// The files of one material. A grey map whose name says that it is gloss, or packed with others, is read as that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    /// The photo.
    pub color: PathBuf,
    /// A normal map.
    pub normal: Option<PathBuf>,
    /// Whether the normal map has green down, as DirectX does.
    pub normal_is_directx: bool,
    /// Nothing says which kind the normal map is, so it is told from the map itself.
    pub normal_is_unlabelled: bool,
    /// A roughness map.
    pub roughness: Option<PathBuf>,
    /// A height map.
    pub height: Option<PathBuf>,
    /// An ambient occlusion map.
    pub occlusion: Option<PathBuf>,
    /// A metalness map.
    pub metalness: Option<PathBuf>,
}

impl Source {
    /// A photo by itself, or the maps in a folder or a zip file, told apart by their names.
    pub fn find(path: &Path) -> Result<Self> {
        Self::default().completed_from(path)
    }

    /// Whether a folder holds a picture that is named as a colour map.
    pub fn is_material(folder: &Path) -> bool {
        offers_in(folder).is_ok_and(|offers| offers.iter().any(|(_, content)| content.map == Map::Color))
    }

    /// As [`find`](Self::find), but the maps that it has already are kept, and not looked for.
    pub fn completed_from(mut self, path: &Path) -> Result<Self> {
        if !files::is_download(path) {
            return Ok(Self { color: path.to_owned(), ..self });
        }
        let offers = offers_in(path)?;
        let (color, _) = best_offer(&offers, Map::Color, path)?.ok_or_else(|| {
            Error::new(path, "holds no colour map, named like `Rock_Color.jpg` or `rock_diff_1k.jpg`")
        })?;
        // A folder beside the colour map's holds another size, or another material.
        let mut offers = offers.clone();
        offers.retain(|(file, _)| file.starts_with(color.parent().unwrap_or(path)));
        if self.normal_is_directx {
            offers.iter_mut().filter(|(_, own)| own.is_directx == Some(false)).for_each(|(_, own)| own.rank = u32::MAX);
        }
        if self.normal.is_none()
            && let Some((file, content)) = best_offer(&offers, Map::Normal, path)?
        {
            self.normal_is_unlabelled = content.is_directx.is_none() && !self.normal_is_directx;
            self.normal_is_directx |= content.is_directx == Some(true);
            self.normal = Some(file);
        }
        let greys = [&mut self.roughness, &mut self.height, &mut self.occlusion, &mut self.metalness];
        for (slot, map) in greys.into_iter().zip(&Map::ALL[2..]).filter(|(slot, _)| slot.is_none()) {
            *slot = best_offer(&offers, *map, path)?.map(|(file, _)| file);
        }
        Ok(Self { color, ..self })
    }

    /// Uses this normal map. It is taken for DirectX's kind if `directx` or its name says so.
    pub fn set_normal(&mut self, path: PathBuf, directx: bool) {
        let is_named_so = contents_of(&words_of(&path)).iter().any(|content| content.is_directx == Some(true));
        (self.normal, self.normal_is_directx, self.normal_is_unlabelled) = (Some(path), directx || is_named_so, false);
    }

    /// How each map is read, as in "roughness: rock_arm.png, green".
    pub fn describe(&self) -> Vec<String> {
        let describe = |(map, path): (Map, &PathBuf)| {
            let (channel, is_gloss) = self.reading_of(map, path);
            let notes = [
                channel.map(|channel| ["red", "green", "blue", "alpha"][channel]),
                is_gloss.then_some("inverted from gloss"),
                (map == Map::Normal && self.normal_is_directx).then_some("with green down"),
            ];
            let notes: String = notes.into_iter().flatten().map(|note| format!(", {note}")).collect();
            format!("{}: {}{notes}", map.name(), path.file_name().unwrap_or_default().display())
        };
        self.maps().map(describe).collect()
    }

    /// The channel that holds a map, if not all do, and whether that is gloss.
    fn reading_of(&self, map: Map, path: &Path) -> (Option<usize>, bool) {
        let words = without(words_of(path), &words_of(&self.color));
        let content = contents_of(&words).into_iter().find(|content| content.map == map);
        content.map_or((None, false), |content| (content.channel, content.is_gloss))
    }

    /// Each map that it has, colour first.
    pub fn maps(&self) -> impl Iterator<Item = (Map, &PathBuf)> {
        let further =
            [&self.normal, &self.roughness, &self.height, &self.occlusion, &self.metalness].map(Option::as_ref);
        Map::ALL
            .into_iter()
            .zip([Some(&self.color)].into_iter().chain(further))
            .filter_map(|(map, path)| Some((map, path?)))
    }

    /// All of its files.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.maps().map(|(_, path)| path)
    }

    /// The pictures in a folder or a zip file that are not among those.
    pub fn left_out_of(&self, folder: &Path) -> Vec<PathBuf> {
        let is_left_out = |file: &PathBuf| files::is_picture(file) && self.files().all(|used| used != file);
        files::list_download(folder).into_iter().flatten().filter(is_left_out).collect()
    }

    /// The contents of all its files.
    pub fn fingerprints(&self) -> Result<Vec<Fingerprint>> {
        self.files().map(|file| Fingerprint::of(file)).collect()
    }

    /// Reads them into one picture, with green up.
    pub fn read(&self) -> Result<Picture> {
        let mut picture = Picture::from_color(exposed(files::read_color_picture(&self.color)?));
        for (map, path) in self.maps().skip(1) {
            let ((channel, is_gloss), mut image) = (self.reading_of(map, path), files::read_picture(path)?);
            if let Some(channel) = channel {
                let all = image.into_rgba16();
                image = ImageBuffer::from_fn(all.width(), all.height(), |x, y| Luma([all[(x, y)][channel]])).into();
            }
            if is_gloss {
                image.invert();
            }
            picture.set_map(map, image).at(path)?;
        }
        let is_found_to_be_directx = self.normal_is_unlabelled && has_green_down(&picture);
        if is_found_to_be_directx {
            log::info!("the normal map's slopes fit a surface only with green down; --normal takes it as it is");
        }
        if self.normal_is_directx || is_found_to_be_directx {
            picture.texels_mut().iter_mut().for_each(|texel| texel.normal[1] = 255 - texel.normal[1]);
        }
        Ok(picture)
    }
}

/// A photo of floats may hold radiance in any unit. If more than its glints would burn out, it is dimmed to fit.
fn exposed(photo: DynamicImage) -> DynamicImage {
    if !matches!(photo, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return photo;
    }
    let mut light = photo.into_rgba32f();
    let mut peaks: Vec<_> = light.pixels().map(|pixel| pixel[0].max(pixel[1]).max(pixel[2])).collect();
    let rank = (peaks.len() - 1) * 99 / 100;
    let white = peaks.select_nth_unstable_by(rank, f32::total_cmp).1.max(1.0);
    light.pixels_mut().for_each(|pixel| pixel.0[..3].iter_mut().for_each(|value| *value /= white));
    light.into()
}

/// A picture, and one map that it holds.
type Offer = (PathBuf, Content);

fn offers_in(download: &Path) -> Result<Vec<Offer>> {
    let all = files::list_download(download)?;
    // An earlier bake may have been saved inside the folder, and Quixel ships small copies of its maps.
    let is_aside = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        folder != download
            && (name.starts_with("thumb") || name.starts_with("preview") || all.contains(&folder.join(MANIFEST)))
    };
    let pictures = all.iter().filter(|file| files::is_picture(file));
    let pictures = pictures.filter(|file| !file.ancestors().take_while(|part| *part != download).skip(1).any(is_aside));
    let named =
        Vec::from_iter(pictures.map(|file| (file, words_of(file))).filter(|(_, words)| !contents_of(words).is_empty()));
    let offers_of = |(file, words): &(&PathBuf, Vec<String>)| {
        let others = named.iter().filter(|(other, own)| other.parent() == file.parent() && own != words);
        let shared =
            others.fold(None, |shared, (_, own)| Some(shared_by(shared.unwrap_or_else(|| words.clone()), own)));
        // A folder of nothing but two kinds of normal map shares the word that matters.
        let shared =
            shared.filter(|shared| named.iter().any(|(_, own)| !contents_of(&without(own.clone(), shared)).is_empty()));
        let file = (*file).clone();
        contents_of(&without(words.clone(), &shared.unwrap_or_default()))
            .into_iter()
            .map(move |own| (file.clone(), own))
    };
    Ok(named.iter().flat_map(offers_of).collect())
}

/// The nearest and most direct picture of a map. It fails if two different ones are as good.
fn best_offer(offers: &[Offer], map: Map, download: &Path) -> Result<Option<Offer>> {
    let standing = |(file, content): &Offer| (!files::is_readable_picture(file), file.iter().count(), content.rank);
    let of_map = offers.iter().filter(|(_, content)| content.map == map);
    let best = of_map.clone().map(standing).min();
    let mut tied = Vec::from_iter(of_map.filter(|offer| Some(standing(offer)) == best));
    // The same map is often there in two formats, with 8 and 16 bits, or in numbered variants.
    let essence = |file: &Path| {
        let words = words_of(file);
        let is_detail = |index: &usize| words[*index] == "16" || *index > 0 && words[index - 1] == "var";
        (
            file.parent().map(Path::to_owned),
            Vec::from_iter((0..words.len()).filter(|index| !is_detail(index)).map(|index| words[index].clone())),
        )
    };
    if let Some((other, _)) = tied.iter().find(|(file, _)| essence(file) != essence(&tied[0].0)) {
        let both = format!("{} and {}", tied[0].0.display(), other.display());
        return Err(Error::new(download, format!("holds both {both}: name the files, or the folder, to use")));
    }
    // Lossless and deep ones come first.
    tied.sort_by_key(|(file, _)| {
        (!words_of(file).contains(&"16".into()), matches!(files::extension_of(file).as_str(), "jpg" | "jpeg" | "webp"))
    });
    Ok(tied.first().map(|offer| (*offer).clone()))
}

/// The slopes of any surface have no curl: the one across changes downward as the one down changes across. With green
/// the wrong way up, those two changes are opposed.
fn has_green_down(picture: &Picture) -> bool {
    /// Of their correlation, which is near 1 or −1 in a true normal map.
    const CLEAR: f64 = 0.2;
    let (mut product, mut squares) = (0.0, [0.0; 2]);
    for at in crate::tiles::Grid::cells(picture.size() - 1) {
        let normal = |x, y, axis: usize| f64::from(picture[at + UVec2::new(x, y)].normal[axis]);
        let across_downward = normal(0, 1, 0) + normal(1, 1, 0) - normal(0, 0, 0) - normal(1, 0, 0);
        let green_across = normal(1, 0, 1) + normal(1, 1, 1) - normal(0, 0, 1) - normal(0, 1, 1);
        product += across_downward * green_across;
        squares = [squares[0] + across_downward.powi(2), squares[1] + green_across.powi(2)];
    }
    product > CLEAR * (squares[0] * squares[1]).sqrt()
}
