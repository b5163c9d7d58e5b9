//! How a 3D node is drawn: its mesh, its material, and which way the two face.

use bevy::prelude::*;
use bevy_motes::{
    Billboard, Blend, EffectEmitter, Facing, Look, OverLife, Ribbon, Solid, SolidShape,
    SpriteShape, Value3,
};

use super::{
    color, flipbook,
    material::{self, BillboardMode, Surface},
    meshes::{Drawn, Form},
    sizing::{Angle, Scale},
    source::{Processor, Source},
    trail,
};
use crate::{
    amount::{fit_curve, short},
    draft::EmitterDraft,
    output::Output,
};

/// The widest that a ball is drawn in place of a mesh of unknown size.
const STAND_IN_SIZE: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
enum Alignment {
    None,
    Camera,
    Velocity,
    CameraAndVelocity,
}

/// Returns the emitter of its trails, if it has them.
pub(super) fn convert(
    source: &Source,
    draft: &mut EmitterDraft,
    output: &mut Output,
) -> Option<EffectEmitter> {
    let (node, key) =
        (&source.node, if source.processor == Processor::Gpu { "draw_pass_1" } else { "mesh" });
    other_settings(source, draft);
    let mut scale = Scale::of(source);
    let (drawn, surface) = match Drawn::of(node, key, output) {
        Some(drawn) => {
            let surface = surface(source, &drawn, output).unwrap_or_else(Surface::grey);
            (drawn, surface)
        }
        None => {
            if node.get(key).is_none() {
                source.reading.approximate(key, "it has no mesh, so a ball stands in");
            }
            let drawn = Drawn {
                form: Form::Solid(SolidShape::Sphere),
                extent: Vec3::splat((STAND_IN_SIZE / scale.mean()).min(1.0)),
                material: None,
            };
            let surface =
                surface(source, &drawn, output).unwrap_or_else(|| Surface::stand_in(false));
            (drawn, surface)
        }
    };
    if !surface.keeps_scale {
        scale = Scale::none();
    }
    let (sprite, emissive) = paint(source, &surface, matches!(drawn.form, Form::Solid(_)), draft);
    let (facing, angle) = (facing(source, &surface), Angle::of(source));
    let extent = drawn.extent
        * if source.is_local && surface.keeps_scale { source.frame.scale.abs() } else { Vec3::ONE };

    if let Some(seconds) = trail::length(source) {
        let curve = if let Form::Trail(curve) = &drawn.form { curve.as_ref() } else { None };
        let width_along = OverLife(
            curve
                .iter()
                .flat_map(|curve| fit_curve(|at| curve.sample(at).max(0.0)).keys)
                .map(|key| (key.at, key.value))
                .collect(),
        );
        scale.apply(Vec3::splat(extent.x), draft);
        let Billboard { shape, blend, brightness, lit, soft, shading, .. } = sprite;
        return Some(trail::behind(
            draft,
            seconds,
            Ribbon { shape, blend, brightness, lit, soft, shading, width_along, ..default() },
            source,
        ));
    }
    // A particle that is turned to the camera by its material takes its angle only in the particles mode.
    let is_turning = match surface.billboard {
        BillboardMode::None => {
            facing == Facing::Free
                && (source.is_planar || source.process.is_on("particle_flag_rotate_y"))
        }
        mode => mode == BillboardMode::Particles,
    };
    source.process.ignore(&["particle_flag_rotate_y"]);
    let is_about_y = surface.billboard == BillboardMode::None && !source.is_planar;
    if is_turning {
        angle.apply(if is_about_y { 1.0 } else { -1.0 }, draft);
    }
    let (shape, extent) = match drawn.form {
        Form::Quad { axis, offset }
            if surface.billboard != BillboardMode::None || is_camera_aligned(source) =>
        {
            if axis != Dir3::Z {
                source.reading.approximate("orientation", "the plane faces the camera");
            }
            let frame =
                surface.sprite.size / uvec2(surface.sheet.columns, surface.sheet.rows).as_vec2();
            let (aspect, pivot) = (
                short(extent.x / extent.y * frame.y / frame.x).abs(),
                (-offset.xy() / drawn.extent.xy()).map(short),
            );
            scale.apply(Vec3::splat(extent.y), draft);
            draft.part.look = Look::Billboard(Billboard { facing, aspect, pivot, ..sprite });
            return None;
        }
        Form::Quad { axis, offset } => {
            if offset != Vec3::ZERO {
                source.reading.drop(
                    "center_offset",
                    "only a quad that faces the camera can be off its centre",
                );
            }
            if axis != Dir3::Z {
                draft.orientation =
                    Value3::from(if axis == Dir3::Y { -90.0 * Vec3::X } else { 90.0 * Vec3::Y });
            }
            (SolidShape::Quad, extent)
        }
        Form::Solid(shape) => (shape, extent),
        Form::Trail(_) => (SolidShape::Cylinder, extent),
    };
    scale.apply(extent, draft);
    let axis = if is_turning && !is_about_y { Vec3::Z } else { Vec3::Y };
    let facing = if shape == SolidShape::Sphere
        && sprite.shape == SpriteShape::Square
        && extent.x == extent.y
    {
        Facing::Free
    } else {
        facing
    };
    draft.part.look =
        Look::Solid(solid(sprite, &surface, Solid { shape, facing, axis, emissive, ..default() }));
    None
}

fn other_settings(source: &Source, draft: &mut EmitterDraft) {
    let node = &source.node;
    for pass in (2..=4).map(|nth| (nth, format!("draw_pass_{nth}"))) {
        if node.get(&pass.1).is_some() & (pass.0 <= node.count("draw_passes", 1)) {
            source.reading.drop(&pass.1, "only the first mesh is drawn");
        }
    }
    let (far, margin) =
        (node.number("visibility_range_end", 0.0), node.number("visibility_range_end_margin", 0.0));
    node.ignore(&[
        "visibility_range_fade_mode",
        "transform_align_channel_filter",
        "sorting_use_aabb_center",
    ]);
    if far > 0.0 {
        (draft.thinning.near, draft.thinning.far) =
            (short(0.99 * far), short(far + margin.max(0.0)));
        source.reading.approximate("visibility_range_end", "beyond it nothing is born");
    }
}

/// The node's material comes before the mesh's.
fn surface(source: &Source, drawn: &Drawn, output: &mut Output) -> Option<Surface> {
    let (key, value) = source
        .node
        .get("material_override")
        .map(|it| ("material_override", it))
        .or(drawn.material.as_ref().map(|it| ("material", it)))?;
    let is_quad = matches!(drawn.form, Form::Quad { .. });
    Some(match source.reading.library.resource(value) {
        Ok(material) => Surface::of(key, &source.reading.open(material), is_quad, source, output),
        Err(why) => {
            source.reading.drop(key, format_args!("a plain material stands in for {why}"));
            Surface::stand_in(is_quad)
        }
    })
}

fn alignment(source: &Source) -> Alignment {
    source.node.choice(
        "transform_align",
        &[Alignment::None, Alignment::Camera, Alignment::Velocity, Alignment::CameraAndVelocity],
    )
}

fn is_camera_aligned(source: &Source) -> bool {
    matches!(alignment(source), Alignment::Camera | Alignment::CameraAndVelocity)
}

fn facing(source: &Source, surface: &Surface) -> Facing {
    match (surface.billboard, alignment(source), source.process.is_on("particle_flag_align_y")) {
        (BillboardMode::Upright, ..) => Facing::Axis(Vec3::Y),
        (BillboardMode::Camera | BillboardMode::Particles, ..) | (_, Alignment::Camera, _) => {
            Facing::Camera
        }
        (_, Alignment::Velocity | Alignment::CameraAndVelocity, _) | (.., true) => {
            Facing::Velocity(0.0)
        }
        _ => Facing::Free,
    }
}

/// Sets the particles' colours. Returns what every look has, and a mesh's `emissive`.
fn paint(
    source: &Source,
    surface: &Surface,
    is_solid: bool,
    draft: &mut EmitterDraft,
) -> (Billboard, f32) {
    let (mut albedo, mut lit, mut emissive) = (surface.albedo, surface.lit, 0.0);
    albedo.alpha *= 1.0 - source.node.fraction("transparency", 0.0);
    // A particle glows only in its own colour, so that becomes the sum of the two.
    if surface.emission.max_element() > 0.0 {
        let sum = albedo.to_vec3() + surface.emission;
        if is_solid {
            emissive = short(surface.emission.max_element().min(1e4));
        } else {
            lit = false;
        }
        albedo = LinearRgba::from_vec4(
            if is_solid { sum / sum.max_element() } else { sum }.extend(albedo.alpha),
        );
        source.reading.approximate(
            "emission",
            "it is mixed with the albedo, and takes the particle's colour",
        );
    }
    let brightness = color::convert(source, surface.encoding, albedo, draft);
    let mut shading = surface.shading.clone();
    shading.sort_bias += short(source.node.number("sorting_offset", 0.0));
    let sprite = Billboard {
        shape: surface.sprite.shape.clone(),
        blend: surface.blend,
        brightness,
        flipbook: flipbook::convert(source, surface.sheet),
        order: material::draw_order(source, surface.blend),
        lit,
        soft: surface.soft,
        near_fade: surface.near_fade,
        shadows: (source.node.count("cast_shadow", 1) != 0) & (surface.blend == Blend::Opaque),
        shading,
        ..default()
    };
    (sprite, emissive)
}

fn solid(sprite: Billboard, surface: &Surface, base: Solid) -> Solid {
    let Billboard {
        shape: texture,
        blend,
        brightness,
        flipbook,
        order,
        lit,
        soft,
        shadows,
        shading,
        ..
    } = sprite;
    let own_material = !matches!(base.shape, SolidShape::Model(_));
    let solid = Solid {
        texture,
        blend,
        brightness,
        flipbook,
        order,
        lit,
        soft,
        shadows,
        shading,
        own_material,
        two_sided: surface.two_sided,
        ..base
    };
    if lit {
        Solid {
            roughness: surface.roughness,
            metallic: surface.metallic,
            reflectance: surface.reflectance,
            ..solid
        }
    } else {
        solid
    }
}
