//! Wiring.

use bevy::{
    camera::visibility::VisibilitySystems, light::SimulationLightSystems, prelude::*,
    render::RenderApp,
};
use motes_core::effect::{Cloth, Emitter, ParticleLights, Ribbon, SpringLook, Structure};
use motes_ecs::{FrameSystems, MotesFrame, MotesUpdate, ParticleEffect};

use crate::{FieldTexture, OwnMaterial, ParticleMesh, ParticleTexture, ShapeMesh, gpu, scene::*};

/// Draws particles. In an app with no renderer it does nothing.
pub struct DrawingPlugin;

impl Plugin for DrawingPlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<ParticleEffect, Visibility>()
            .register_required_components::<Emitter, look::Drawn>()
            .register_required_components::<Cloth, look::Drawn>()
            .register_required_components::<Structure, look::Drawn>()
            .register_required_components::<SpringLook, look::Drawn>()
            .register_required_components::<SpringLook, lines::Lines>()
            .register_required_components::<Ribbon, strips::Strips>()
            .register_required_components::<ParticleLights, lights::Lamps>()
            .register_type::<FieldTexture>()
            .register_type::<ShapeMesh>()
            .register_type::<OwnMaterial>()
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
                (
                    (
                        viewers::locate,
                        (shape_mesh::apply, emit_mesh::apply)
                            .chain()
                            .run_if(resource_exists::<Assets<Mesh>>),
                        field_texture::apply.run_if(resource_exists::<Assets<Image>>),
                    )
                        .in_set(FrameSystems::Hold),
                    (
                        facing::face_camera,
                        (lights::supply, lights::carry).chain(),
                        (lines::trace, strips::trace, bounds::measure).chain(),
                    )
                        .in_set(FrameSystems::Present),
                ),
            );
    }

    // Here, so that it does not matter whether this plugin or Bevy's were added first.
    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        app.init_resource::<library::Library>().init_resource::<ready::Feedback>().add_systems(
            MotesFrame,
            (
                (
                    surface::attach,
                    surface::inherit_layers,
                    look::resolve,
                    look::follow_pools,
                    library::forget_unused,
                    ready::hold,
                )
                    .chain()
                    .in_set(FrameSystems::Hold),
                (surface::dress, surface::reshape).in_set(FrameSystems::Present),
            ),
        );
        gpu::register(app);
    }
}
