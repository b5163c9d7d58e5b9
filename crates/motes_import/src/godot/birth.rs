//! Where particles are born, and how they set off. A shape gives a place, and never a direction.

use bevy::prelude::*;
use bevy_motes::{
    Shape,
    shape::{Circle, Cuboid, Fill, Ring, Sphere, Spread},
};

use super::{
    emission::Trigger,
    source::{Processor, Source},
    textures,
};
use crate::{
    amount::{Amount, short, short_vector, vector_formula},
    draft::{Dimensions, EmitterDraft},
};

/// As many as a list can hold.
const MAX_POINTS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Point,
    Sphere,
    SphereSurface,
    Box,
    Points,
    DirectedPoints,
    Ring,
}

/// Those of the shapes that it does not have may be saved too.
const SHAPE_KEYS: &[&str] = &[
    "emission_sphere_radius",
    "emission_box_extents",
    "emission_rect_extents",
    "emission_points",
    "emission_normals",
    "emission_colors",
    "emission_point_texture",
    "emission_normal_texture",
    "emission_color_texture",
    "emission_point_count",
    "emission_ring_axis",
    "emission_ring_height",
    "emission_ring_radius",
    "emission_ring_inner_radius",
    "emission_ring_cone_angle",
    "emission_shape",
    "emission_shape_scale",
    "emission_shape_offset",
];

pub(super) fn convert(source: &Source, trigger: Option<&Trigger>, draft: &mut EmitterDraft) {
    draft.part.placement.tilt = source.frame.tilt();
    // A sub-emitter's particles start at their parent's, whatever its own place and shape.
    if trigger.is_none() {
        draft.part.placement.position =
            source.frame.position.map(|it| (it * 1e3).round() / 1e3 + 0.0);
        place(source, draft);
    }
    source.process.ignore(SHAPE_KEYS);
    let inherited = source.process.number("inherit_velocity_ratio", 0.0);
    if let Some(pace) = trigger.and_then(|it| it.keeps_velocity) {
        draft.inherit_velocity = short(source.pace / pace);
        source.process.ignore(&[
            "direction",
            "spread",
            "flatness",
            "initial_velocity_min",
            "initial_velocity_max",
        ]);
        return;
    }
    if trigger.is_none() && !source.is_local {
        draft.inherit_velocity = short(inherited);
    }
    launch(source, draft);
}

fn place(source: &Source, draft: &mut EmitterDraft) {
    use Kind::*;
    let process = &source.process;
    let kind = process.choice(
        "emission_shape",
        &[Point, Sphere, SphereSurface, Box, Points, DirectedPoints, Ring],
    );
    let depth = vec3(1.0, 1.0, if source.is_flat() { 0.0 } else { 1.0 });
    let scale = source.frame.scale * process.vector("emission_shape_scale", Vec3::ONE) * depth;
    // What is left for a statement to do.
    let stretch = match kind {
        Point => Vec3::ONE,
        Sphere | SphereSurface => sphere(source, kind, scale, draft),
        Ring => ring(source, scale, draft),
        Box => {
            let key = if (source.processor, source.dimensions) == (Processor::Cpu, Dimensions::Two)
            {
                "emission_rect_extents"
            } else {
                "emission_box_extents"
            };
            draft.shape = Cuboid {
                size: short_vector((2.0 * scale * process.vector(key, Vec3::ONE)).abs()),
                ..default()
            }
            .into();
            Vec3::ONE
        }
        Points | DirectedPoints => {
            points(source, kind, scale, draft);
            Vec3::ONE
        }
    };
    match short_vector(stretch) {
        Vec3::ONE => {}
        Vec3 { x: 1.0, y: 1.0, z: 0.0 } => draft.at_birth.push("position.z = 0".into()),
        stretch => draft.at_birth.push(format!("position *= {}", vector_formula(stretch))),
    }
    let offset = source.y_up(process.vector("emission_shape_offset", Vec3::ZERO))
        * source.frame.scale
        * depth;
    if offset != Vec3::ZERO {
        draft.at_birth.push(format!("position += {}", vector_formula(offset)));
    }
}

/// A solid one draws its radius evenly, so it is crowded at its centre.
fn sphere(source: &Source, kind: Kind, scale: Vec3, draft: &mut EmitterDraft) -> Vec3 {
    let widest = scale.abs().max_element().max(1e-9);
    let radius = short(source.process.number("emission_sphere_radius", 1.0).abs() * widest);
    let mut stretch = scale.abs() / widest;
    if (kind, source.processor, source.dimensions)
        == (Kind::Sphere, Processor::Cpu, Dimensions::Two)
    {
        (draft.shape, stretch.z) =
            (Circle { radius, fill: Fill::Surface, ..default() }.into(), 1.0);
    } else {
        draft.shape = Sphere { radius, fill: Fill::Surface, ..default() }.into();
    }
    if kind == Kind::Sphere && radius > 0.0 {
        draft.drivers.set("shape.radius", 0.0..radius);
    }
    stretch
}

fn ring(source: &Source, scale: Vec3, draft: &mut EmitterDraft) -> Vec3 {
    let (process, widest) = (&source.process, scale.abs().max_element().max(1e-9));
    let normal = short_vector(
        (source.y_up(process.vector("emission_ring_axis", Vec3::Z)) * scale.signum())
            .normalize_or(Vec3::Z),
    );
    let length = |key, default| short(process.number(key, default).abs() * widest);
    let (radius, inner) =
        (length("emission_ring_radius", 1.0), length("emission_ring_inner_radius", 0.0));
    let (mut height, mut stretch) = (length("emission_ring_height", 1.0), scale.abs() / widest);
    if source.is_flat() && normal.z.abs() == 1.0 {
        (height, stretch.z) = (0.0, 1.0);
    }
    if process.number("emission_ring_cone_angle", 90.0) != 90.0 && height > 0.0 {
        source.reading.approximate("emission_ring_cone_angle", "the ring does not taper");
    }
    let inner_radius = if inner < radius { inner } else { f32::INFINITY };
    draft.shape = Ring { radius, inner_radius, height, normal, ..default() }.into();
    stretch
}

fn points(source: &Source, kind: Kind, scale: Vec3, draft: &mut EmitterDraft) {
    let process = &source.process;
    let mut all: Vec<Vec3> = match (source.processor, source.dimensions) {
        (Processor::Gpu, _) => textures::points(
            process,
            "emission_point_texture",
            process.count("emission_point_count", 1),
        ),
        (_, Dimensions::Two) => process
            .numbers("emission_points")
            .unwrap_or_default()
            .as_chunks()
            .0
            .iter()
            .map(|&[x, y]| vec3(x, y, 0.0))
            .collect(),
        _ => process
            .numbers("emission_points")
            .unwrap_or_default()
            .as_chunks()
            .0
            .iter()
            .map(|&it| it.into())
            .collect(),
    };
    if all.len() > MAX_POINTS {
        source.reading.approximate(
            "emission_shape",
            format_args!("{MAX_POINTS} of its {} points are kept", all.len()),
        );
        all = (0..MAX_POINTS).map(|nth| all[nth * all.len() / MAX_POINTS]).collect();
    }
    let all: Vec<_> = all.into_iter().map(|it| short_vector(source.y_up(it) * scale)).collect();
    let has =
        |key| process.get(key).is_some_and(|it| it.numbers().is_none_or(|all| !all.is_empty()));
    for key in ["emission_color_texture", "emission_colors"].into_iter().filter(|key| has(key)) {
        source.reading.drop(key, "a point has no colour of its own");
    }
    if kind == Kind::DirectedPoints && !all.is_empty() {
        source.reading.approximate(
            "emission_shape",
            "particles head away from the middle of the points, in place of along their normals",
        );
        let middle = all.iter().sum::<Vec3>() / all.len() as f32;
        draft
            .at_birth
            .push(format!("velocity = speed * normalize(position - {})", vector_formula(middle)));
    }
    if !all.is_empty() {
        draft.shape = Shape::Points(all);
    }
}

fn launch(source: &Source, draft: &mut EmitterDraft) {
    let (process, scale) = (&source.process, source.frame.scale);
    let direction = source.y_up(process.vector("direction", Vec3::X));
    let (spread, flatness) =
        (process.number("spread", 45.0).abs(), process.fraction("flatness", 0.0));
    let speed =
        source.range("initial_velocity", 0.0).times(source.pace * source.frame.mean_scale());
    if speed.is_zero() {
        return;
    }
    let direction = if source.is_planar {
        direction.with_z(0.0).normalize_or(Vec3::X)
    } else {
        direction.normalize_or(Vec3::Z)
    };
    draft.speed = speed.value();
    draft.direction = short_vector(direction * scale.signum());
    draft.spread =
        Spread { angle: short(spread.min(180.0)), flat: source.is_planar && spread > 0.0 };
    if !source.is_planar && spread > 0.0 {
        if flatness > 0.0 {
            draft.at_birth.push(fan(direction, scale.signum(), spread, flatness));
        } else if spread < 180.0 {
            source.reading.approximate("spread", "it is a cone, and Godot's is squarish");
        }
    }
    if !source.frame.is_even() {
        draft.at_birth.push(format!(
            "velocity *= {}",
            vector_formula(scale.abs() / source.frame.mean_scale())
        ));
    }
    if source.is_flat() && !source.is_planar {
        draft.at_birth.push("velocity.z = 0".into());
    }
}

/// Two angles are drawn evenly, of which `flatness` shrinks the second.
fn fan(forward: Vec3, mirror: Vec3, spread: f32, flatness: f32) -> String {
    let across = Vec3::Y.cross(forward).try_normalize().unwrap_or(Vec3::Z);
    let [up, across, forward] =
        [across.cross(forward), across, forward].map(|it| vector_formula(it * mirror));
    let angle = |share: f32, draw| Amount::around(0.0, (share * spread).to_radians()).formula(draw);
    let level = format!("{across} * sin(a) + {forward} * cos(a)");
    if flatness == 1.0 {
        return format!("let a = {}; velocity = speed * ({level})", angle(1.0, 1));
    }
    let direction = format!("({level}) * sign(cos(b)) * sqrt(abs(cos(b))) + {up} * sin(b)");
    format!(
        "let a = {}; let b = {}; velocity = speed * normalize({direction})",
        angle(1.0, 1),
        angle(1.0 - flatness, 2)
    )
}
