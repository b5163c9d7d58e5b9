//! How a running cloth follows the character that wears it.

use std::sync::Arc;

use bevy_math::{Mat3A, Vec3};

use super::{
    changes::{Changes, copy_settings},
    character::{Garment, SkeletonPose, Skin},
    instance::ClothInstance,
    model::ClothModel,
    pins::PinTarget,
};
use crate::{effect::Cloth, particles::Particles, pose::Pose, step::StepContext};

/// Its lengths are worked out again once its character's scale has changed by this fraction.
const SCALE_TOLERANCE: f32 = 0.002;

impl ClothInstance {
    /// The garment that it is, if a character wears it.
    pub fn garment(&self) -> Option<&Arc<Garment>> {
        self.model.skin.as_ref().map(|skin| &skin.garment)
    }

    /// What [`update`](Self::update) is for a cloth that a character wears. A new garment is laid out as it is skinned in `pose`.
    pub fn wear(
        &mut self,
        settings: &Cloth,
        garment: &Arc<Garment>,
        pool: &mut Particles,
        pose: &SkeletonPose,
    ) {
        let is_new = self.garment().is_none_or(|own| !Arc::ptr_eq(own, garment));
        let layout = is_new || !self.fits(pool);
        let changes = Changes {
            topology: is_new,
            pins: is_new,
            layout,
            ..Changes::between(&self.model.settings, settings)
        };
        copy_settings(&mut self.model.settings, settings);
        if is_new {
            self.model.topology = garment.topology.clone();
            self.model.pins.select(garment.pins.clone(), 1);
        }
        if layout {
            self.lay_out(pool, &Pose::IDENTITY);
            let skin = self.model.skin.insert(Skin::new(garment.clone(), pose, pool));
            self.model.stretch = Mat3A::IDENTITY * skin.scale;
        }
        self.refresh(pool, changes.with_dependents());
    }

    /// Keeps the settings of such a cloth, which has no character and so no particles.
    pub fn take_off(&mut self, settings: &Cloth, pool: &mut Particles) {
        copy_settings(&mut self.model.settings, settings);
        self.model.skin = None;
        pool.clear();
    }

    /// What [`aim_pins`](Self::aim_pins) is for such a cloth. `pose` is that at the end of the step.
    pub fn follow_skeleton(
        &mut self,
        pool: &mut Particles,
        pose: &SkeletonPose,
        has_teleported: bool,
        step: &StepContext,
        grab: Option<(u32, Vec3)>,
    ) {
        let ClothModel { skin: Some(skin), settings, topology, pins, stretch, .. } =
            &mut self.model
        else {
            return;
        };
        skin.follow(pose, has_teleported, pool, &settings.skin, (step.dt as f32, step.simd.get()));
        pins.targets.clear();
        pins.targets.extend(
            pins.selection
                .particles
                .iter()
                .map(|it| PinTarget { slot: it.slot, position: skin.place(it.slot) }),
        );
        if let Some((particle, target)) = grab {
            pins.grab(pool, topology, particle, target);
        }
        if (skin.scale - stretch.x_axis.x).abs() > SCALE_TOLERANCE * skin.scale {
            *stretch = Mat3A::IDENTITY * skin.scale;
            self.refresh(pool, Changes { rest_lengths: true, ..Changes::default() });
        }
        self.model.update_tethers();
    }

    /// Lists where such a cloth's particles are drawn on its character in `pose`. Drawing is `rewind` seconds behind the pool.
    pub fn draw_on(
        &mut self,
        pose: &SkeletonPose,
        pool: &Particles,
        step: &StepContext,
        rewind: f32,
        drawn: &mut Vec<Vec3>,
    ) {
        let ClothModel { skin: Some(skin), settings, .. } = &mut self.model else { return };
        let t = 1.0 - (rewind / (step.dt as f32).max(1e-9)).min(1.0);
        let radius = 0.5 * settings.thickness * self.effect_scale;
        skin.draw(pose, pool, (t, radius, step.simd.get()), &settings.skin, drawn);
    }
}
