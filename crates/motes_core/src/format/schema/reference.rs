//! The reference manual, generated from the declarations.

use super::{quantity::Quantity, setting::Setting};

/// The Markdown reference for `T` and every type in it.
pub fn markdown<T: Setting>() -> String {
    let mut manual = Manual::default();
    T::describe(&mut manual);
    manual.sections.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n")
}

/// The manual while it is written: a section for each type, in the order that they are met.
#[derive(Default)]
pub struct Manual {
    sections: Vec<(&'static str, String)>,
}

/// A line of a section's table.
pub struct Row {
    heading: &'static str,
    cells: Vec<String>,
}

impl Row {
    const FIELDS: &str = "| Field | Type | Range | Default | Meaning |\n|---|---|---|---|---|";
    const CHOICES: &str = "| Choice | Holds | Meaning |\n|---|---|---|";

    pub(crate) fn choice(name: &str, holds: Option<String>, help: &[&str]) -> Self {
        let cells = vec![format!("`{name}`"), holds.unwrap_or_default(), prose(help)];
        Self { heading: Self::CHOICES, cells }
    }
}

impl Manual {
    /// Writes the section called `name`, unless it exists, and returns a link to it.
    pub(crate) fn section(
        &mut self,
        name: &'static str,
        about: &[&str],
        rows: impl FnOnce(&mut Self) -> Vec<Row>,
    ) -> String {
        if self.sections.iter().all(|(existing, _)| *existing != name) {
            let index = self.sections.len();
            self.sections.push((name, String::new()));
            let rows = rows(self);
            let mut text = format!("## {name}\n\n{}\n\n{}\n", prose(about), rows[0].heading);
            for row in rows {
                text += &format!("| {} |\n", row.cells.join(" | "));
            }
            self.sections[index].1 = text;
        }
        format!("[{name}](#{})", name.to_lowercase())
    }

    pub(crate) fn field<T: Setting>(
        &mut self,
        name: &str,
        default: &T,
        quantity: Option<Quantity>,
        help: &[&str],
    ) -> Row {
        let endless = quantity.and_then(|quantity| quantity.endless);
        let default = default.spell().map(|text| text.replace("inf", endless.unwrap_or("inf")));
        let cells = vec![
            format!("`{name}`"),
            T::describe(self),
            quantity.map(|quantity| quantity.to_string()).unwrap_or_default(),
            default.map(|text| format!("`{text}`")).unwrap_or_default(),
            prose(help),
        ];
        Row { heading: Row::FIELDS, cells }
    }

    pub(crate) fn included<T: Setting>(&mut self) -> Row {
        let mut cells = vec![String::new(); 4];
        cells.push(format!("And every field of {}.", T::describe(self)));
        Row { heading: Row::FIELDS, cells }
    }
}

/// The first paragraph of a doc comment, on one line. Later ones speak of Rust, not of files.
pub fn prose(lines: &[&str]) -> String {
    let lines = lines.iter().map(|line| line.trim()).take_while(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}
