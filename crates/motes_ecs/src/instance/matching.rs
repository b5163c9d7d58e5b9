//! Decides which part of an effect's old version each part of the new one carries on from.

use bevy::platform::collections::HashMap;
use motes_core::file::{Aspect, PartKind};

use super::aspects::Part;

/// Whether the file leaves a part unnamed, so that it is called by its kind and its place.
pub(super) fn is_unnamed(part: &Part, kind: PartKind, index: usize) -> bool {
    let prefix = match kind {
        PartKind::Emitter => "emitter",
        PartKind::Cloth => "cloth",
        PartKind::Structure => "structure",
        PartKind::Collider => "collider",
        PartKind::ForceField => "force_field",
        PartKind::Anchor => "anchor",
    };
    part.name().strip_prefix(prefix).is_some_and(|number| number == index.to_string())
}

/// For each of the `new` parts of a kind, the index of the `old` one that it carries on from.
///
/// Named parts are matched by name. A place in the list says nothing once parts have been added,
/// removed or moved, so an unnamed part takes an old one that is just like it. Those that are left
/// have been edited, and are paired in order.
pub(super) fn match_parts(kind: PartKind, old: &[Part], new: &[Part]) -> Vec<Option<usize>> {
    let by_name: HashMap<&str, usize> = old.iter().map(Part::name).zip(0..).collect();
    let is_same = |a: &Part, b: &Part| Aspect::ALL.iter().all(|&aspect| !a.differs(b, aspect));
    let mut matches = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    let mut unmatched = Vec::new();
    for (index, part) in new.iter().enumerate() {
        let namesake = by_name.get(part.name()).copied();
        if is_unnamed(part, kind, index) && !namesake.is_some_and(|it| is_same(part, &old[it])) {
            unmatched.push(index);
        } else if let Some(namesake) = namesake {
            (matches[index], is_taken[namesake]) = (Some(namesake), true);
        }
    }

    let is_free = |&index: &usize| !is_taken[index] && is_unnamed(&old[index], kind, index);
    let mut free: Vec<usize> = (0..old.len()).filter(is_free).collect();
    unmatched.retain(|&index| {
        let twin = free.iter().position(|&it| is_same(&new[index], &old[it]));
        matches[index] = twin.map(|place| free.remove(place));
        twin.is_none()
    });
    for (index, edited) in unmatched.into_iter().zip(free) {
        matches[index] = Some(edited);
    }
    matches
}
