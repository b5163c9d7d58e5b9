//! How a 2D node is drawn. A sprite is as many pixels as its texture, or one.

use bevy::prelude::*;
use bevy_motes::{
    Billboard, Blend, DrawOrder, EffectEmitter, Facing, Look, Ribbon, Shading, TextureFilter,
};
use image::imageops;

use super::{
    color::{self, Encoding},
    flipbook::{self, Sheet},
    material::{self, MaterialBlend},
    sizing::{Angle, Scale},
    source::Source,
    textures::Sprite,
    trail,
    value::Object,
};
use crate::{draft::EmitterDraft, output::Output, project::text_of};

/// Returns the emitter of its trails, if it has them.
pub(super) fn convert(
    source: &Source,
    draft: &mut EmitterDraft,
    output: &mut Output,
) -> Option<EffectEmitter> {
    let (node, trail) = (&source.node, trail::length(source));
    node.ignore(&[
        "modulate",
        "z_index",
        "z_as_relative",
        "show_behind_parent",
        "texture_filter",
        "texture_repeat",
    ]);
    // A trail runs down its texture, and a ribbon along it.
    let sprite = Sprite::of(node, "texture", output, |image| {
        if trail.is_some() { imageops::rotate270(&image) } else { image }
    });
    let (blend, sheet) = canvas_material(source);
    let sheet = if sprite.has_picture() { sheet } else { Sheet::WHOLE };
    let flipbook = flipbook::convert(source, sheet);

    let lineage = || source.scene.carriers(source.id).map(|it| &*source.scene[it].object);
    let modulate =
        lineage().filter_map(|it| it.array("modulate")).map(Vec4::from).product::<Vec4>()
            * node.color("self_modulate", Vec4::ONE);
    let brightness = color::convert(
        source,
        Encoding::Srgb,
        blend.tint(Encoding::Srgb.decode(modulate), source),
        draft,
    );
    let filter =
        if sprite.has_picture() { filter(lineage(), source) } else { TextureFilter::Default };
    let (blend, shading) = (blend.nearest(), Shading { filter, ..default() });

    let (scale, angle) = (Scale::of(source), Angle::of(source));
    let (is_aligned, order) =
        (source.process.is_on("particle_flag_align_y"), material::draw_order(source, blend));
    source.process.ignore(&["particle_flag_rotate_y"]);
    let frame = sprite.size / uvec2(sheet.columns, sheet.rows).as_vec2();
    if let Some(seconds) = trail {
        scale.apply(Vec3::splat(frame.x * source.space_scale()), draft);
        return Some(trail::behind(
            draft,
            seconds,
            Ribbon { shape: sprite.shape, blend, brightness, shading, ..default() },
            source,
        ));
    }
    let stretch =
        if source.is_local { source.frame.scale.with_z(source.frame.scale.y) } else { Vec3::ONE };
    scale.apply(frame.y * stretch, draft);
    let order = if order == DrawOrder::Depth { default() } else { order };
    let mut look = Billboard { flipbook, blend, brightness, shading, order, ..default() };
    if is_aligned {
        // The picture's bottom goes first.
        (look.facing, look.flip) =
            (Facing::Velocity(0.0), if sprite.has_picture() { Vec2::ONE } else { Vec2::ZERO });
    } else if source.is_planar {
        angle.apply(source.handedness(), draft);
    }
    draft.part.look = Look::Billboard(Billboard { shape: sprite.shape, ..look });
    None
}

fn canvas_material(source: &Source) -> (MaterialBlend, Sheet) {
    let scene = source.scene;
    source.node.ignore(&["use_parent_material", "material"]);
    let owner = scene
        .lineage(source.id)
        .find(|&it| !scene[it].object.is_on("use_parent_material"))
        .unwrap_or(source.id);
    let holder = source.reading.open(scene[owner].object.clone());
    holder.ignore(&[""]);
    match holder.resource("material") {
        Some(material) if material.class() == "CanvasItemMaterial" => {
            material.ignore(&["light_mode"]);
            let sheet = Sheet::of(&material);
            (
                MaterialBlend::of(&material),
                if material.is_on("particles_animation") { sheet } else { Sheet::WHOLE },
            )
        }
        other => {
            other.inspect(|it| {
                it.drop_whole("material", "and the sprite is drawn without its shader")
            });
            (MaterialBlend::Plain(Blend::Alpha), Sheet::WHOLE)
        }
    }
}

/// That of the nearest node which has one, or else the project's. Smooth sampling is left to the game's default.
fn filter<'a>(mut lineage: impl Iterator<Item = &'a Object>, source: &Source) -> TextureFilter {
    let is_nearest = match lineage.find_map(|it| it.number("texture_filter").filter(|&it| it > 0.0))
    {
        Some(filter) => filter % 2.0 == 1.0,
        None => {
            let project = source.reading.library.project;
            let settings =
                text_of(&project.read(&project.root.join("project.godot")).unwrap_or_default());
            let value = settings.lines().find_map(|line| {
                line.strip_prefix("textures/canvas_textures/default_texture_filter")
            });
            value.is_some_and(|it| matches!(it.trim_matches([' ', '=']), "0" | "3"))
        }
    };
    if is_nearest { TextureFilter::Nearest } else { TextureFilter::Default }
}
