//! Shows a preview's props, and an effect's colliders, which a game would not draw.

use std::f32::consts::PI;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use bevy_motes::{
    ColliderShape, EffectInstance, ParticleCollider,
    preview::{Grid, Prop, Stroke, Viewpoint},
};

use crate::{lines::Lines, model};

pub fn draw(instance: Single<&EffectInstance>, mut lines: ResMut<Lines>) {
    for prop in instance.effect().iter().flat_map(|effect| &effect.preview.props) {
        match *prop {
            Prop::Grid(Grid { extent, spacing, color }) => {
                let cells = (2.0 * (extent / spacing).round()).clamp(2.0, 500.0) as u32;
                let flat = Quat::from_rotation_x(PI / 2.0);
                lines.grid(flat, UVec2::splat(cells), Vec2::splat(spacing), color).outer_edges();
            }
            Prop::Line(Stroke { along, from, scale, color }) => {
                lines.line(from, from + along * scale, color);
            }
            Prop::Arrow(Stroke { along, from, scale, color }) if along * scale != Vec3::ZERO => {
                lines.arrow(from, from + along * scale, color);
            }
            _ => {}
        }
    }
}

/// What a collider's mesh was made from.
#[derive(Component, PartialEq)]
pub struct Shown(ColliderShape, Color);

/// In 3D a collider is a lit mesh. In 2D, or if it is a container, it is an outline.
pub fn show_colliders(
    instance: Single<&EffectInstance>,
    colliders: Query<(Entity, &Name, &ParticleCollider, &Transform, Option<&Shown>)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    (mut lines, mut commands): (ResMut<Lines>, Commands),
) {
    let Some(effect) = instance.effect() else { return };
    for (entity, name, ParticleCollider { shape }, transform, shown) in &colliders {
        let part = effect.colliders.iter().find(|part| part.placement.name == name.as_str());
        let color = part.map_or(Color::NONE, |part| part.preview_color);
        let mesh_size = match &effect.preview.camera {
            _ if color.alpha() == 0.0 || matches!(shape, ColliderShape::Model(_)) => None,
            Viewpoint::Orbit(orbit) if !matches!(shape, ColliderShape::Container(_)) => {
                Some(orbit.distance)
            }
            _ => {
                outline(&mut lines, shape, transform, color);
                None
            }
        };
        let wanted = mesh_size.map(|_| Shown(shape.clone(), color));
        if wanted.as_ref() == shown {
            continue;
        }
        match wanted.zip(mesh_size) {
            Some((shown, size)) => {
                let matte = StandardMaterial {
                    perceptual_roughness: 0.8,
                    reflectance: 0.2,
                    ..color.into()
                };
                let mesh = Mesh3d(meshes.add(mesh(shape, 50.0 * size)));
                commands.entity(entity).try_insert((
                    shown,
                    mesh,
                    MeshMaterial3d(materials.add(matte)),
                ))
            }
            None => commands.entity(entity).try_remove::<(Shown, Mesh3d)>(),
        };
    }
}

/// A collider that is a model is shown as that model, unless the preview has it already.
pub fn show_models(
    instance: Single<&EffectInstance>,
    colliders: Query<(Entity, &Name, &ParticleCollider), Changed<ParticleCollider>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let Some(effect) = instance.effect() else { return };
    for (entity, name, ParticleCollider { shape }) in &colliders {
        let part = effect.colliders.iter().find(|part| part.placement.name == name.as_str());
        match shape {
            ColliderShape::Model(path)
                if part.is_some_and(|it| it.preview_color.alpha() > 0.0)
                    && *path != effect.preview.model.path =>
            {
                commands
                    .entity(entity)
                    .try_insert(model::scene_of(&instance.resolve(path), &server))
            }
            _ => commands.entity(entity).try_remove::<WorldAssetRoot>(),
        };
    }
}

/// A plane is shown out to `far`.
pub fn mesh(shape: &ColliderShape, far: f32) -> Mesh {
    match shape {
        ColliderShape::Sphere(radius) => Sphere::new(*radius).into(),
        ColliderShape::Box(size) | ColliderShape::Container(size) => {
            Cuboid::from_size(*size).into()
        }
        ColliderShape::Capsule(capsule) => Capsule3d::new(capsule.radius, capsule.length).into(),
        ColliderShape::Mesh(mesh) => {
            let indices = &mesh.data().indices;
            let both_sides = indices.iter().chain(indices.iter().rev()).copied();
            Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, mesh.data().positions.clone())
                .with_inserted_indices(Indices::U32(both_sides.collect()))
                .with_duplicated_vertices()
                .with_computed_flat_normals()
        }
        _ => Plane3d::new(Vec3::Y, Vec2::splat(far)).into(),
    }
}

fn outline(lines: &mut Lines, shape: &ColliderShape, transform: &Transform, color: Color) {
    let place = transform.to_isometry();
    match shape {
        ColliderShape::Box(size) | ColliderShape::Container(size) => {
            lines.cube(transform.with_scale(*size), color)
        }
        ColliderShape::Sphere(radius) => _ = lines.circle(place, *radius, color),
        ColliderShape::Capsule(capsule) => {
            let angle = transform.rotation.to_euler(EulerRot::ZYX).0;
            let place = Isometry2d::new(transform.translation.xy(), Rot2::radians(angle));
            lines.primitive_2d(&Capsule2d::new(capsule.radius, capsule.length), place, color);
        }
        ColliderShape::Mesh(mesh) => {
            for face in mesh.data().indices.chunks(3) {
                lines.lineloop(
                    face.iter().map(|&index| *transform * mesh.data().positions[index as usize]),
                    color,
                );
            }
        }
        _ => lines.line(*transform * (Vec3::X * -1e5), *transform * (Vec3::X * 1e5), color),
    }
}
