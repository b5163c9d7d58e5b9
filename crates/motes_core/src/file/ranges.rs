//! Checks that an effect is valid at both ends of each slider.
//!
//! Validating the whole effect twice for each parameter would take quadratic time. So each end is first
//! tried against only the parts that it touches, and the whole validation runs only to word an error.

use super::{
    bindings::{Binding, PartId, PartKind},
    limits::Load,
    links::Link,
    validation::check_sub_emitter,
};
use crate::effect::Effect;

/// The bindings of each slot.
pub(super) fn by_slot(effect: &mut Effect, links: &[Link]) -> Vec<Vec<Binding>> {
    let mut slots = vec![Vec::new(); effect.parameters.default_slots().count()];
    for link in links {
        let binding = Binding::new(link.clone(), effect);
        for &slot in &link.slots {
            slots[slot].push(binding.clone());
        }
    }
    slots
}

/// The name of the first parameter that makes a valid effect invalid at an end of its range, and that end.
pub(super) fn invalid_end<'a>(effect: &'a Effect, links: &[Link]) -> Option<(&'a str, f32)> {
    if links.is_empty() {
        return None;
    }
    let mut copy = effect.clone();
    let (slots, at_defaults) = (by_slot(&mut copy, links), effect.most_load());
    let mut values: Vec<f32> = effect.parameters.default_slots().collect();
    for (slot, parameter) in
        effect.parameters.with_slots().filter(|(_, it)| it.components().len() == 1)
    {
        let bindings = &slots[slot];
        for end in [parameter.range.0, parameter.range.1] {
            values[slot] = end;
            bindings.iter().for_each(|binding| binding.write(&mut copy, &values));
            let keeps_rules = bindings.iter().all(|it| it.quantity.allows(it.value(&values)))
                && bindings.iter().all(|binding| binding.keeps_local_rules(&mut copy));
            if !keeps_rules || !keeps_limits(&copy, bindings, at_defaults) {
                return Some((&parameter.name, end));
            }
        }
        values[slot] = parameter.value;
        bindings.iter().for_each(|binding| binding.write(&mut copy, &values));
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
