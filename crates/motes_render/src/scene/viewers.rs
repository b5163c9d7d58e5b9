//! Tells the simulation where the cameras are.

use bevy::prelude::*;
use motes_ecs::Viewers;

/// Lists the positions of the active cameras, from which `thinning` is measured.
pub(crate) fn locate(cameras: Query<(&Camera, &GlobalTransform)>, mut viewers: ResMut<Viewers>) {
    viewers.0.clear();
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    viewers.0.extend(active.map(|(_, transform)| transform.translation()));
}
