//! Spells settings as a file would.

use super::{FieldPath, Form, Quantity, Setting, Step};
use crate::{Picture, Wgsl, effect::Parameters};

/// What is longer than this is broken into lines.
const WIDTH: usize = 88;

/// A setting's text. Fields that have their default are left out.
pub fn write(setting: &mut dyn Setting, quantity: Quantity) -> String {
    Writer { known: &|_| Known::Nothing, width: WIDTH }.write(
        setting,
        quantity,
        &FieldPath::default(),
    )
}

/// What is settled about the text of a part.
pub(crate) enum Known {
    Nothing,
    /// It must be written, even if it has its default.
    Needed,
    Text(String),
}

pub(crate) struct Writer<'a> {
    pub known: &'a dyn Fn(&FieldPath) -> Known,
    pub width: usize,
}

impl Writer<'_> {
    pub fn write(&self, setting: &mut dyn Setting, quantity: Quantity, path: &FieldPath) -> String {
        if let Known::Text(text) = (self.known)(path) {
            return text;
        }
        let names: Option<Vec<String>> = setting
            .as_mut::<Parameters>()
            .map(|all| all.iter().map(|it| it.name.clone()).collect());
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
        setting.visit(&mut |step, own, part| {
            let (path, is_default) =
                (path.join(step), defaults.next().is_some_and(|it| it.same(part)));
            let needed = !matches!((self.known)(&path), Known::Nothing) || !is_default;
            if let Step::Field(name) = step
                && (needed || name == "version")
            {
                let text = format!("{name}: {}", self.write(part, own.unwrap_or(quantity), &path));
                fields.insert(if name == "name" { 0 } else { fields.len() }, text);
            }
        });
        fields
    }

    fn enclose(&self, brackets: &str, items: Vec<String>) -> String {
        let ((open, close), line) = (brackets.split_at(1), items.join(", "));
        if self.width == usize::MAX || (line.len() <= self.width && !line.contains('\n')) {
            return format!("{open}{line}{close}");
        }
        let lines = items.iter().map(|item| format!("\n{item},").replace('\n', "\n    "));
        format!("{open}{}\n{close}", lines.collect::<String>())
    }
}

fn leaf(setting: &mut dyn Setting, quantity: Quantity) -> String {
    if let Some(picture) = setting.as_mut::<Picture>() {
        return format!("{:?}", picture.path().unwrap_or_default());
    }
    if let Some(shader) = setting.as_mut::<Wgsl>() {
        return format!("{:?}", shader.path().unwrap_or_default());
    }
    match setting.spell().unwrap_or_default() {
        text if text == "inf" => quantity.endless.unwrap_or("Unlimited").to_owned(),
        text => text,
    }
}
