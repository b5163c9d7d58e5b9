//! Registers the components of a glTF scene, which Bevy spawns by reflection.
//!
//! Bevy's default feature `reflect_auto_register` does this for a game. Here it is off, since it keeps every type in the
//! program. The tests and an example include this file, so it uses nothing else of the studio.

use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    camera::{
        CameraMainTextureUsages, RenderTarget,
        primitives::{Aabb, CascadesFrusta, CubemapFrusta, Frustum},
        visibility::{
            CascadesVisibleEntities, CubemapVisibleEntities, DynamicSkinnedMeshBounds,
            NoFrustumCulling, VisibilityClass, VisibleEntities, VisibleMeshEntities,
        },
    },
    gltf::{
        GltfMaterialExtras, GltfMaterialName, GltfMeshExtras, GltfMeshName, GltfSceneExtras,
        GltfSceneName,
    },
    light::{CascadeShadowConfig, Cascades},
    mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh},
    prelude::*,
};

pub fn register(app: &mut App) {
    // Registering a tuple registers its members.
    app.register_type::<(Transform, GlobalTransform, TransformTreeChanged, ChildOf, Children, Name)>()
        .register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, NoFrustumCulling, Aabb)>()
        .register_type::<(Mesh3d, MeshMaterial3d<StandardMaterial>, SkinnedMesh, DynamicSkinnedMeshBounds)>()
        .register_type::<(MorphWeights, MeshMorphWeights, AnimationPlayer, AnimationTargetId, AnimatedBy)>()
        .register_type::<(GltfExtras, GltfSceneExtras, GltfMeshExtras, GltfMaterialExtras)>()
        .register_type::<(GltfSceneName, GltfMeshName, GltfMaterialName)>()
        .register_type::<(PointLight, SpotLight, CubemapFrusta, CubemapVisibleEntities, VisibleMeshEntities)>()
        .register_type::<(DirectionalLight, Cascades, CascadesFrusta, CascadeShadowConfig, CascadesVisibleEntities)>()
        .register_type::<(Camera, Camera3d, Projection, Frustum, CameraMainTextureUsages, VisibleEntities, RenderTarget)>();
}
