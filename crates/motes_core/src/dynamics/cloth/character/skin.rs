//! How one cloth follows its character's skeleton.

use std::sync::Arc;

use bevy_math::{Affine3A, Mat3A, Vec3, Vec3A};
use fearless_simd::Level;

use super::{
    capsule::{CapsuleQuery, TaperedCapsule},
    garment::Garment,
    inertia::{CarrierMotion, Inertia},
    limits::{Columns, Limits, SETTLING_PASSES, SkinnedPlaces, load, store},
};
use crate::{
    effect::Skinning,
    particles::{Bounds, Particles},
    simd::*,
    skinning::mean_scale,
};

/// A character at one moment, in the world.
#[derive(Debug, Clone, Default)]
pub struct SkeletonPose {
    /// For each of a garment's joints, the map from the rest pose.
    pub joints: Vec<Affine3A>,
    /// The capsules of its body.
    pub body: Vec<TaperedCapsule>,
}

/// The running state of a cloth that a character wears.
#[derive(Debug)]
pub(crate) struct Skin {
    pub garment: Arc<Garment>,
    /// At the start of the step, and at its end.
    places: [SkinnedPlaces; 2],
    pub body: [Vec<TaperedCapsule>; 2],
    /// The map of the joint that carries it, at the end of the step.
    carrier: Affine3A,
    /// How many times its size at rest it is then.
    pub scale: f32,
    inertia: Inertia,
    /// The working memory for what is drawn.
    drawn: (SkinnedPlaces, Columns, Vec<CapsuleQuery>),
}

fn get([x, y, z]: &Columns, slot: usize) -> Vec3A {
    Vec3A::new(x[slot], y[slot], z[slot])
}

impl Garment {
    fn limits<'a>(
        &'a self,
        settings: &Skinning,
        scale: f32,
        places: &'a SkinnedPlaces,
        body: &'a [CapsuleQuery],
    ) -> Limits<'a> {
        Limits {
            places: [places; 2],
            t: 1.0,
            origin: Vec3::ZERO,
            freedom: &self.freedom,
            factor: scale * settings.max_distance,
            gaps: &self.gaps,
            scale,
            back_stop: settings.back_stop,
            body,
            slop: 1e-3 * scale * self.length,
        }
    }

    fn skin(&self, joints: &[Affine3A], places: &mut SkinnedPlaces, level: Level) {
        let count = self.influences.len();
        places.positions.iter_mut().chain(&mut places.normals).for_each(|column| column.fit(count));
        let [x, y, z] = places.positions.each_mut().map(|column| &mut column[..count]);
        let [nx, ny, nz] = places.normals.each_mut().map(|column| &mut column[..count]);
        for (slot, influences) in self.influences.iter().enumerate() {
            let map = influences.blend(joints);
            (x[slot], y[slot], z[slot]) =
                map.transform_point3a(self.topology.rest_positions[slot].into()).into();
            (nx[slot], ny[slot], nz[slot]) = (map.matrix3 * self.normals[slot]).into();
        }
        dispatch!(level, simd => for_lanes!(simd, count, |lanes| {
            let (normals, _) = load(lanes, &places.normals).direction_and_length();
            store(lanes, &mut places.normals, normals);
        }));
    }
}

impl Skin {
    /// Puts the pool's particles at their skinned places, at rest.
    pub fn new(garment: Arc<Garment>, pose: &SkeletonPose, pool: &mut Particles) -> Self {
        let (places, body, inertia, drawn) = Default::default();
        let mut skin =
            Self { garment, places, body, carrier: Affine3A::IDENTITY, scale: 1.0, inertia, drawn };
        skin.reset(pose, pool);
        skin
    }

    fn reset(&mut self, pose: &SkeletonPose, pool: &mut Particles) {
        for end in 0..2 {
            self.garment.skin(&pose.joints, &mut self.places[end], SimdLevel::default().get());
            self.body[end].clone_from(&pose.body);
        }
        (self.carrier, self.inertia) = (pose.joints[self.garment.carrier], Inertia::default());
        self.scale = mean_scale(&self.carrier);
        pool.before_forces.fill(Vec3::ZERO);
        let mut columns = pool.columns_mut();
        for slot in 0..columns.len() {
            columns.set_position(slot, get(&self.places[1].positions, slot).into());
            columns.set_velocity(slot, Vec3::ZERO);
        }
        columns.save_previous();
    }

    /// A particle's skinned place at the end of the step.
    pub fn place(&self, slot: u32) -> Vec3 {
        get(&self.places[1].positions, slot as usize).into()
    }

    /// Takes the pose at the end of a new step, and carries the cloth through the part of the motion that it is not to feel.
    pub fn follow(
        &mut self,
        pose: &SkeletonPose,
        has_teleported: bool,
        pool: &mut Particles,
        settings: &Skinning,
        (dt, level): (f32, Level),
    ) {
        let (garment, carrier) = (&*self.garment, pose.joints[self.garment.carrier]);
        let motion = CarrierMotion {
            pivots: [self.carrier, carrier].map(|map| map.transform_point3a(garment.pivot)),
            linear: carrier.matrix3 * self.carrier.matrix3.inverse(),
            has_teleported,
            length: garment.length * mean_scale(&carrier),
            dt,
        };
        let unfelt = self.inertia.unfelt(&motion, settings);
        // A character that is scaled to nothing has no motion to measure.
        if !unfelt.is_finite() || !(1e-3..1e3).contains(&mean_scale(&unfelt)) {
            return self.reset(pose, pool);
        }
        (self.carrier, self.scale) = (carrier, mean_scale(&carrier));
        self.places.swap(0, 1);
        garment.skin(&pose.joints, &mut self.places[1], level);
        self.body.swap(0, 1);
        self.body[1].clone_from(&pose.body);
        if self.body[0].len() == pose.body.len() {
            self.body[0].iter_mut().for_each(|capsule| *capsule = capsule.transformed(&unfelt));
        } else {
            self.body[0].clone_from(&pose.body);
        }
        self.carry(&unfelt, pool, level);
    }

    fn carry(&mut self, map: &Affine3A, pool: &mut Particles, level: Level) {
        // Velocities turn about the character's own, and keep what the step's forces have added.
        let (felt, turn) = (Vec3::from(self.inertia.felt_velocity), map.matrix3 / mean_scale(map));
        let (mut before, places) = (std::mem::take(&mut pool.before_forces), &mut self.places[0]);
        let mut columns = pool.columns_mut();
        if !map.matrix3.abs_diff_eq(Mat3A::IDENTITY, 1e-4) {
            for (index, velocity) in before.iter_mut().enumerate() {
                let change = map.matrix3 * (*velocity - felt) + felt - *velocity;
                *velocity += change;
                columns.set_velocity(index, columns.velocity_of(index) + change);
            }
        }
        dispatch!(level, simd => for_lanes!(simd, columns.len(), |lanes| {
            let moved = lanes.load3(&columns.position).transformed(map);
            lanes.store3(&mut columns.position, moved);
            let (position, normal) = (load(lanes, &places.positions), load(lanes, &places.normals));
            store(lanes, &mut places.positions, position.transformed(map));
            store(lanes, &mut places.normals, normal.mapped(&turn));
        }));
        pool.before_forces = before;
    }

    /// Adds `offset` to every position in the world that it keeps.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.carrier.translation += offset.to_vec3a();
        for (places, body) in self.places.iter_mut().zip(&mut self.body) {
            for (column, shift) in places.positions.iter_mut().zip(offset.to_array()) {
                column.iter_mut().for_each(|it| *it += shift);
            }
            body.iter_mut()
                .flat_map(|capsule| &mut capsule.ends)
                .for_each(|end| *end += offset.to_vec3a());
        }
    }

    /// The limits a fraction `t` through the step.
    pub fn limits<'a>(
        &'a self,
        settings: &Skinning,
        t: f32,
        origin: Vec3A,
        body: &'a [CapsuleQuery],
    ) -> Limits<'a> {
        let at_end = self.garment.limits(settings, self.scale, &self.places[1], body);
        Limits { places: self.places.each_ref(), t, origin: origin.into(), ..at_end }
    }

    /// Lists where the particles are drawn on a character in this pose. Each has the offset from its skinned place that
    /// it had a fraction `t` through the last step, as far as the limits allow.
    pub fn draw(
        &mut self,
        pose: &SkeletonPose,
        pool: &Particles,
        (t, radius, level): (f32, f32, Level),
        settings: &Skinning,
        out: &mut Vec<Vec3>,
    ) {
        let (garment, (places, positions, body), columns) =
            (&*self.garment, &mut self.drawn, pool.columns());
        let carrier = pose.joints[garment.carrier];
        // A flip or a sudden turn is shown at once. A steady turn is not, or the cloth would turn and come back in each step.
        let linear = carrier.matrix3 * self.carrier.matrix3.inverse();
        let linear = if linear.is_finite() && !linear.abs_diff_eq(Mat3A::IDENTITY, 0.3) {
            linear
        } else {
            Mat3A::IDENTITY
        };
        garment.skin(&pose.joints, places, level);
        positions.iter_mut().for_each(|column| column.fit(pool.len()));
        dispatch!(level, simd => for_lanes!(simd, pool.len(), |lanes| {
            let first = lanes.load3(&columns.previous) - load(lanes, &self.places[0].positions);
            let last = lanes.load3(&columns.position) - load(lanes, &self.places[1].positions);
            store(lanes, positions, load(lanes, &places.positions) + (first + (last - first).times(t)).mapped(&linear));
        }));

        let bounds = Bounds::of_points(
            positions.each_ref().map(|column| &column[..pool.len()]),
            SimdLevel::default(),
        );
        body.clear();
        body.extend(
            pose.body
                .iter()
                .filter(|it| it.comes_near(&bounds, 0.25 * garment.length * mean_scale(&carrier)))
                .map(|it| it.query(Vec3A::ZERO, radius)),
        );
        let limits = garment.limits(settings, mean_scale(&carrier), places, body);
        dispatch!(level, simd => for_lanes!(simd, limits.freedom.len(), |lanes| {
            let settled = limits.apply(lanes, load(lanes, positions), SETTLING_PASSES);
            store(lanes, positions, settled);
        }));
        out.extend((0..pool.len()).map(|slot| Vec3::from(get(positions, slot))));
    }
}
