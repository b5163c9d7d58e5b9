//! The plugin, and the order of its systems.

use bevy::prelude::*;
use bevy_mesh::Mesh;
use motes_ecs::{FrameSystems, MotesFrame, MotesUpdate};

use crate::{
    character::{chain, drawn, dress},
    emit_character, emit_mesh,
    level::{self, ModelCollider},
    model_collider::{self, ModelShapes},
    scenes::{self, Changes, Driven},
    shape_mesh::{self, ShapeMesh},
};

/// Makes colliders, emitters and cloth of meshes.
pub struct ModelsPlugin;

impl Plugin for ModelsPlugin {
    fn build(&self, app: &mut App) {
        let has_meshes = || resource_exists::<Assets<Mesh>>;
        let find = (
            (shape_mesh::apply, emit_mesh::apply, model_collider::load)
                .chain()
                .run_if(has_meshes()),
            model_collider::report_no_assets.run_if(not(has_meshes())),
            scenes::watch,
            (level::find_meshes, emit_character::find_surfaces).chain().run_if(has_meshes()),
            (dress::dress, chain::read_animation).chain(),
        );
        app.init_resource::<Changes>()
            .init_resource::<ModelShapes>()
            .register_type::<ShapeMesh>()
            .register_type::<ModelCollider>()
            .register_type::<Driven>()
            .add_observer(shape_mesh::stop_waiting)
            .add_observer(chain::let_go)
            // It runs in every frame, since the last effect to go leaves something to free.
            .add_systems(PostUpdate, model_collider::forget_unused.after(MotesUpdate))
            .add_systems(
                MotesFrame,
                (
                    find.chain().in_set(FrameSystems::Hold),
                    level::build_shapes
                        .run_if(has_meshes())
                        .after(FrameSystems::Prepare)
                        .before(FrameSystems::Step),
                    (
                        chain::write_back,
                        (drawn::give_back, drawn::lay).chain().run_if(has_meshes()),
                    )
                        .chain()
                        .after(FrameSystems::Publish)
                        .before(FrameSystems::Present),
                ),
            );
    }
}
