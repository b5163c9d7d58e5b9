//! Turns `Billboard` entities that have no particles to the camera.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use motes_core::{
    effect::{Billboard, Facing},
    particles::Particles,
};
use motes_ecs::Placer;

/// An entity has one transform, so it can face one camera: the first to render its layers that is
/// not a mirror's.
pub(crate) fn face_camera(
    billboards: Query<(Entity, &Billboard, Option<&RenderLayers>), Without<Particles>>,
    cameras: Query<(Entity, &Camera, Option<&RenderLayers>)>,
    mut placer: Placer,
) {
    for (entity, billboard, layers) in &billboards {
        let watching = cameras.iter().filter(|(_, camera, seen)| {
            camera.is_active && seen.unwrap_or_default().intersects(layers.unwrap_or_default())
        });
        let first = watching.min_by_key(|(_, camera, _)| (camera.invert_culling, camera.order));
        let Some((camera, own)) =
            first.and_then(|(camera, ..)| placer.global(camera).zip(placer.global(entity)))
        else {
            continue;
        };
        let (up, front) = match billboard.facing {
            Facing::Axis(axis) => {
                (axis, (camera.translation() - own.translation()).reject_from(axis))
            }
            _ => (*camera.up(), *camera.back()),
        };
        placer.place(entity, |transform, parent| {
            // The parent may be mirrored or unevenly scaled. A direction goes into its frame by M⁻¹,
            // and a normal by Mᵀ. One that is scaled to nothing has no inverse.
            let matrix = parent.map_or(Mat3A::IDENTITY, |parent| parent.affine().matrix3);
            let (up, front) = (
                Dir3::new(matrix.inverse() * up).or(Dir3::new(matrix.transpose() * up)),
                Dir3::new(matrix.transpose() * front),
            );
            transform.align(Dir3::Y, up.unwrap_or(Dir3::Y), Dir3::Z, front.unwrap_or(Dir3::Z));
        });
    }
}
