//! Resolves the looks that are painted as sprites: billboards and ribbons.

use bevy::prelude::*;
use motes_core::effect::*;

use super::{key::*, library::Store, look::Resolved};

pub(super) fn look(
    sprite: &Billboard,
    given: Option<Handle<Image>>,
    store: &mut Store,
) -> Resolved {
    let flipbook = if given.is_some() { sprite.flipbook } else { flipbook_of(sprite) };
    let texture = given.or_else(|| store.texture(&sprite.shape));
    let (figure, outline) = match &sprite.shape {
        _ if texture.is_some() => (Figure::Texture, None),
        SpriteShape::Square => (Figure::Square, None),
        SpriteShape::Triangle => (Figure::Triangle, None),
        SpriteShape::Disc(disc) => (Figure::Disc, Some(disc)),
        _ => (Figure::Glow, None),
    };
    let grid = uvec2(flipbook.columns, flipbook.rows);
    let frame_size = match &texture {
        Some(texture) => store.images.get(texture).map(|image| image.size_f32() / grid.as_vec2()),
        None => Some(Vec2::ONE),
    };
    let aspect = sprite.aspect * frame_size.map_or(1.0, |size| size.x / size.y.max(1e-3));
    let (geometry, axis, streak) = match sprite.facing {
        Facing::Axis(axis) => (Geometry::Plain, axis.normalize(), 0.0),
        Facing::Velocity(seconds) => (Geometry::Streak, Vec3::ZERO, seconds),
        Facing::Surface => (Geometry::OnSurface, Vec3::ZERO, 0.0),
        _ => (Geometry::Plain, Vec3::ZERO, 0.0),
    };
    let frames = match flipbook.play {
        _ if texture.is_none() || grid == UVec2::ONE => Frames::One,
        FrameRate::PerSecond(0.0) => Frames::Stepped,
        _ if flipbook.crossfade => Frames::Blended,
        _ => Frames::Stepped,
    };
    let blended = sprite.blend != Blend::Opaque;
    let program = Variant {
        figure,
        blend: sprite.blend,
        geometry,
        frames,
        lit: sprite.lit,
        soft: sprite.soft > 0.0 && blended && geometry != Geometry::OnSurface,
        fades_near: sprite.near_fade > 0.0,
        shader: store.shader(&sprite.shader),
        ..Variant::opaque(figure)
    };
    Resolved {
        key: LookKey { program, texture: texture.as_ref().map(Handle::id), mesh: None },
        style: Style {
            aspect,
            pivot: sprite.pivot,
            axis,
            extra: outline.map_or(0.0, |disc| disc.outline),
            surface: outline.map_or(Vec4::ZERO, |disc| disc.outline_color.to_linear().to_vec4()),
            brightness: sprite.brightness,
            soft: sprite.soft,
            near_fade: sprite.near_fade,
            streak,
            flipbook,
            ribbon: None,
        },
        order: match sprite.blend {
            Blend::Add | Blend::Multiply => DrawOrder::YoungOnTop,
            _ => sprite.order,
        },
        reach: ((sprite.pivot.abs() + 0.5) * Vec2::new(aspect, 1.0)).length(),
        casts_shadows: false,
        asset: texture.map(Handle::untyped),
        complete: frame_size.is_some(),
    }
}

pub(super) fn ribbon_look(
    ribbon: &Ribbon,
    given: Option<Handle<Image>>,
    store: &mut Store,
) -> Resolved {
    let mut look = look(&ribbon.paint(), given, store);
    look.key.program.geometry = match ribbon.facing {
        Facing::Axis(_) | Facing::Surface => Geometry::FixedRibbon,
        _ => Geometry::Ribbon,
    };
    look.reach = 0.5 * ribbon.width_along.peak();
    look.style.ribbon = Some(Box::new(ribbon.clone()));
    look
}

/// A built-in sheet has its own grid, and its own way of playing unless the look gives one.
fn flipbook_of(sprite: &Billboard) -> Flipbook {
    let (columns, rows, rate) = match sprite.shape {
        SpriteShape::Smoke => (2, 2, 0.0),
        SpriteShape::Flame => (8, 4, 30.0),
        _ => return sprite.flipbook,
    };
    let own = Flipbook { play: FrameRate::PerSecond(rate), random_start: true, ..default() };
    let chosen = if sprite.flipbook == default() { own } else { sprite.flipbook };
    Flipbook { columns, rows, frames: 0, ..chosen }
}
