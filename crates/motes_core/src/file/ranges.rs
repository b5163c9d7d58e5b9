//! Checks that an effect is valid at both ends of each slider.
//!
//! Validating the whole effect twice for each parameter would take quadratic time. So each end is first
//! tried against only the parts that it touches, and the whole validation runs only to word an error.

use super::{
    bindings::{Binding, PartId, PartKind},
    limits::Load,
    validation::check_sub_emitter,
};
use crate::{effect::Effect, format::FieldPath};

/// The bindings of each parameter.
pub(super) fn by_parameter(
    effect: &mut Effect,
    bindings: &[(FieldPath, usize)],
) -> Vec<Vec<Binding>> {
    let mut slots = vec![Vec::new(); effect.parameters.list.len()];
    for (path, slot) in bindings {
        slots[*slot].push(Binding::new(path.clone(), effect));
    }
    slots
}

/// The first parameter, by its index, that makes a valid effect invalid at an end of its range, and
/// that end.
pub(super) fn invalid_end(
    effect: &Effect,
    bindings: &[(FieldPath, usize)],
) -> Option<(usize, f32)> {
    if bindings.is_empty() {
        return None;
    }
    let mut copy = effect.clone();
    let slots = by_parameter(&mut copy, bindings);
    let at_defaults = effect.most_load();
    for (index, (parameter, bindings)) in effect.parameters.iter().zip(&slots).enumerate() {
        for end in [parameter.range.0, parameter.range.1] {
            bindings.iter().for_each(|binding| binding.write(&mut copy, end));
            let keeps_rules = bindings.iter().all(|binding| binding.quantity.allows(end))
                && bindings.iter().all(|binding| binding.keeps_local_rules(&mut copy));
            if !keeps_rules || !keeps_limits(&copy, bindings, at_defaults) {
                return Some((index, end));
            }
        }
        bindings.iter().for_each(|binding| binding.write(&mut copy, parameter.value));
    }
    None
}

/// Whether an effect keeps the rules that span its parts, after these bindings were written.
fn keeps_limits(effect: &Effect, written: &[Binding], before: Load) -> bool {
    // The parts that changed are counted both as they were and as they are. Mostly even that fits.
    let mut load = Some(before);
    for binding in written.iter().filter(|binding| binding.affects_limits) {
        let added = match binding.part {
            Some((PartId { kind: PartKind::Emitter, index }, _)) => {
                let part = &effect.emitters[index];
                check_sub_emitter(part).ok().map(|()| part.most_load(effect.emission))
            }
            Some((PartId { kind: PartKind::Cloth, index }, _)) => Some(effect.cloths[index].load()),
            _ => None,
        };
        load = load.zip(added).map(|(load, added)| load + added);
    }
    load.is_some_and(|load| load.check(effect.prewarm).is_ok())
        || effect.check_cloths().and(effect.check_numbers_together()).is_ok()
}
