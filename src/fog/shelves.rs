//! Packs boxes into a 3D image: in rows, the rows in slabs, and the slabs one behind another.

use glam::UVec3;

/// It wastes least if the boxes come largest first.
pub(super) struct Shelves {
    width: u32,
    /// Where the next box goes if it fits, and how far the present row and slab reach.
    next: UVec3,
    row_end: u32,
    slab_end: u32,
}

impl Shelves {
    /// Starts to pack an image that is as tall as it is wide.
    pub fn new(width: u32) -> Self {
        Self { width, next: UVec3::ZERO, row_end: 0, slab_end: 0 }
    }

    /// Returns the box's least corner.
    pub fn place(&mut self, size: UVec3) -> UVec3 {
        if self.next.x + size.x > self.width {
            self.next = UVec3::new(0, self.row_end, self.next.z);
        }
        if self.next.y + size.y > self.width {
            (self.next, self.row_end) = (UVec3::Z * self.slab_end, 0);
        }
        let corner = self.next;
        self.next.x += size.x;
        self.row_end = self.row_end.max(corner.y + size.y);
        self.slab_end = self.slab_end.max(corner.z + size.z);
        corner
    }

    /// Returns the size of an image that holds all that has been placed.
    pub fn size(&self) -> UVec3 {
        UVec3::new(self.width, self.width, self.slab_end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn boxes_of_any_sizes_lie_apart_and_inside_the_image() {
        let (mut shelves, mut random) = (Shelves::new(32), Random::new(1, 0));
        let sizes = Vec::from_iter((0..200).map(|_| UVec3::ONE.map(|_| 1 + random.below(32) as u32)));
        let boxes = Vec::from_iter(sizes.into_iter().map(|size| (shelves.place(size), size)));
        for (index, &(corner, size)) in boxes.iter().enumerate() {
            assert!((corner + size).cmple(shelves.size()).all());
            let overlaps =
                |&(other, its): &(UVec3, UVec3)| corner.cmplt(other + its).all() && other.cmplt(corner + size).all();
            assert!(!boxes[..index].iter().any(overlaps));
        }
    }
}
