//! Tells the simulation where the cameras are, and which effects they see.

use bevy::{
    camera::primitives::{Aabb, Frustum, Sphere},
    math::bounding::BoundingVolume,
    prelude::*,
};
use motes_core::effect::ParticleLights;
use motes_ecs::{EffectParts, Exposure, Viewers};

use super::bounds::ParticleBounds;

/// Lists the positions of the active cameras, from which `thinning` is measured.
pub(crate) fn locate(cameras: Query<(&Camera, &GlobalTransform)>, mut viewers: ResMut<Viewers>) {
    viewers.0.clear();
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    viewers.0.extend(active.map(|(_, transform)| transform.translation()));
}

/// Notes whether a camera can see each effect that pauses when none does. With no camera, they all play.
pub(crate) fn expose(
    cameras: Query<(&Camera, &Projection, &GlobalTransform)>,
    mut effects: Query<(&mut Exposure, &GlobalTransform, &EffectParts)>,
    parts: Query<(&ParticleBounds, Option<&ParticleLights>, Option<(&Aabb, &GlobalTransform)>)>,
    mut frusta: Local<Vec<Frustum>>,
) {
    // Bevy updates a camera's own frustum later in the frame, too late for a cut.
    frusta.clear();
    let active = cameras.iter().filter(|(camera, ..)| camera.is_active);
    frusta.extend(active.map(|(_, lens, transform)| lens.compute_frustum(transform)));
    for (mut exposure, transform, own) in &mut effects {
        let (center, axes) = (transform.translation_vec3a(), transform.affine().matrix3);
        let scale = axes.x_axis.length().max(axes.y_axis.length()).max(1e-9);
        if !exposure.is_paused() {
            for (bounds, lights, surface) in parts.iter_many(own.iter()) {
                let particles =
                    bounds.get().map(|it| ((it.center() - center).abs() + it.half_size()).length());
                let cloth = surface.map(|(it, place)| {
                    place.affine().transform_point3a(it.center).distance(center)
                        + place.radius_vec3a(it.half_extents)
                });
                let reach =
                    particles.or(cloth).unwrap_or(0.0) + lights.map_or(0.0, |it| it.range * scale);
                exposure.radius = exposure.radius.max(reach / scale);
            }
        }
        let sphere = Sphere { center, radius: exposure.radius * scale };
        exposure.is_seen =
            frusta.is_empty() || frusta.iter().any(|it| it.intersects_sphere(&sphere, false));
    }
}
