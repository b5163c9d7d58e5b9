//! Settings of a look that another of its settings turns off.

use super::scope::Scope;
use crate::{
    effect::{Billboard, Blend, Facing, Flipbook, Look, Solid, SolidShape, SpriteShape},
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
    if matches!(sprite.blend, Blend::Add | Blend::Multiply) {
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
                let fields = ["play", "random_start", "crossfade"];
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

fn check_solid(solid: &Solid, scope: &mut Scope) {
    if solid.tumble {
        scope.ignores(solid, &["axis"], "with `tumble`");
    }
    if solid.tumble && solid.shape == SolidShape::Sphere {
        let why = "a sphere looks the same at any angle, so it does nothing unless the game gives a `ParticleMesh`";
        scope.field("tumble").suspect(why);
    }
}
