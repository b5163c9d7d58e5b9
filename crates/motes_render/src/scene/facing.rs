//! Turns `Billboard` entities that have no particles to the camera.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use motes_core::{
    effect::{Billboard, Facing},
    particles::Particles,
};
use motes_ecs::Placer;

/// An entity has one transform, so it can face one camera: the first to render its layers.
pub(crate) fn face_camera(
    billboards: Query<(Entity, &Billboard, Option<&RenderLayers>), Without<Particles>>,
    cameras: Query<(Entity, &Camera, Option<&RenderLayers>)>,
    mut placer: Placer,
) {
    for (entity, billboard, layers) in &billboards {
        let watching = cameras.iter().filter(|(_, camera, seen)| {
            camera.is_active && seen.unwrap_or_default().intersects(layers.unwrap_or_default())
        });
        let first = watching.min_by_key(|(_, camera, _)| camera.order);
        let Some((camera, own)) =
            first.and_then(|(camera, ..)| placer.global(camera).zip(placer.global(entity)))
        else {
            continue;
        };
        let rotation = match billboard.facing {
            Facing::Axis(axis) => {
                let to_camera = camera.translation() - own.translation();
                Transform::IDENTITY.aligned_by(Dir3::Y, axis, Dir3::Z, to_camera).rotation
            }
            _ => camera.rotation(),
        };
        placer.place(entity, |transform, parent| {
            transform.rotation =
                parent.map_or(rotation, |parent| parent.rotation().inverse() * rotation);
        });
    }
}
