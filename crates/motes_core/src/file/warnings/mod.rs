//! Finds what in a valid effect will do nothing.
//!
//! A number that follows a parameter may take any value, so it never counts as zero or as its default.

mod emitter;
mod look;
mod scope;

use std::collections::HashSet;

use self::scope::{Findings, Scope};
use crate::{
    effect::{ClothShape, Effect, EffectCloth, FieldShape},
    format::{EffectWarning, FieldPath, Step},
};

pub(super) fn find(effect: &Effect, bindings: &[(FieldPath, usize)]) -> Vec<EffectWarning> {
    let mut findings = Findings::new(bindings);
    let mut root = findings.root();

    let followed: HashSet<usize> = bindings.iter().map(|(_, index)| *index).collect();
    for (index, parameter) in effect.parameters.iter().enumerate() {
        if !followed.contains(&index) {
            let why = format!("no number follows `{}`", parameter.name);
            root.item("parameters", index).warn(why);
        }
    }
    if !effect.emitters.is_empty() && root.is_zero("emission", effect.emission) {
        root.field("emission").warn("at 0, no emitter emits");
    }
    emitter::check_all(effect, &mut root);

    let names: HashSet<String> =
        effect.clone().placements().map(|(.., it)| it.name.clone()).collect();
    for (index, part) in effect.cloths.iter().enumerate() {
        check_cloth(part, &names, &mut root.item("cloths", index));
    }
    for (index, part) in effect.structures.iter().enumerate() {
        look::check(&part.look, &mut root.item("structures", index).field("look").step(Step::Held));
    }
    for (index, part) in effect.force_fields.iter().enumerate() {
        if part.field.shape == FieldShape::Everywhere {
            root.item("force_fields", index).ignores(
                &part.field,
                &["falloff"],
                "without a `shape`",
            );
        }
    }
    findings.warnings
}

fn check_cloth(part: &EffectCloth, names: &HashSet<String>, scope: &mut Scope) {
    let cloth = &part.cloth;
    for (index, pin) in cloth.pins.iter().enumerate() {
        if !pin.follow.is_empty() && !names.contains(&pin.follow) {
            scope.item("pins", index).field("follow").suspect(format!(
                "no part is called `{}`, so the pin stays with the cloth unless the game has that name in `Anchors`",
                pin.follow
            ));
        }
    }
    if let ClothShape::Line(_) = cloth.shape {
        scope.ignores(cloth, &["shear"], "on a rope");
    }
}
