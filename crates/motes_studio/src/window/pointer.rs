//! The pointer over the scene: it moves the camera, and sets the parameters bound to it.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};
use bevy_egui::input::EguiWantsInput;
use bevy_motes::{
    EffectInstance, Grab,
    prelude::*,
    preview::{Pointer, Viewpoint},
};

use crate::{camera::SceneCamera, stage::Handling};

/// A press that travels farther than this, in logical pixels, is a drag and not a click.
const CLICK_SLOP: f32 = 4.0;
const DEGREES_A_PIXEL: f32 = 0.3;
const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];

#[derive(Default)]
pub struct Gesture {
    last: Option<Vec2>,
    /// How far the pointer has travelled since a button was pressed over the scene.
    dragged: Option<f32>,
}

pub fn steer(
    (window, egui): (Single<&Window>, Res<EguiWantsInput>),
    (buttons, scroll): (Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseScroll>),
    camera: Single<(&Camera, &GlobalTransform), With<SceneCamera>>,
    mut effect: Single<(&EffectInstance, &Playback, &mut EffectParameters)>,
    (mut handling, held): (ResMut<Handling>, Query<(), With<Grab>>),
    mut gesture: Local<Gesture>,
) {
    let (instance, playback, parameters) = &mut *effect;
    let (Some(effect), Some(at)) = (instance.effect(), window.cursor_position()) else { return };
    let from = gesture.last.replace(at).unwrap_or(at);
    let (camera, eye) = *camera;
    let scene = camera.logical_viewport_rect().unwrap_or_default();
    let over_scene = scene.contains(at) && !egui.wants_any_pointer_input();

    // Where the pointer is on the plane that faces the camera through the point that it looks at.
    let orbit =
        if let Viewpoint::Orbit(orbit) = &effect.preview.camera { Some(orbit) } else { None };
    let focus = orbit.map_or(Vec3::ZERO, |orbit| orbit.target + handling.pan);
    let in_world = |at: Vec2| {
        let ray = camera.viewport_to_world(eye, at).ok()?;
        ray.plane_intersection_point(focus, InfinitePlane3d::new(eye.back()))
    };

    if !held.is_empty() {
        gesture.dragged = None;
    } else if let Some(dragged) = &mut gesture.dragged {
        *dragged += at.distance(from);
        if orbit.is_some() && buttons.pressed(MouseButton::Left) {
            handling.orbit += (at - from) * Vec2::new(-DEGREES_A_PIXEL, DEGREES_A_PIXEL);
            let pitch = orbit.map_or(0.0, |orbit| orbit.pitch);
            handling.orbit.y = handling.orbit.y.clamp(-89.0 - pitch, 89.0 - pitch);
        } else if let Some((from, to)) = in_world(from).zip(in_world(at)) {
            handling.pan += from - to;
        }
    } else if over_scene && buttons.any_just_pressed(BUTTONS) {
        gesture.dragged = Some(0.0);
    }
    let ended = gesture.dragged.take_if(|_| !buttons.any_pressed(BUTTONS));
    let clicked =
        buttons.just_released(MouseButton::Left) && ended.is_some_and(|far| far < CLICK_SLOP);
    if !over_scene {
        return;
    }

    let lines =
        if scroll.unit == MouseScrollUnit::Line { scroll.delta.y } else { scroll.delta.y / 40.0 };
    handling.zoom = (handling.zoom - 0.15 * lines).clamp(-8.0, 8.0);

    let across = ((at - scene.min) / scene.size()).clamp(Vec2::ZERO, Vec2::ONE);
    let click = in_world(at).filter(|_| clicked);
    for binding in &effect.preview.pointer {
        let Some(parameter) = effect.parameters.get(binding.parameter()) else { continue };
        let along = |t: f32| (at != from).then(|| parameter.range.0.lerp(parameter.range.1, t));
        let value = match binding {
            Pointer::Across(_) => along(across.x),
            Pointer::Up(_) => along(1.0 - across.y),
            Pointer::ClickX(_) => click.map(|click| click.x),
            Pointer::ClickY(_) => click.map(|click| click.y),
            Pointer::ClickTime(_) => click.map(|_| playback.time() as f32),
            _ => None,
        };
        if let Some(value) = value {
            parameters.set(&parameter.name, value);
        }
    }
}
