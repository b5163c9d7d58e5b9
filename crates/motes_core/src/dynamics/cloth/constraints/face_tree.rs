//! A tree of boxes round a cloth's faces, which finds those near a ball's path.
//!
//! Its shape is built once, from the cloth at rest. Its boxes are fitted again whenever a particle
//! has drifted too far from where they were fitted, and a search makes up for less.

use bevy_math::{
    Vec3, Vec3A,
    bounding::{Aabb3d, BoundingVolume},
};

use super::set::ClothContext;
use crate::{
    dynamics::cloth::{model::ClothModel, particles::ClothParticles},
    simd::*,
};

/// The boxes are fitted again after a drift of this fraction of the cloth's spacing.
const MAX_DRIFT: f32 = 0.5;

#[derive(Debug, Default)]
pub(super) struct FaceTree {
    /// The corners of each face. A rope's segment repeats its second end. Each node has a range of
    /// these, and its children have the two halves.
    faces: Vec<[u32; 3]>,
    /// The nodes, depth first. One with n faces is followed by 2n - 2 descendants.
    boxes: Vec<Aabb3d>,
    /// For each slot, the box of its path in the substep that the boxes were fitted in.
    paths: Vec<Aabb3d>,
    /// Where those paths ended.
    fitted: [Vec<f32>; 3],
    /// No particle's path in this substep is farther outside the boxes than this.
    drift: f32,
}

/// A point that moves in a straight line, with a margin on each axis.
struct Sweep {
    start: Vec3A,
    inverse_motion: Vec3A,
    margin: f32,
}

impl Sweep {
    /// The slab test.
    #[inline]
    fn meets(&self, aabb: &Aabb3d) -> bool {
        let low = (aabb.min - self.margin - self.start) * self.inverse_motion;
        let high = (aabb.max + self.margin - self.start) * self.inverse_motion;
        low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
    }
}

impl FaceTree {
    /// Forgets the faces, after they have changed.
    pub fn clear(&mut self) {
        self.faces.clear();
    }

    /// Fits the boxes to this substep.
    pub fn fit(&mut self, particles: &ClothParticles, model: &ClothModel) {
        if self.faces.is_empty() {
            self.build(model);
        }
        self.paths.clear();
        self.paths.extend((0..model.topology.particle_count() as u32).map(|slot| {
            let (from, to) = (particles.previous_position(slot), particles.position(slot));
            Aabb3d { min: from.min(to), max: from.max(to) }
        }));
        for (axis, fitted) in self.fitted.iter_mut().enumerate() {
            let parts = particles.starts[axis].iter().zip(&*particles.deltas[axis]);
            fitted.clear();
            fitted.extend(parts.take(self.paths.len()).map(|(start, delta)| start + delta));
        }
        self.drift = 0.0;
        if !self.faces.is_empty() {
            fit_node(&mut self.boxes, &self.faces, &self.paths);
        }
    }

    /// Follows the particles, and fits the boxes again only if they have drifted far.
    pub fn follow(&mut self, particles: &ClothParticles, cloth: &ClothContext) {
        self.drift = dispatch!(cloth.simd, simd => self.measure_drift(simd, particles));
        if self.drift > MAX_DRIFT * cloth.model.spacing {
            self.fit(particles, cloth.model);
        }
    }

    #[inline(always)]
    fn measure_drift<S: Simd>(&self, simd: S, particles: &ClothParticles) -> f32 {
        let mut greatest = splat(simd, 0.0);
        for_lanes!(simd, self.paths.len(), |lanes| {
            let end = particles.load_positions(lanes) - lanes.load3(&self.fitted);
            let start = end - particles.load_motions(lanes);
            greatest = max(end.dot(end), max(start.dot(start), greatest));
        });
        greatest.as_slice().iter().copied().fold(0.0, f32::max).sqrt()
    }

    fn build(&mut self, model: &ClothModel) {
        let topology = &*model.topology;
        if topology.is_rope() {
            let segments = model.intact_stretch_edges().map(|(_, edge)| edge.slots);
            self.faces.extend(segments.map(|[a, b]| [a, b, b]));
        } else {
            self.faces.extend(model.faces().iter().map(|&face| topology.face_slots(face)));
        }
        sort_into_halves(&mut self.faces, &topology.rest_positions);
        self.boxes.resize(2 * self.faces.len(), Aabb3d { min: Vec3A::ZERO, max: Vec3A::ZERO });
    }

    /// Calls `each` with the faces that may come within `radius` of the path between two points.
    pub fn search(&self, [start, end]: [Vec3A; 2], radius: f32, mut each: impl FnMut([u32; 3])) {
        let motion = end - start;
        let motion =
            Vec3A::select(motion.abs().cmplt(Vec3A::splat(1e-20)), Vec3A::splat(1e-20), motion);
        let sweep = Sweep { start, inverse_motion: motion.recip(), margin: radius + self.drift };
        if !self.faces.is_empty() && (start + end).is_finite() {
            search_node(&self.boxes, &self.faces, &sweep, &mut each);
        }
    }
}

/// Splits the faces at the median along the axis that they are most spread on, and each half again.
fn sort_into_halves(faces: &mut [[u32; 3]], positions: &[Vec3]) {
    if faces.len() <= 2 {
        return;
    }
    let center = |face: &[u32; 3]| face.iter().map(|&slot| positions[slot as usize]).sum::<Vec3>();
    let (low, high) = faces
        .iter()
        .map(center)
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (axis, half) = ((high - low).max_position(), faces.len() / 2);
    faces.select_nth_unstable_by(half, |a, b| {
        center(a)[axis].total_cmp(&center(b)[axis]).then(a.cmp(b))
    });
    let (first, second) = faces.split_at_mut(half);
    sort_into_halves(first, positions);
    sort_into_halves(second, positions);
}

/// Fits the node that is first in `boxes`, and its descendants, and returns its box.
fn fit_node(boxes: &mut [Aabb3d], faces: &[[u32; 3]], paths: &[Aabb3d]) -> Aabb3d {
    let face_box =
        |[a, b, c]: [u32; 3]| paths[a as usize].merge(&paths[b as usize]).merge(&paths[c as usize]);
    boxes[0] = match *faces {
        [face] => face_box(face),
        [first, second] => {
            (boxes[1], boxes[2]) = (face_box(first), face_box(second));
            boxes[1].merge(&boxes[2])
        }
        _ => {
            let (first, second) = faces.split_at(faces.len() / 2);
            let first_box = fit_node(&mut boxes[1..], first, paths);
            first_box.merge(&fit_node(&mut boxes[2 * first.len()..], second, paths))
        }
    };
    boxes[0]
}

fn search_node(
    boxes: &[Aabb3d],
    faces: &[[u32; 3]],
    sweep: &Sweep,
    each: &mut impl FnMut([u32; 3]),
) {
    if !sweep.meets(&boxes[0]) {
        return;
    }
    if let [face] = *faces {
        return each(face);
    }
    let (first, second) = faces.split_at(faces.len() / 2);
    search_node(&boxes[1..], first, sweep, each);
    search_node(&boxes[2 * first.len()..], second, sweep, each);
}
