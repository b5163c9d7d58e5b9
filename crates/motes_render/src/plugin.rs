//! The plugin, and the order of its systems in both worlds.

use bevy::{
    app::SubApp,
    camera::visibility::VisibilitySystems,
    light::SimulationLightSystems,
    prelude::*,
    render::{GpuResourceAppExt, Render, RenderApp, RenderSystems},
    shader::load_shader_library,
};
use motes_core::effect::{Cloth, Emitter, ParticleLights, Structure};
use motes_ecs::{FrameSystems, MotesFrame, MotesUpdate, ParticleEffect};

use crate::{
    appearance::{
        given::{ParticleAtlas, ParticleMesh, ParticleTexture},
        resolve::{self, Appearance, LookSystems},
    },
    extract,
    frame::{Frame, draws::Draws},
    gpu_draws::{self, GpuDrawSystems},
    ignored,
    library::{self, Library},
    looks,
    material::{self, game::GameMaterials},
    pipeline::Pipelines,
    queue,
    scene::{
        bounds::{self, ParticleBounds},
        cloth_surface::{self, OwnMaterial},
        facing,
        field_texture::{self, FieldTexture},
        history::{self, History},
        lights::{self, EmitterLights},
        models::{self, KeptModels},
        ready::{self, DrawStats, Feedback},
        viewers,
    },
    upload::{self, Samplers, Uploads},
};

/// Draws particles. In an app with no renderer it does nothing.
pub struct DrawingPlugin;

impl Plugin for DrawingPlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<ParticleEffect, Visibility>()
            .register_required_components::<Appearance, ParticleBounds>()
            .register_required_components::<Appearance, History>()
            .register_required_components::<Emitter, Appearance>()
            .register_required_components::<Cloth, Appearance>()
            .register_required_components::<Structure, Appearance>()
            .register_required_components::<ParticleLights, EmitterLights>()
            .register_type::<FieldTexture>()
            .register_type::<OwnMaterial>()
            .register_type::<cloth_surface::HasMadeMaterial>()
            .register_type::<cloth_surface::Provisionally2d>()
            .register_type::<ParticleTexture>()
            .register_type::<ParticleAtlas>()
            .register_type::<ParticleMesh>()
            .init_resource::<DrawStats>()
            .add_observer(lights::put_out)
            .add_observer(field_texture::stop_waiting)
            .configure_sets(
                PostUpdate,
                MotesUpdate
                    .before(VisibilitySystems::UpdateFrusta)
                    .before(VisibilitySystems::CalculateBounds)
                    .before(VisibilitySystems::VisibilityPropagate)
                    .before(SimulationLightSystems::UpdateBounds)
                    .before(SimulationLightSystems::UpdateDirectionalLightCascades),
            )
            .configure_sets(
                MotesFrame,
                (
                    LookSystems::Resolve.in_set(FrameSystems::Hold),
                    LookSystems::Generate.in_set(FrameSystems::Present),
                ),
            )
            .add_systems(
                MotesFrame,
                (
                    (
                        viewers::locate,
                        viewers::expose,
                        field_texture::apply.run_if(resource_exists::<Assets<Image>>),
                    )
                        .in_set(FrameSystems::Hold),
                    (
                        (ignored::report_looks, ignored::report_assets, ignored::report_softness),
                        facing::face_camera,
                        (lights::spawn_lights, lights::follow_particles).chain(),
                        bounds::measure.after(LookSystems::Generate),
                    )
                        .in_set(FrameSystems::Present),
                ),
            );
        for look in looks::ALL {
            (look.build)(app);
        }
    }

    // The renderer is looked for here, so Bevy's plugins may be added before or after this one.
    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        load_shader_library!(app, "shaders/particle.wgsl");
        load_shader_library!(app, "shaders/output.wgsl");
        load_shader_library!(app, "shaders/prepass.wgsl");
        load_shader_library!(app, "shaders/oit.wgsl");
        material::load_shaders(app);

        let feedback = Feedback::default();
        let library = Library::new(app);
        app.insert_resource(library)
            .init_resource::<KeptModels>()
            .insert_resource(feedback.clone());
        // These run in every frame, since the last effect to go leaves something to free.
        app.add_systems(
            PostUpdate,
            (models::release, library::forget_unused).chain().after(MotesUpdate),
        );
        app.add_systems(
            MotesFrame,
            (
                (
                    (
                        cloth_surface::attach_meshes,
                        cloth_surface::mark_2d,
                        cloth_surface::inherit_layers,
                    )
                        .chain()
                        .before(LookSystems::Resolve),
                    (
                        resolve::clear_removed_looks,
                        resolve::follow_pools,
                        models::keep,
                        ready::hold,
                    )
                        .chain()
                        .after(LookSystems::Resolve),
                )
                    .in_set(FrameSystems::Hold),
                history::record.in_set(FrameSystems::Present),
                (cloth_surface::update_materials, cloth_surface::update_meshes)
                    .in_set(FrameSystems::Present),
            ),
        );
        note_changes::<Image>(app);
        note_changes::<Mesh>(app);
        note_changes::<StandardMaterial>(app);
        note_changes::<TextureAtlasLayout>(app);
        #[cfg(feature = "gltf")]
        note_changes::<Gltf>(app);
        add_render_systems(app.sub_app_mut(RenderApp).insert_resource(feedback));
        resolve::add_looks(app, looks::ALL);
    }
}

/// Has the looks that read an asset of this type worked out again when it changes, if the app has that type.
fn note_changes<A: Asset>(app: &mut App) {
    if app.world().contains_resource::<Assets<A>>() {
        app.add_systems(
            MotesFrame,
            library::note_changes::<A>.in_set(FrameSystems::Hold).before(LookSystems::Resolve),
        );
    }
}

fn add_render_systems(render: &mut SubApp) {
    render
        .init_resource::<Frame>()
        .init_resource::<Draws>()
        .init_gpu_resource::<Pipelines>()
        .init_resource::<GameMaterials>()
        .init_gpu_resource::<Samplers>()
        .init_gpu_resource::<Uploads>()
        .add_systems(ExtractSchedule, extract::extract.in_set(GpuDrawSystems::ListBatches))
        .add_systems(
            Render,
            (
                (upload::write_instances, upload::write_table, upload::write_quad_indices)
                    .in_set(RenderSystems::PrepareResources),
                (upload::bind_looks, upload::bind_depth_view)
                    .in_set(RenderSystems::PrepareBindGroups),
            ),
        );
    gpu_draws::register(render);
    queue::register(render);
}
