//! Which settings have rows, and what else the widgets remember.

use std::collections::HashSet;

use motes_core::{
    effect::Effect,
    format::{FieldPath, Setting, Step},
};

use crate::{
    document::{Subject, Version},
    parts::PartId,
};

/// These have rows even while they have their defaults.
const USUAL: &[&str] = &[
    "name",
    "description",
    "position",
    "rate",
    "shape",
    "lifetime",
    "speed",
    "size",
    "color",
    "blend",
    "brightness",
    "forces",
    "radius",
    "pins",
    "preview",
    "camera",
    "path",
    "clip",
    "bone",
];
/// A group of this many fields or fewer has rows for them all.
const SMALL_GROUP: usize = 3;

#[derive(Default)]
pub(crate) struct Form {
    /// Words to look for in the settings' names.
    pub search: String,
    /// If not, only those that are set or usual have rows.
    pub shows_all: bool,
    /// The setting that the large curve editor shows.
    pub(super) curve: Option<FieldPath>,
    /// The text of the setting that was last copied.
    pub(super) copied: Option<String>,
    /// Those that have had a row, which they keep until another part is selected.
    pub(super) kept: HashSet<FieldPath>,
    /// One that has just been asked for, and is to be scrolled to.
    pub(super) asked_for: Option<FieldPath>,
    owner: Option<(Subject, Option<PartId>)>,
    /// Widgets change what they show, so they are given a copy. It is kept while nothing is edited.
    pub(super) copy: Option<(Version, Effect)>,
}

impl Form {
    pub fn turn_to(&mut self, subject: Subject, part: Option<PartId>) {
        if self.owner.replace((subject, part)) != Some((subject, part)) {
            self.kept.clear();
            self.curve = None;
        }
    }

    pub(super) fn ask_for(&mut self, path: FieldPath) {
        self.kept.insert(path.clone());
        self.asked_for = Some(path);
    }

    pub(super) fn is_usual(name: &str, nth: usize, count: usize) -> bool {
        nth == 0 || count <= SMALL_GROUP || USUAL.contains(&name)
    }

    pub(super) fn is_searching(&self) -> bool {
        !self.search.trim().is_empty()
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        self.search
            .to_lowercase()
            .replace("colour", "color")
            .split_whitespace()
            .all(|word| name.contains(word))
    }

    /// Whether any field within a setting matches. Only the first few items of a list are looked at.
    pub(super) fn finds_within(&self, setting: &mut dyn Setting) -> bool {
        let mut is_found = false;
        setting.parts(&mut |step, _, part| {
            is_found = is_found
                || match step {
                    Step::Field(name) => self.matches(name) || self.finds_within(part),
                    Step::Index(index) if index > 50 => false,
                    _ => self.finds_within(part),
                };
        });
        is_found
    }
}
