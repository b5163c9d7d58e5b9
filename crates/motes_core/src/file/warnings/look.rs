//! Settings of a look that another of its settings turns off.

use super::scope::Scope;
use crate::{
    effect::{
        Billboard, Blend, DrawOrder, Facing, Flipbook, Look, MapSource, Solid, SolidShape,
        SpriteShape,
    },
    format::Step,
};

/// `scope` is that of what the look holds.
pub(super) fn check(look: &Look, scope: &mut Scope) {
    match look {
        Look::Billboard(sprite) => check_sprite(sprite, scope),
        Look::Ribbon(ribbon) => check_sprite(&ribbon.paint(), scope),
        Look::Solid(solid) => check_solid(solid, scope),
        Look::Hidden => {}
    }
}

fn check_sprite(sprite: &Billboard, scope: &mut Scope) {
    if sprite.blend == Blend::Opaque {
        scope.ignores(sprite, &["soft"], "with `blend: Opaque`");
    } else if sprite.facing == Facing::Surface {
        scope.ignores(sprite, &["soft"], "with `facing: Surface`");
    }
    check_shading(sprite, scope);
    if matches!(sprite.blend, Blend::Add | Blend::Multiply) && sprite.order != DrawOrder::Depth {
        scope.ignores(sprite, &["order"], &format!("with `blend: {:?}`", sprite.blend));
    }

    let flipbook = &sprite.flipbook;
    match &sprite.shape {
        SpriteShape::Square | SpriteShape::Disc(_) | SpriteShape::Triangle | SpriteShape::Glow
            if *flipbook != Flipbook::default() =>
        {
            let why = "this `shape` has no frames, so it does nothing unless the game gives a `ParticleTexture`";
            scope.field("flipbook").suspect(why);
        }
        SpriteShape::Texture(_) if flipbook.columns * flipbook.rows == 1 => {
            let scope = &mut scope.field("flipbook");
            if !scope.is_bound("columns") && !scope.is_bound("rows") {
                let fields = ["first", "frames", "play", "random_start", "crossfade"];
                scope.ignores(flipbook, &fields, "without `columns` or `rows`");
            }
        }
        _ => {}
    }
    if let SpriteShape::Disc(disc) = &sprite.shape {
        let mut shape = scope.field("shape");
        let scope = &mut shape.step(Step::Held);
        if scope.is_zero("outline", disc.outline) {
            scope.ignores(disc, &["outline_color"], "without an `outline`");
        }
    }
}

fn check_shading(sprite: &Billboard, scope: &mut Scope) {
    let shading = &sprite.shading;
    if sprite.shader.path().is_none() && sprite.shader.source().is_none() {
        for (field, is_empty) in [
            ("textures", shading.textures.is_empty()),
            ("values", shading.values.is_empty()),
            ("colors", shading.colors.is_empty()),
        ] {
            if !is_empty {
                scope
                    .field(field)
                    .suspect("it does nothing without a `shader`, or a game's `ParticleMaterial`");
            }
        }
    }
    let untextured = [
        ("mask", shading.mask.texture == MapSource::None && shading.mask != Default::default()),
        (
            "erosion",
            shading.erosion.texture == MapSource::None && shading.erosion != Default::default(),
        ),
        (
            "distortion",
            shading.distortion.texture == MapSource::None
                && shading.distortion != Default::default(),
        ),
    ];
    for (field, _) in untextured.into_iter().filter(|(_, lacks_texture)| *lacks_texture) {
        scope.field(field).warn("it does nothing without a `texture`");
    }
    if !sprite.lit && shading.normal_map != MapSource::None && shading.refraction == 0.0 {
        scope.field("normal_map").warn("it does nothing without `lit`");
    }
}

fn check_solid(solid: &Solid, scope: &mut Scope) {
    check_shading(&solid.paint(), scope);
    if solid.tumble {
        scope.ignores(solid, &["axis"], "with `tumble`");
    }
    if solid.tumble
        && solid.all_shapes() == [SolidShape::Sphere]
        && solid.texture == SpriteShape::Square
    {
        let why = "a sphere looks the same at any angle, so it does nothing unless the game gives a `ParticleMesh`";
        scope.field("tumble").suspect(why);
    }
}
