//! Cloth as an ordinary mesh, which any material can draw.
//!
//! Each face is there twice, once for each side, so the material needs no two-sided setting.

use bevy::{
    asset::RenderAssetUsages,
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers},
    },
    math::Affine3A,
    mesh::{Indices, PrimitiveTopology, VertexAttributeValues},
    prelude::*,
};
use motes_core::effect::{ClothSurface, Print, SpriteShape};
use motes_ecs::{ClothState, EffectPart};

use crate::library::LookAssets;

/// On a cloth with a `ClothSurface`: Motes gives it no material, since it has one of yours that is
/// not a `StandardMaterial` or a `ColorMaterial`.
#[derive(Component, Debug, Clone, Copy, Default, Reflect)]
#[reflect(Component, Default)]
pub struct OwnMaterial;

/// The mesh and the material of a cloth.
#[derive(Component, Default)]
#[require(NoAutoAabb, Aabb)]
pub(crate) struct Surface {
    mesh: Handle<Mesh>,
    /// The revision of the cloth's faces that the mesh was built from.
    revision: Option<u32>,
    material: Option<MadeMaterial>,
    /// The normal at each particle. It is kept only for its memory.
    normals: Vec<Vec3>,
    /// What the mesh was last written from. A cloth that sleeps or is paused is not written again.
    written: Vec<Vec3>,
    written_at: GlobalTransform,
}

/// A material that Motes made, with what it was made from.
struct MadeMaterial {
    handle: UntypedHandle,
    settings: ClothSurface,
    color: Color,
}

/// On a cloth whose material Motes made. A saved or cloned cloth has this and no [`Surface`], which
/// tells that its material is not the game's.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Default)]
pub(crate) struct HasMadeMaterial;

/// On a surface that is 2D only because there has been no 3D camera.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Default)]
pub(crate) struct Provisionally2d;

type AnyMaterial = (MeshMaterial3d<StandardMaterial>, MeshMaterial2d<ColorMaterial>);

/// Tells each cloth whether it is 2D.
pub(crate) fn mark_2d(
    mut cloths: Query<(&mut ClothState, Has<Mesh2d>, Has<Mesh3d>)>,
    cameras_2d: Query<(), With<Camera2d>>,
    cameras_3d: Query<(), With<Camera3d>>,
) {
    let is_2d_scene = cameras_3d.is_empty() && !cameras_2d.is_empty();
    for (mut cloth, has_2d, has_3d) in &mut cloths {
        cloth.is_drawn_in_2d = has_2d || (is_2d_scene && !has_3d);
    }
}

/// Gives each cloth with a `ClothSurface` a 2D or a 3D mesh, and takes it from each that has lost it.
pub(crate) fn attach_meshes(
    added: Query<
        (Entity, Has<Mesh2d>, Has<MeshMaterial3d<StandardMaterial>>),
        (With<ClothSurface>, With<ClothState>, Without<Surface>),
    >,
    removed: Query<
        (Entity, Has<HasMadeMaterial>),
        (With<Surface>, Or<(Without<ClothSurface>, Without<ClothState>)>),
    >,
    cameras_2d: Query<(), With<Camera2d>>,
    cameras_3d: Query<(), With<Camera3d>>,
    provisional: Query<Entity, With<Provisionally2d>>,
    meshes: Res<Assets<Mesh>>,
    mut commands: Commands,
) {
    for (entity, has_2d, has_3d) in &added {
        // The cameras decide, unless the game has. With no camera, the choice has to wait.
        let flat = has_2d || (!has_3d && cameras_3d.is_empty());
        if flat && !has_2d && cameras_2d.is_empty() {
            continue;
        }
        let mesh = meshes.reserve_handle();
        let mut entity = commands.entity(entity);
        entity.try_insert(Surface { mesh: mesh.clone(), ..default() });
        entity.try_insert_if(Provisionally2d, || flat && !has_2d);
        if flat {
            entity.try_insert(Mesh2d(mesh));
        } else {
            entity.try_insert(Mesh3d(mesh));
        }
    }
    for (entity, has_made_material) in &removed {
        let mut entity = commands.entity(entity);
        entity.try_remove::<(Surface, Provisionally2d, Mesh3d, Mesh2d)>();
        if has_made_material {
            entity.try_remove::<(HasMadeMaterial, AnyMaterial)>();
        }
    }
    // A game's 2D camera, for its interface, may well come before its 3D one.
    for entity in provisional.iter().filter(|_| !cameras_3d.is_empty()) {
        commands.entity(entity).try_remove::<(
            Surface,
            Provisionally2d,
            Mesh2d,
            MeshMaterial2d<ColorMaterial>,
            HasMadeMaterial,
        )>();
    }
}

/// A mesh does not inherit `RenderLayers`, so a cloth's surface is given its effect's.
pub(crate) fn inherit_layers(
    surfaces: Query<(Entity, &EffectPart, Option<&RenderLayers>), With<Surface>>,
    effects: Query<&RenderLayers>,
    mut commands: Commands,
) {
    for (entity, part, own) in &surfaces {
        if let Some(layers) = effects.get(part.effect()).ok().filter(|&layers| Some(layers) != own)
        {
            commands.entity(entity).try_insert(layers.clone());
        }
    }
}

/// Keeps a material that matches its `ClothSurface` on each cloth that has none of the game's.
pub(crate) fn update_materials(
    mut cloths: Query<(
        Entity,
        &ClothSurface,
        &ClothState,
        &mut Surface,
        (Has<Mesh2d>, Has<OwnMaterial>, Has<HasMadeMaterial>),
        Option<AnyOf<(&MeshMaterial3d<StandardMaterial>, &MeshMaterial2d<ColorMaterial>)>>,
    )>,
    mut assets: LookAssets,
    mut flat: Option<ResMut<Assets<ColorMaterial>>>,
    mut commands: Commands,
) {
    for (entity, look, cloth, mut surface, (is_flat, has_own, has_made), current) in &mut cloths {
        let color = cloth.instance.settings().color;
        let current =
            current.and_then(|(a, b)| a.map(|a| a.id().untyped()).or(b.map(|b| b.id().untyped())));
        let is_made = has_made
            && surface.material.as_ref().is_none_or(|made| Some(made.handle.id()) == current);
        if has_own || (current.is_some() && !is_made) {
            surface.material = None;
            if is_made {
                commands.entity(entity).try_remove::<(HasMadeMaterial, AnyMaterial)>();
            } else if has_made {
                commands.entity(entity).try_remove::<HasMadeMaterial>();
            }
            continue;
        }
        let is_fresh = |made: &MadeMaterial| made.settings == *look && made.color == color;
        if is_made && surface.material.as_ref().is_some_and(is_fresh) {
            continue;
        }
        let texture = match &look.print {
            Print::Texture(picture) => assets.texture(&SpriteShape::Texture(picture.clone())),
            _ => None,
        };
        let handle = match (&mut flat, &mut assets.materials) {
            (Some(flat), _) if is_flat => {
                let handle = flat.add(ColorMaterial { color, texture, ..default() });
                commands
                    .entity(entity)
                    .try_insert((MeshMaterial2d(handle.clone()), HasMadeMaterial));
                handle.untyped()
            }
            (_, Some(lit)) => {
                let handle = lit.add(StandardMaterial {
                    base_color: color.with_alpha(1.0),
                    base_color_texture: texture,
                    perceptual_roughness: look.roughness,
                    reflectance: 0.3,
                    ..default()
                });
                commands
                    .entity(entity)
                    .try_insert((MeshMaterial3d(handle.clone()), HasMadeMaterial));
                handle.untyped()
            }
            _ => continue,
        };
        surface.material = Some(MadeMaterial { handle, settings: look.clone(), color });
    }
}

/// Writes each cloth's positions and normals into its mesh.
pub(crate) fn update_meshes(
    mut cloths: Query<(&ClothState, &GlobalTransform, &mut Surface, &mut Aabb, Has<Mesh2d>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut changes: MessageWriter<AssetEvent<Mesh>>,
) {
    for (cloth, transform, mut surface, mut aabb, is_flat) in &mut cloths {
        let (instance, id) = (&cloth.instance, surface.mesh.id());
        if cloth.drawn.is_empty() {
            if surface.revision.take().is_some() {
                meshes.remove(id);
            }
            continue;
        }
        if surface.revision.replace(instance.revision()) != Some(instance.revision()) {
            _ = meshes.insert(id, new_mesh(cloth, is_flat));
        } else if surface.written_at == *transform
            && bytes_of(&surface.written) == bytes_of(&cloth.drawn)
        {
            continue;
        }
        surface.written.clone_from(&cloth.drawn);
        surface.written_at = *transform;
        let Some(mesh) = meshes.get_mut_untracked(id) else { continue };

        let to_local = inverse(transform.affine());
        // Bevy culls by the winding on the screen, which a mirror reverses. The side that is drawn
        // is then the other one, so it takes the other normal.
        let side = if to_local.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        // Normals are summed for each particle, not each vertex, so that a seam does not show.
        let particle = |vertex: u32| {
            instance.vertices()[vertex as usize].map_or(0, |vertex| vertex.particle as usize)
        };
        let place = |particle: usize| to_local.transform_point3(cloth.drawn[particle]);
        surface.normals.clear();
        surface.normals.resize(cloth.drawn.len(), Vec3::ZERO);
        for corners in instance.faces().iter().map(|face| face.map(particle)) {
            let [a, b, c] = corners.map(place);
            for corner in corners {
                surface.normals[corner] += (b - a).cross(c - a) * side;
            }
        }

        let particles = || (0..instance.vertices().len() as u32).map(particle);
        let normals = particles().map(|particle| surface.normals[particle].normalize_or(Vec3::Y));
        write(mesh, Mesh::ATTRIBUTE_POSITION, particles().map(place), 1.0);
        write(mesh, Mesh::ATTRIBUTE_NORMAL, normals, -1.0);
        *aabb = Aabb::enclosing(particles().map(place)).unwrap_or_default();
        // Bevy has sent this frame's asset events already, and would show the change a frame late.
        changes.write(AssetEvent::Modified { id });
    }
}

fn bytes_of(places: &[Vec3]) -> &[u8] {
    bytemuck::cast_slice(places)
}

/// The map from the world to a mesh. An axis that is scaled to nothing, as a 2D game's z may be,
/// is taken to be across the others.
fn inverse(mut to_world: Affine3A) -> Affine3A {
    let axes = &mut to_world.matrix3;
    for axis in (0..3).rev() {
        if axes.col(axis) == Vec3A::ZERO {
            let across = axes.col((axis + 1) % 3).cross(axes.col((axis + 2) % 3));
            *axes.col_mut(axis) = across.normalize_or_zero();
        }
    }
    let inverse = to_world.inverse();
    if inverse.is_finite() { inverse } else { Affine3A::ZERO }
}

/// A mesh with the cloth's faces and texture coordinates. The front's vertices come first, and then
/// the back's.
fn new_mesh(cloth: &ClothState, is_flat: bool) -> Mesh {
    let (vertices, faces) = (cloth.instance.vertices(), cloth.instance.faces());
    let count = vertices.len() as u32;
    let uvs = vertices.iter().map(|vertex| vertex.map_or(Vec2::ZERO, |vertex| vertex.uv));
    // 2D culls no side, so it needs only one.
    let backs =
        faces.iter().filter(|_| !is_flat).map(|&[a, b, c]| [count + a, count + c, count + b]);
    // One empty face keeps the mesh valid when there is no other.
    let indices = faces.iter().copied().chain(backs).chain([[0; 3]]).flatten();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; 2 * vertices.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; 2 * vertices.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs.clone().chain(uvs).collect::<Vec<_>>())
        .with_inserted_indices(Indices::U32(indices.collect()))
}

/// Writes the front's values, and the back's as those times `back`.
fn write(
    mesh: &mut Mesh,
    attribute: bevy::mesh::MeshVertexAttribute,
    values: impl Iterator<Item = Vec3>,
    back: f32,
) {
    if let Ok(VertexAttributeValues::Float32x3(all)) = mesh.try_attribute_mut(attribute) {
        let half = all.len() / 2;
        let (fronts, backs) = all.split_at_mut(half);
        for ((front, behind), value) in fronts.iter_mut().zip(backs).zip(values) {
            (*front, *behind) = (value.into(), (value * back).into());
        }
    }
}
