//! What the renderer tells the simulation.

use bevy::prelude::*;

/// On a cloth, a collider or a force field whose settings are still to come from an asset.
#[derive(Component, Debug, Default)]
pub struct AwaitsAsset;

/// Where the active cameras are.
#[derive(Resource, Default)]
pub struct Viewers(pub Vec<Vec3>);
