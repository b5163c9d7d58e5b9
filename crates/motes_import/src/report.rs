//! What an emitter lost on its way in.

use std::fmt::Display;

/// How one of the source's emitters differs from what it was. Each entry is one line, and starts with a property's name.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Its name in the effect.
    pub name: String,
    /// What is near the original, and not the same.
    pub approximated: Vec<String>,
    /// What has been left out, or has a stand-in.
    pub dropped: Vec<String>,
}

impl Report {
    pub(crate) fn approximate(&mut self, property: &str, how: impl Display) {
        add(&mut self.approximated, format!("{property}: {how}"));
    }

    pub(crate) fn drop(&mut self, property: &str, why: impl Display) {
        add(&mut self.dropped, format!("{property}: {why}"));
    }

    pub(crate) fn drop_unknown(&mut self, property: &str) {
        self.drop(property, "the importer does not know it");
    }

    /// Each entry as a line to print.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let name = one_line(&self.name);
        let kinds = [("dropped", &self.dropped), ("approximated", &self.approximated)];
        let entries =
            kinds.into_iter().flat_map(|(kind, all)| all.iter().map(move |entry| (kind, entry)));
        entries.map(move |(kind, entry)| format!("{name}: {kind} {entry}"))
    }
}

fn add(list: &mut Vec<String>, entry: String) {
    let entry = one_line(&entry);
    if !list.contains(&entry) {
        list.push(entry);
    }
}

/// Text from a source, with nothing in it that could end a comment or steer a terminal.
pub(crate) fn one_line(text: &str) -> String {
    let is_control =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}');
    let escaped = |letter: char| {
        if is_control(letter) { letter.escape_default().to_string() } else { letter.into() }
    };
    text.chars().take(400).map(escaped).collect()
}
