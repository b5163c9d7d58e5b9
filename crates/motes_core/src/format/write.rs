//! Writes settings as the text of an effect file.

use super::{
    path::{FieldPath, Step},
    schema::{form::Form, quantity::Quantity, setting::Setting},
};

/// The widest that the contents of a pair of brackets may be and stay on one line.
pub(crate) const WIDTH: usize = 88;

/// A setting's text. Fields that have their default are left out.
pub fn write(setting: &mut dyn Setting, quantity: Quantity) -> String {
    let writer = Writer { overrides: &|_| None, width: Some(WIDTH) };
    writer.write(setting, quantity, &FieldPath::default())
}

/// How a [`Writer`] departs from the usual text of one part.
pub enum Override {
    /// The part is written even if it has its default.
    Required,
    /// The part is written as this text.
    Text(String),
}

/// Writes a setting, with control over its layout and the text of its parts.
pub struct Writer<'a> {
    /// Gives the override for the part at a path, if it has one.
    pub overrides: &'a dyn Fn(&FieldPath) -> Option<Override>,
    /// Brackets with wider contents get a line for each item. With `None`, no line is broken.
    pub width: Option<usize>,
}

impl Writer<'_> {
    /// The text of the setting at `path`, whose numbers measure `quantity`.
    pub fn write(&self, setting: &mut dyn Setting, quantity: Quantity, path: &FieldPath) -> String {
        if let Some(Override::Text(text)) = (self.overrides)(path) {
            return text;
        }
        let names = setting.item_names();
        match setting.form() {
            Form::Leaf => leaf(setting, quantity),
            Form::Wrapper(inner) => self.write(inner, quantity, path),
            Form::Group => self.enclose("()", self.fields(setting, quantity, path)),
            Form::Tuple => self.enclose("()", self.items(setting, quantity, path)),
            Form::List(_) => match (names, self.items(setting, quantity, path)) {
                (None, items) => self.enclose("[]", items),
                (Some(names), items) => {
                    let entries =
                        names.iter().zip(items).map(|(name, it)| format!("{name:?}: {it}"));
                    self.enclose("{}", entries.collect())
                }
            },
            Form::Choice(choice) => {
                let is_plain = choice.is_plain();
                let (name, Some(held)) = choice.chosen() else {
                    return choice.chosen().0.to_owned();
                };
                match self.write(held, quantity, &path.join(Step::Held)) {
                    text if text == "()" => name.to_owned(),
                    text if is_plain => text,
                    text if text.starts_with('(') => format!("{name}{text}"),
                    text => format!("{name}({text})"),
                }
            }
        }
    }

    fn items(
        &self,
        setting: &mut dyn Setting,
        quantity: Quantity,
        path: &FieldPath,
    ) -> Vec<String> {
        let mut items = Vec::new();
        setting.visit(&mut |step, own, part| {
            items.push(self.write(part, own.unwrap_or(quantity), &path.join(step)));
        });
        items
    }

    fn fields(
        &self,
        setting: &mut dyn Setting,
        quantity: Quantity,
        path: &FieldPath,
    ) -> Vec<String> {
        let (mut defaults, mut fields) = (setting.defaults().into_iter(), Vec::new());
        let mut look = None;
        setting.visit(&mut |step, own, part| {
            let is_default = defaults.next().is_some_and(|default| default.same(part));
            let Step::Field(name) = step else { return };
            let path = path.join(step);
            // A file always states its version.
            if is_default && name != "version" && (self.overrides)(&path).is_none() {
                return;
            }
            let text = format!("{name}: {}", self.write(part, own.unwrap_or(quantity), &path));
            // A part's name comes first and its look last, where a reader looks for them.
            match name {
                "name" => fields.insert(0, text),
                "look" => look = Some(text),
                _ => fields.push(text),
            }
        });
        fields.extend(look);
        fields
    }

    /// Puts items between a pair of brackets, on one line if they fit.
    fn enclose(&self, brackets: &str, items: Vec<String>) -> String {
        let (open, close) = brackets.split_at(1);
        let line = items.join(", ");
        if self.width.is_none_or(|width| line.len() <= width && !line.contains('\n')) {
            return format!("{open}{line}{close}");
        }
        // A long list of numbers or points fills its lines.
        let widest = items.iter().map(String::len).max().unwrap_or(0);
        let each = if open == "[" && items.len() > 12 { (WIDTH / (widest + 2)).max(1) } else { 1 };
        let lines = items
            .chunks(each)
            .map(|row| row.join(", "))
            .map(|item| format!("\n{item},").replace('\n', "\n    "));
        format!("{open}{}\n{close}", lines.collect::<String>())
    }
}

fn leaf(setting: &mut dyn Setting, quantity: Quantity) -> String {
    if let Some(path) = setting.file_path() {
        return format!("{path:?}");
    }
    match setting.spell().unwrap_or_default() {
        text if text == "inf" => quantity.endless.unwrap_or("Unlimited").to_owned(),
        text => text,
    }
}
