//! Wiring.

use bevy::{
    camera::visibility::VisibilitySystems, light::SimulationLightSystems, prelude::*,
    render::RenderApp,
};
use motes_core::effect::Emitter;
use motes_ecs::{FrameSystems, MotesFrame, MotesUpdate, ParticleEffect};

use crate::{
    ParticleMesh, ParticleTexture, gpu,
    scene::{bounds, facing, library, look, ready},
};

/// Draws particles. In an app with no renderer it does nothing.
pub struct DrawingPlugin;

impl Plugin for DrawingPlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<ParticleEffect, Visibility>()
            .register_required_components::<Emitter, Visibility>()
            .register_required_components::<Emitter, look::Drawn>()
            .register_type::<ParticleTexture>()
            .register_type::<ParticleMesh>()
            .init_resource::<ready::DrawStats>()
            .configure_sets(
                PostUpdate,
                MotesUpdate
                    .before(VisibilitySystems::UpdateFrusta)
                    .before(VisibilitySystems::CalculateBounds)
                    .before(VisibilitySystems::VisibilityPropagate)
                    .before(SimulationLightSystems::UpdateBounds)
                    .before(SimulationLightSystems::UpdateDirectionalLightCascades),
            )
            .add_systems(
                MotesFrame,
                (facing::face_camera, bounds::measure).in_set(FrameSystems::Present),
            );
    }

    // Here, so that it does not matter whether this plugin or Bevy's were added first.
    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        app.init_resource::<library::Library>().init_resource::<ready::Feedback>().add_systems(
            MotesFrame,
            (look::resolve, library::forget_unused, ready::hold).chain().in_set(FrameSystems::Hold),
        );
        gpu::register(app);
    }
}
