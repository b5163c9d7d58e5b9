//! Marks the camera that shows the effect.

use bevy::prelude::*;

#[derive(Component)]
pub struct SceneCamera;
