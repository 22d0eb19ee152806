//! Decides how each volume is drawn: by a closed form in the froxels, marched, or summed with many others first.

use super::bodies::{Body, Form};
use super::density::HeldGrid;
use super::key_times::KeyTimes;
use super::piles::{self, Pile};
use super::{MAX_VOLUMES, Volume, VolumeMode};
use crate::gpu::Result;
use std::borrow::Cow;

/// Past this optical thickness, a volume's limb, and its edge against another, are too sharp for the froxels' columns.
const DENSE: f64 = 4.0;

/// A frame's volumes with their forms. Members of piles come last. The view has no say in them, and nor has the time,
/// unless a crowd of volumes gathers or drifts apart.
pub(super) struct Forms<'a> {
    volumes: Vec<(Cow<'a, Volume>, Form)>,
    grids: &'a [HeldGrid],
}

impl<'a> Forms<'a> {
    pub fn of(volumes: &'a [Volume], grids: &'a [HeldGrid], time: f64) -> Result<Self> {
        let unpiled = Self::unpiled(volumes, grids)?;
        let at_rest = unpiled.bodies_at(0.0)?;
        let at_key = unpiled.bodies_at(KeyTimes::round(time, &at_rest, &[], 1.0).current)?;
        let mut piles = piles::find([&at_rest, &at_key], 3 * volumes.len() > 2 * MAX_VOLUMES);
        let mut alone = Vec::from_iter(unpiled.volumes.iter().cloned().map(Some));
        // A pile takes up a place in the buffers. Those that are only for speed go without, if there are too few.
        let room = MAX_VOLUMES - volumes.len();
        piles.sort_by_key(|pile| !pile.is_of_crowd);
        piles.truncate(room.max(piles.partition_point(|pile| pile.is_of_crowd)));
        piles.iter().flat_map(|pile| &pile.members).for_each(|&index| alone[index] = None);
        (room..piles.len()).for_each(|_| leave_one_out(&mut piles, &at_rest));

        let (mut shown, mut members) = (Vec::from_iter(alone.into_iter().flatten()), Vec::new());
        let first_member = shown.len() + piles.len();
        for Pile { members: indices, whole, is_rigid, .. } in piles {
            let bodies = indices.iter().map(|&index| &at_rest[index]);
            let total: f32 = bodies.clone().map(|body| body.extinction().element_sum()).sum();
            let share = |body: &Body| body.extinction().element_sum() / total;
            let filled = bodies.map(|body| f64::from(share(body)) * body.usual_density() * body.bounds.space());
            let (usual_density, start) =
                (filled.sum::<f64>() / whole.size.unwrap_or_default().element_product(), first_member + members.len());
            let member = |&index: &usize| (Cow::Borrowed(&volumes[index]), Form::Member(share(&at_rest[index])));
            members.extend(indices.iter().map(member));
            let form = Form::Pile { members: start..start + indices.len(), usual_density, is_rigid };
            shown.push((Cow::Owned(whole), form));
        }
        shown.append(&mut members);
        Ok(Self { volumes: shown, grids })
    }

    fn unpiled(volumes: &'a [Volume], grids: &'a [HeldGrid]) -> Result<Self> {
        let is_thick =
            |volume| Ok(is_plain(volume) && Body::new(volume, &Form::Plain, 0.0, grids)?.thickness() > DENSE);
        let thick = volumes.iter().map(is_thick).collect::<Result<Vec<_>>>()?;
        let has_dense = should_march(volumes.iter().zip(&thick).filter(|(_, is_thick)| **is_thick).map(|own| own.0));
        let with_form = |(volume, is_thick): (&'a Volume, bool)| {
            let closed = if has_dense && is_thick { Form::Dense } else { Form::Plain };
            (Cow::Borrowed(volume), if volume.is_textured() { Form::Textured } else { closed })
        };
        Ok(Self { volumes: volumes.iter().zip(thick).map(with_form).collect(), grids })
    }

    pub fn bodies_at(&self, time: f64) -> Result<Vec<Body<'_>>> {
        self.volumes.iter().map(|(volume, form)| Body::new(volume, form, time, self.grids)).collect()
    }
}

/// Whether some of the volumes would be dense if they were thick enough.
pub(super) fn may_have_dense(volumes: &[Volume]) -> bool {
    should_march(volumes.iter().filter(|volume| is_plain(volume)))
}

/// A lone even volume is left to the froxels, which keep its hard edges exact to the pixel.
fn should_march<'a>(mut thick: impl Iterator<Item = &'a Volume>) -> bool {
    thick.next().is_some_and(|first| first.core.is_some() || thick.next().is_some())
}

fn is_plain(volume: &Volume) -> bool {
    !volume.is_textured() && volume.mode == VolumeMode::Add
}

/// Frees a place by dropping the largest pile's faintest member. The pile's other members make up its density.
fn leave_one_out(piles: &mut [Pile], bodies: &[Body]) {
    if let Some(Pile { members, .. }) = piles.iter_mut().max_by_key(|pile| pile.members.len()) {
        members.sort_by(|a, b| bodies[*b].thickness().total_cmp(&bodies[*a].thickness()));
        members.pop();
    }
}
