//! Finds what in a valid effect will do nothing.
//!
//! A number that varies may take any value, so it never counts as zero or as its default.

mod emitter;
mod look;
mod scope;

use std::collections::HashSet;

use self::scope::{Findings, Scope};
use super::links::Link;
use crate::{
    effect::{ClothShape, Effect, EffectCloth, FieldShape, Reach},
    format::{EffectWarning, Step, nearest_names},
};

pub(super) fn find(effect: &Effect, links: &[Link]) -> Vec<EffectWarning> {
    let drivers = effect.clone().all_drivers();
    let mut findings = Findings::new(drivers.iter().map(|(path, _)| path));
    let mut root = findings.root();

    let followed: HashSet<usize> = links.iter().flat_map(|link| &link.slots).copied().collect();
    for (index, (first, parameter)) in effect.parameters.with_slots().enumerate() {
        if !(first..first + parameter.components().len()).any(|slot| followed.contains(&slot)) {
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
    check_layers(effect, &mut root);
    check_targets(effect, &names, &mut root);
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

/// Names each of the effect's own colliders and force fields that shares no layer with its particles.
fn check_layers(effect: &Effect, root: &mut Scope) {
    let pools = (effect.emitters.iter().map(|it| &it.placement))
        .chain(effect.cloths.iter().map(|it| &it.placement))
        .chain(effect.structures.iter().map(|it| &it.placement));
    let Some(layers) = pools.map(|it| it.layers.bits()).reduce(|all, own| all | own) else {
        return;
    };
    let colliders = effect.colliders.iter().map(|it| ("colliders", it.reach, &it.placement));
    let fields = effect.force_fields.iter().map(|it| ("force_fields", it.reach, &it.placement));
    for (index, (list, reach, placement)) in colliders.enumerate().chain(fields.enumerate()) {
        // One on no layer at all is a prop for the preview.
        let own = placement.layers.bits();
        if reach == Reach::Effect && own != 0 && own & layers == 0 {
            let why =
                "none of the effect's particles is on one of its `layers`, so it acts on nothing";
            root.item(list, index).warn(why);
        }
    }
}

fn check_targets(effect: &Effect, names: &HashSet<String>, root: &mut Scope) {
    let emitters = (0..).zip(&effect.emitters).flat_map(|(index, part)| {
        part.emitter.targets().map(move |target| ("emitters", index, target))
    });
    let fields = (0..)
        .zip(&effect.force_fields)
        .map(|(index, it)| ("force_fields", index, it.field.force.target()));
    for (list, index, target) in emitters.chain(fields) {
        if !target.is_empty() && !names.contains(target) {
            root.item(list, index).suspect(format!(
                "no part is called `{target}`{}, so that target does nothing unless the game has the name in `Anchors`",
                nearest_names(target, names.iter().map(String::as_str)),
            ));
        }
    }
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
    for (index, _) in cloth.forces.iter().enumerate().filter(|(_, it)| !it.target().is_empty()) {
        scope.item("forces", index).warn("it does nothing with a `target`; make it a force field");
    }
    let air = &mut scope.field("air");
    let is_character = matches!(cloth.shape, ClothShape::Character(_));
    if !is_character
        && air.is_zero("wind", cloth.air.wind.length())
        && air.is_zero("gusts", cloth.air.gusts)
    {
        air.ignores(&cloth.air, &["density", "drag", "lift"], "without `wind` or `gusts`");
    }
    if cloth.shape.is_worn() {
        scope.ignores(cloth, &["shear", "tear_strain"], "on a character");
    } else {
        scope.ignores(cloth, &["skin"], "without a `shape` of `Character` or `Bones`");
    }
    if let ClothShape::Bones(_) = cloth.shape {
        scope.ignores(cloth, &["pins"], "on `Bones`");
    }
    if let ClothShape::Line(_) = cloth.shape {
        scope.ignores(cloth, &["shear"], "on a rope");
    }
}
