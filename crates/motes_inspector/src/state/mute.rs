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
    /// The selected effect's parts, as they last were.
    parts: Vec<PartKey>,
}

impl MuteState {
    pub fn is_empty(&self) -> bool {
        self.muted.is_empty() && self.soloed.is_empty()
    }

    /// Takes the selected effect's parts. A mute or a solo follows a part that is renamed, and ends when its part
    /// goes. A solo also ends when another effect is selected, since the tree no longer shows it.
    pub fn follow(&mut self, subject: Subject, parts: Vec<PartKey>) {
        let old = std::mem::replace(&mut self.parts, parts);
        let pairs = old
            .iter()
            .zip(&self.parts)
            .filter(|(was, now)| was.subject == subject && was.kind == now.kind);
        for (was, now) in pairs.filter(|(was, now)| !self.parts.contains(was) && !old.contains(now))
        {
            for set in [&mut self.muted, &mut self.soloed] {
                if set.remove(was) {
                    set.insert(now.clone());
                }
            }
        }
        self.muted.retain(|it| it.subject != subject || self.parts.contains(it));
        self.soloed.retain(|it| self.parts.contains(it));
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
