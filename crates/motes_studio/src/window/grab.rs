//! Drags a ball or a cloth's particle with the pointer.

use bevy::prelude::*;
use bevy_motes::{Grab, Space, prelude::*};

use crate::camera::SceneCamera;

/// A particle counts as at least this big to the pointer, in logical pixels from its centre.
const REACH: f32 = 14.0;

type Grabbable = Or<(With<Solid>, With<Cloth>, With<bevy_motes::Structure>)>;

pub fn drag(
    (window, buttons): (Single<&Window>, Res<ButtonInput<MouseButton>>),
    camera: Single<(&Camera, &GlobalTransform), With<SceneCamera>>,
    pools: Query<(Entity, &Particles, &PoolStep, Has<Cloth>), Grabbable>,
    mut held: Query<(Entity, &mut Grab)>,
    mut commands: Commands,
) {
    if !buttons.pressed(MouseButton::Left) {
        held.iter().for_each(|(entity, _)| _ = commands.entity(entity).try_remove::<Grab>());
        return;
    }
    let (camera, eye) = *camera;
    let Some(at) = window.cursor_position() else { return };
    let ray_at = |at: Vec2| camera.viewport_to_world(eye, at).ok();
    let Some((ray, beside)) = ray_at(at).zip(ray_at(at + Vec2::X * REACH)) else { return };

    // What is held moves in the plane that faces the camera.
    for (_, mut grab) in &mut held {
        let plane = InfinitePlane3d::new(eye.back());
        grab.target = ray.plane_intersection_point(grab.target, plane).unwrap_or(grab.target);
    }
    let over_scene = camera.logical_viewport_rect().is_some_and(|area| area.contains(at));
    if !buttons.just_pressed(MouseButton::Left) || !over_scene {
        return;
    }
    let under_pointer = pools.iter().flat_map(|(entity, pool, step, is_cloth)| {
        let frame = if step.space() == Space::Local { step.emitter_transform() } else { default() };
        let columns = pool.columns();
        (0..pool.len()).filter_map(move |index| {
            let target = frame * step.drawn_position(&columns, index);
            let depth = (target - ray.origin).dot(*ray.direction);
            let miss = ray.get_point(depth).distance(target);
            let radius =
                if is_cloth { 0.0 } else { 0.5 * columns.size[index] * frame.scale.max_element() };
            let near = miss <= radius.max(beside.get_point(depth).distance(ray.get_point(depth)));
            // The nearest that the pointer is on, or else the one that it misses least.
            let rank = if miss <= radius { (0.0, depth) } else { (miss, depth) };
            (near && depth > 0.0).then_some((rank, entity, Grab::new(columns.key[index], target)))
        })
    });
    let best =
        under_pointer.min_by(|(a, ..), (b, ..)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    if let Some((_, entity, grab)) = best {
        commands.entity(entity).try_insert(grab);
    }
}
