//! Where each parameter's value goes.

use super::{limits, links::Link};
use crate::{
    effect::Effect,
    format::{Quantity, Setting, Step},
};

/// One of an effect's lists of parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named for its list")]
pub enum PartKind {
    Emitter,
    Cloth,
    Structure,
    Collider,
    ForceField,
    Anchor,
}

impl PartKind {
    /// Every kind.
    pub const ALL: [Self; 6] = [
        Self::Emitter,
        Self::Cloth,
        Self::Structure,
        Self::Collider,
        Self::ForceField,
        Self::Anchor,
    ];
}

/// One part of an effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PartId {
    /// Its list.
    pub kind: PartKind,
    /// Its place there.
    pub index: usize,
}

/// A group of a part's fields that an instance keeps together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    /// Its position, tilt and motion.
    Pose,
    /// Its layers.
    Layers,
    /// Its look.
    Look,
    /// An emitter's parent.
    Parent,
    /// An emitter's lights.
    Lights,
    /// Whose particles a collider or a force field acts on.
    Reach,
    /// The fields of its `Emitter`, `Cloth`, `Structure`, `ParticleCollider` or `ForceField`.
    Settings,
}

impl Aspect {
    /// Every aspect, in the order that they are written. The settings bring a part's large running state,
    /// which each later component would copy to another table.
    pub const ALL: [Self; 7] = {
        use Aspect::*;
        [Pose, Layers, Look, Parent, Lights, Reach, Settings]
    };
}

/// A number that follows parameters, or the clock.
#[derive(Debug, Clone)]
pub struct Binding {
    link: Link,
    /// The part that it is in. `None` for a field of the effect itself, or of its preview.
    pub part: Option<(PartId, Aspect)>,
    pub(super) quantity: Quantity,
    /// How many steps of the path lead to each setting whose rule reads the number.
    rules: Vec<usize>,
    pub(super) affects_limits: bool,
}

impl Binding {
    pub(super) fn new(link: Link, effect: &mut Effect) -> Self {
        let (effect, steps) = (effect as &mut dyn Setting, link.path.steps());
        // A colour's channel has the quantity of its colour.
        let mut quantity_at = |steps| effect.at(steps, |_, quantity| quantity);
        let quantity = quantity_at(steps).or_else(|| quantity_at(&steps[..steps.len() - 1]));
        let quantity = quantity.unwrap_or(Quantity::NUMBER);
        let has_rule = |&depth: &usize| {
            effect.at(&steps[..depth], |holder, _| holder.check_reads(steps[depth])) == Some(true)
        };
        let rules = (0..steps.len()).filter(has_rule).collect();
        Self {
            part: part_at(steps),
            quantity,
            rules,
            affects_limits: limits::depend_on(steps),
            link,
        }
    }

    /// The path from the part to the number.
    pub fn within_part(&self) -> &[Step] {
        &self.link.path.steps()[2..]
    }

    /// Which of its part's `position` and `tilt` it is in, and along which axis.
    pub(super) fn place_in_pose(&self) -> Option<[usize; 2]> {
        let [_, _, Step::Field(field), Step::Field(axis)] = *self.link.path.steps() else {
            return None;
        };
        let field = ["position", "tilt"].iter().position(|own| *own == field)?;
        Some([field, ["x", "y", "z"].iter().position(|own| *own == axis)?])
    }

    /// Whether a value within its quantity's bounds may still be refused, because of other numbers.
    pub(super) fn has_rules(&self) -> bool {
        self.affects_limits || !self.rules.is_empty()
    }

    /// Its number, for an instance with these slots.
    pub fn value(&self, slots: &[f32]) -> f32 {
        self.link.value(slots)
    }

    pub(super) fn write(&self, effect: &mut Effect, slots: &[f32]) {
        self.link.write(effect, slots);
    }

    /// Whether an effect that was valid before this number was written is still so.
    pub(super) fn keeps_rules(&self, effect: &mut Effect) -> bool {
        if self.affects_limits
            && effect.check_cloths().and(effect.check_numbers_together()).is_err()
        {
            return false;
        }
        self.keeps_local_rules(effect)
    }

    /// The same for the rules of the settings that hold it, and not for those of the effect as a whole.
    pub(super) fn keeps_local_rules(&self, effect: &mut Effect) -> bool {
        let mut is_valid = true;
        for &depth in &self.rules {
            (effect as &mut dyn Setting).with_part(
                &self.link.path.steps()[..depth],
                &mut |holder| {
                    is_valid &= holder.check(self.quantity).is_ok();
                },
            );
        }
        is_valid
    }
}

pub(super) fn part_at(path: &[Step]) -> Option<(PartId, Aspect)> {
    let [Step::Field(list), Step::Index(index), Step::Field(field), ..] = *path else {
        return None;
    };
    let kind = match list {
        "emitters" => PartKind::Emitter,
        "cloths" => PartKind::Cloth,
        "structures" => PartKind::Structure,
        "colliders" => PartKind::Collider,
        "force_fields" => PartKind::ForceField,
        "anchors" => PartKind::Anchor,
        _ => return None,
    };
    let aspect = match field {
        "position" | "tilt" | "motion" | "follow" | "stretch_to" => Aspect::Pose,
        "layers" => Aspect::Layers,
        "look" => Aspect::Look,
        "parent" => Aspect::Parent,
        "lights" => Aspect::Lights,
        _ => Aspect::Settings,
    };
    Some((PartId { kind, index }, aspect))
}
