//! Shows the lines of props and outlines.
//!
//! In 3D they are a mesh, since Bevy's 3D gizmos crash Mesa 22's software driver when it is held to
//! WebGL2's limits.

use bevy::{
    asset::RenderAssetUsages, camera::visibility::NoFrustumCulling, light::NotShadowCaster,
    mesh::PrimitiveTopology, prelude::*,
};

use crate::camera::SceneCamera;

/// This frame's lines, to be drawn on as gizmos are.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Lines(GizmoAsset);

type Segment = ([Vec3; 2], LinearRgba);

/// What the entity's mesh was made from.
#[derive(Component)]
pub struct Meshed(Vec<Segment>);

impl Lines {
    fn take(&mut self) -> Vec<Segment> {
        let Self(all) = std::mem::take(self);
        let listed = all.list_positions.as_chunks().0.iter().zip(all.list_colors.iter().step_by(2));
        let strips = all.strip_positions.array_windows().zip(&all.strip_colors);
        // A NaN ends each strip.
        let whole = listed.chain(strips).filter(|([a, b], _)| a.is_finite() && b.is_finite());
        whole.map(|(ends, color)| (*ends, *color)).collect()
    }
}

pub fn show(
    mut lines: ResMut<Lines>,
    flat_cameras: Query<(), (With<SceneCamera>, With<Camera2d>)>,
    shown: Option<Single<(Entity, &Meshed)>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    (mut gizmos, mut commands): (Gizmos, Commands),
) {
    let mut segments = lines.take();
    if !flat_cameras.is_empty() {
        segments.drain(..).for_each(|([a, b], color)| gizmos.line(a, b, color));
    }
    let old = shown.map(|shown| *shown);
    if old.is_some_and(|(_, old)| old.0 == segments) {
        return;
    }
    old.into_iter().for_each(|(entity, _)| commands.entity(entity).despawn());
    if segments.is_empty() {
        return;
    }
    let positions: Vec<Vec3> = segments.iter().flat_map(|segment| segment.0).collect();
    let colors: Vec<Vec4> = segments.iter().flat_map(|segment| [segment.1.to_vec4(); 2]).collect();
    let mesh = Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors);
    let is_clear = segments.iter().any(|segment| segment.1.alpha < 1.0);
    let alpha_mode = if is_clear { AlphaMode::Blend } else { AlphaMode::Opaque };
    let material = materials.add(StandardMaterial { unlit: true, alpha_mode, ..default() });
    let look =
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(material), NotShadowCaster, NoFrustumCulling);
    commands.spawn((Meshed(segments), look));
}
