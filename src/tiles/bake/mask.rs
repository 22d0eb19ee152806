//! Alpha as a mask: what is transparent in a photo is cropped away or painted over, and then avoided.

use crate::random::Random;
use crate::tiles::field::Field;
use crate::tiles::{Grid, Picture, Texel};
use glam::{IVec2, UVec2, Vec3};
use std::collections::VecDeque;

/// The least share of the box round the visible part that must be visible.
const LEAST_VISIBLE: f32 = 0.1;
/// Places that are tried for each piece of a hole.
const TRIALS: usize = 96;

/// The box round what is visible, with its holes filled from elsewhere in it. Alpha is 0 in those, and otherwise 255.
pub(super) fn visible_part(mut photo: Picture) -> Result<Picture, String> {
    let least = least_visible_alpha(&photo);
    photo.texels_mut().iter_mut().for_each(|texel| texel.color[3] = if texel.color[3] < least { 0 } else { 255 });
    if least == 0 {
        return Ok(photo);
    }
    let visible = Grid::cells(photo.size()).filter(|at| is_visible(&photo[*at]));
    let (low, high, count) =
        visible.fold((UVec2::MAX, UVec2::ZERO, 0), |(low, high, count), at| (low.min(at), high.max(at + 1), count + 1));
    if count == 0 || (count as f32) < LEAST_VISIBLE * (high - low).element_product() as f32 {
        return Err("is too transparent to bake: if its alpha is not meant as a mask, save it without alpha".into());
    }
    Ok(filled(photo.crop(low, high - low)))
}

pub(super) fn is_visible(texel: &Texel) -> bool {
    texel.color[3] > 127
}

/// Alpha may also hold height, and then it hides nothing: this is 0.
fn least_visible_alpha(photo: &Picture) -> u8 {
    let mut counts = [0_usize; 256];
    photo.texels().iter().for_each(|texel| counts[usize::from(texel.color[3])] += 1);
    let top = counts.iter().rposition(|count| *count > 0).unwrap_or(0);
    let mut hidden = photo.texels().iter().filter(|texel| texel.color[3] == 0).map(|texel| texel.color);
    match hidden.next() {
        None => 0,
        // A mask is mostly solid. Its soft edge goes too, since the hidden colour has often bled into that.
        Some(_) if 2 * counts[top] > photo.texels().len() - counts[0] => (top * 15 / 16).max(1) as u8,
        // Height has colour under its low places, but a cut-out has been wiped.
        Some(first) => hidden.all(|color| color == first).into(),
    }
}

/// Copies into each block of a hole the part of the photo that best continues what is round it, from the rim inward.
fn filled(photo: Picture) -> Picture {
    let (size, side) = (photo.size(), (photo.size().min_element() / 24).clamp(8, 96));
    let area =
        |block: UVec2| Grid::cells((size - block * side).min(UVec2::splat(side))).map(move |at| block * side + at);
    let mut reached = Field::from_fn((size + side - 1) / side, |block| area(block).any(|at| is_visible(&photo[at])));
    let mut waiting = VecDeque::from_iter(Grid::cells(reached.size).filter(|block| reached[*block]));
    let mut shifts = reached.map(|_| IVec2::ZERO);
    let mut known = Field::from_fn(size, |at| Some(photo[at]).filter(is_visible));
    let mut random = Random::new(0, 0);

    while let Some(block) = waiting.pop_front() {
        let beside = IVec2::AXES.map(|step| [step, -step].map(|step| block.wrapping_add_signed(step)));
        let beside = Vec::from_iter(beside.into_iter().flatten().filter(|other| other.cmplt(reached.size).all()));
        while let Some(gap) = area(block).find(|at| known[*at].is_none()) {
            // The neighbours' shifts come first, so that a hole is mostly filled by one unbroken piece.
            let anywhere =
                std::iter::repeat_with(|| IVec2::from(size.to_array().map(|n| random.below(n as usize) as i32)));
            let trials = beside.iter().map(|other| shifts[*other]).chain(anywhere.map(|at| at - gap.as_ivec2()));
            let scored = trials.filter(|shift| source(&photo, gap, *shift).is_some()).take(TRIALS);
            let scored = scored.map(|shift| (mismatch(&photo, &known, block * side, side, shift), shift));
            shifts[block] = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(IVec2::ZERO, |(_, shift)| shift);
            area(block).for_each(|at| known[at] = known[at].or(source(&photo, at, shifts[block])));
        }
        waiting.extend(beside.into_iter().filter(|other| !std::mem::replace(&mut reached[*other], true)));
    }
    Picture::from_fn(size, photo.maps(), |at| {
        let mut texel = known[at].unwrap_or_default();
        texel.color[3] = photo[at].color[3];
        texel
    })
}

fn source(photo: &Picture, at: UVec2, shift: IVec2) -> Option<Texel> {
    let from = at.wrapping_add_signed(shift);
    from.cmplt(photo.size()).all().then(|| photo[from]).filter(is_visible)
}

/// How badly the photo, shifted, fits a block and half a block round it.
fn mismatch(photo: &Picture, known: &Field<Option<Texel>>, corner: UVec2, side: u32, shift: IVec2) -> f32 {
    const SAMPLES: u32 = 16;
    /// As bad as two unrelated texels.
    const NO_SOURCE: f32 = 100.0;
    let color = |texel: Texel| Vec3::new(texel.color[0].into(), texel.color[1].into(), texel.color[2].into());
    let places = Grid::cells(UVec2::splat(SAMPLES))
        .map(|step| (corner + step * 2 * side / SAMPLES).wrapping_sub(UVec2::splat(side / 2)));
    let cost = |at: UVec2| match (known[at], source(photo, at, shift)) {
        (_, None) => NO_SOURCE,
        (None, _) => 0.0,
        (Some(old), Some(new)) => color(old).distance(color(new)),
    };
    places.filter(|at| at.cmplt(photo.size()).all()).map(cost).sum()
}
