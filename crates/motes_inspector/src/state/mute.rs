//! Which parts are muted or soloed. Neither is saved to a file.

use bevy::platform::collections::HashSet;

use crate::{document::Subject, parts::PartKind};

/// Identifies a part in every instance of its effect.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PartKey {
    pub subject: Subject,
    pub kind: PartKind,
    /// Empty for a part that code has spawned.
    pub name: String,
}

#[derive(Default)]
pub(crate) struct MuteState {
    pub muted: HashSet<PartKey>,
    pub soloed: HashSet<PartKey>,
}

impl MuteState {
    pub fn is_empty(&self) -> bool {
        self.muted.is_empty() && self.soloed.is_empty()
    }

    /// Whether a part is muted, or another in its group is soloed. The groups are the parts that
    /// are drawn, the force fields, and the colliders.
    pub fn silences(&self, part: &PartKey) -> bool {
        let is_in_group = |other: &PartKey| {
            other.kind == part.kind || (other.kind.is_drawn() && part.kind.is_drawn())
        };
        self.muted.contains(part)
            || (!self.soloed.contains(part) && self.soloed.iter().any(is_in_group))
    }
}
