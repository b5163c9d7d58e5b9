//! Fills settings from the syntax tree, and records where each value stands in the text.

use std::collections::HashMap;

use super::{basic::MAX_ITEMS, none::take_none, setting::Setting};
use crate::format::{
    error::{EffectError, Problem},
    parser::{self, Kind, Node},
    path::{FieldPath, Step},
    span::Span,
};

/// The state of reading one file.
#[derive(Default)]
pub struct Reader {
    /// The part that is being read.
    path: FieldPath,
    /// Whether values may vary, and the names of the parameters that are colours.
    pub(crate) allows_drivers: bool,
    pub(crate) color_parameters: Vec<String>,
    /// Each setting that varies, with what the file says of it. The setting itself is left as it was.
    pub(crate) drivers: Vec<(FieldPath, Node)>,
    /// Where each part that was read stands.
    pub(crate) spans: HashMap<FieldPath, Span>,
}

impl Reader {
    pub(crate) fn error(&self, problem: Problem, position: (usize, usize)) -> EffectError {
        EffectError::new(self.path.clone(), problem).at(position)
    }

    pub(crate) fn expected(&self, what: &str, found: &Node) -> EffectError {
        self.error(Problem::expected(what, found), found.position)
    }

    /// Reads with the errors placed at `path`, and with nothing allowed to vary.
    pub(crate) fn within(path: FieldPath) -> Self {
        Self { path, ..Self::default() }
    }

    /// Reads one part of the current setting.
    pub(crate) fn part(
        &mut self,
        step: Step,
        part: &mut dyn Setting,
        node: &Node,
    ) -> Result<(), EffectError> {
        self.path.push(step);
        self.spans.insert(self.path.clone(), Span::of(node));
        let varies = self.allows_drivers
            && part.driven().is_some_and(|kind| kind.needs_driver(node, &self.color_parameters));
        if varies {
            self.drivers.push((self.path.clone(), node.clone()));
        }
        let is_read =
            varies || (node.is_none() && matches!(step, Step::Field(_)) && take_none(part));
        let result = if is_read { Ok(()) } else { part.read(node, self) };
        self.path.pop();
        result
    }

    /// Reads an item of a list or a map, whose text starts at the byte offset `start`.
    pub(crate) fn entry(
        &mut self,
        step: Step,
        part: &mut dyn Setting,
        node: &Node,
        start: usize,
    ) -> Result<(), EffectError> {
        self.part(step, part, node)?;
        self.update_span(step, |span| span.entry_start = Some(start));
        Ok(())
    }

    /// Reads the value of a map's entry.
    pub(crate) fn keyed(
        &mut self,
        step: Step,
        part: &mut dyn Setting,
        key: &Node,
        node: &Node,
    ) -> Result<(), EffectError> {
        self.entry(step, part, node, key.extent.start)?;
        self.update_span(step, |span| span.key = Some(key.span.clone()));
        Ok(())
    }

    /// Changes the span of a part that has just been read.
    fn update_span(&mut self, step: Step, change: impl FnOnce(&mut Span)) {
        if let Some(span) = self.spans.get_mut(&self.path.join(step)) {
            change(span);
        }
    }

    /// Reads a number, or a word for infinity.
    pub(crate) fn number(&mut self, node: &Node) -> Result<f64, EffectError> {
        match &node.kind {
            Kind::Number(number) if (*number as f32).is_finite() => Ok(*number),
            Kind::Number(f64::INFINITY) => Ok(f64::INFINITY),
            Kind::Number(_) => Err(self.expected("a finite number", node)),
            Kind::Named(word, None) if word == "Forever" || word == "Unlimited" => {
                Ok(f64::INFINITY)
            }
            Kind::Named(_, None) => Err(self.expected(
                "a number, `Forever`, `Unlimited`, or a parameter's name in quotes",
                node,
            )),
            Kind::Text(name) if name.parse::<f64>().is_ok() => {
                Err(self.expected("a number without quotes", node))
            }
            Kind::Text(_) => Err(self.expected("a plain number", node)),
            // This is `Drag(0,5)`, written with a decimal comma.
            Kind::Tuple(items) if is_decimal_comma(items) => Err(self.expected(
                "a point and not a decimal comma, or a range in brackets of its own",
                node,
            )),
            _ => Err(self.expected("a number, a range, a curve, or a formula in quotes", node)),
        }
    }

    /// The items of a list in square brackets.
    pub(crate) fn list<'a>(&self, node: &'a Node) -> Result<&'a [Node], EffectError> {
        match &node.kind {
            Kind::List(items) if items.len() <= MAX_ITEMS => Ok(items),
            Kind::List(items) => {
                let problem = Problem::expected(format!("at most {MAX_ITEMS} items"), items.len());
                Err(self.error(problem, node.position))
            }
            _ => Err(self.expected("a list in square brackets", node)),
        }
    }

    /// Reads the fields of a struct. As in RON, they may follow one of its type's `names`.
    pub(crate) fn group(
        &mut self,
        setting: &mut dyn Setting,
        names: &[&str],
        node: &Node,
    ) -> Result<(), EffectError> {
        match self.without_type_name(names, node) {
            Some(fields) => self.fields(setting, fields),
            None => Ok(()),
        }
    }

    /// What follows one of `names`, if the node starts with one, or else the node itself. A part of
    /// an effect also goes by its type's name without the `Effect`.
    fn without_type_name<'a>(&mut self, names: &[&str], node: &'a Node) -> Option<&'a Node> {
        let Kind::Named(name, body) = &node.kind else { return Some(node) };
        if !names.iter().any(|own| own == name || own.strip_prefix("Effect") == Some(name)) {
            return Some(node);
        }
        let body = body.as_deref()?;
        if let Some(span) = self.spans.get_mut(&self.path) {
            *span = Span { entry_end: span.entry_end, ..Span::of(body) };
        }
        Some(body)
    }

    /// Reads `(name: value, ...)`. Any other value stands for the first field alone, which makes
    /// `Drag(0.4)` short for `Drag(rate: 0.4)`.
    pub(crate) fn fields(
        &mut self,
        setting: &mut dyn Setting,
        node: &Node,
    ) -> Result<(), EffectError> {
        let names = field_names(setting);
        let Kind::Fields(entries) = &node.kind else {
            return match &node.kind {
                Kind::Tuple(items) if items.len() == 3 && names.starts_with(&["x", "y", "z"]) => {
                    self.in_order(setting, &names, items)
                }
                // This is `Capsule(20, 50)`.
                Kind::Tuple(items)
                    if node.shares_brackets && is_positional(setting, &names, items) =>
                {
                    let fields = names.iter().zip(items).map(|(name, it)| format!("{name}: {it}"));
                    let named = fields.collect::<Vec<_>>().join(", ");
                    Err(self.expected(&format!("fields with their names, as in `({named})`"), node))
                }
                _ => self.field(setting, names[0], node),
            };
        };
        for (index, entry) in entries.iter().enumerate() {
            let Some(name) = names.iter().find(|name| **name == entry.name) else {
                let problem = Problem::unknown("field", &entry.name, names.iter().copied());
                return Err(self.error(problem, entry.position));
            };
            if entries[..index].iter().any(|earlier| earlier.name == entry.name) {
                return Err(self.error(Problem::Repeated(entry.name.clone()), entry.position));
            }
            self.field(setting, name, &entry.value)?;
            self.update_span(Step::Field(name), |span| span.entry_start = Some(entry.start));
        }
        Ok(())
    }

    /// Reads every field in order from `(a, b, c)` or `[a, b, c]`, or some of them by name.
    pub(crate) fn tuple(
        &mut self,
        setting: &mut dyn Setting,
        form: &str,
        node: &Node,
    ) -> Result<(), EffectError> {
        let names = field_names(setting);
        let type_name = match names[..] {
            ["x", "y"] => "Vec2",
            ["x", "y", "z"] => "Vec3",
            _ => "",
        };
        let Some(node) = self.without_type_name(&[type_name], node) else { return Ok(()) };
        match &node.kind {
            Kind::Tuple(items) | Kind::List(items) if items.len() == names.len() => {
                self.in_order(setting, &names, items)
            }
            Kind::Fields(_) => self.fields(setting, node),
            _ => Err(self.expected(form, node)),
        }
    }

    fn in_order(
        &mut self,
        setting: &mut dyn Setting,
        names: &[&'static str],
        items: &[Node],
    ) -> Result<(), EffectError> {
        debug_assert!(items.len() <= names.len(), "every item has a field");
        for (name, item) in names.iter().zip(items) {
            self.field(setting, name, item)?;
        }
        Ok(())
    }

    fn field(
        &mut self,
        setting: &mut dyn Setting,
        name: &'static str,
        node: &Node,
    ) -> Result<(), EffectError> {
        let mut result = Ok(());
        setting.visit(&mut |step, _, part| {
            if step == Step::Field(name) {
                result = self.part(step, part, node);
            }
        });
        result
    }

    /// The index in `names` of the choice that the node makes.
    pub(crate) fn choose(&self, names: &[&str], node: &Node) -> Result<usize, EffectError> {
        let Kind::Named(name, _) = &node.kind else {
            let quotes = if matches!(node.kind, Kind::Text(_)) { ", without quotes" } else { "" };
            return Err(self.expected(&format!("one of {}{quotes}", names.join(", ")), node));
        };
        names.iter().position(|allowed| allowed == name).ok_or_else(|| {
            if names.contains(&"Fixed") && color::parse_color(name).is_ok() {
                let quoted = format!("a colour in quotes, \"{}\"", name.to_lowercase());
                return self.expected(&quoted, node);
            }
            self.error(Problem::unknown("choice", name, names.iter().copied()), node.position)
        })
    }

    /// Reads the brackets after a choice's name into the setting that the choice holds.
    pub(crate) fn payload(
        &mut self,
        held: Option<&mut dyn Setting>,
        node: &Node,
    ) -> Result<(), EffectError> {
        match (held, &node.kind) {
            (Some(held), Kind::Named(_, Some(body))) => {
                // A choice that holds only a number or a vector may still name it, so that
                // `Sphere(radius: 2)` is valid wherever `Sphere(2)` is.
                let is_bare = field_names(held).first().is_none_or(|first| *first == "x");
                let named = match &body.kind {
                    Kind::Fields(entries) if is_bare && entries.len() == 1 => {
                        body.field("radius").or(body.field("size"))
                    }
                    _ => None,
                };
                self.part(Step::Held, held, named.unwrap_or(body))
            }
            (None, Kind::Named(name, Some(body))) => {
                Err(self.expected(&format!("nothing after `{name}`"), body))
            }
            _ => Ok(()),
        }
    }
}

/// Overwrites a setting with the value that `text` spells. Nothing in it can vary.
pub fn read_setting(setting: &mut dyn Setting, text: &str) -> Result<(), EffectError> {
    let node = parser::parse(text)?;
    setting.assign(&*setting.fresh());
    setting.read(&node, &mut Reader::default())
}

/// Reads the path of another file, and returns it with single forward slashes.
pub(crate) fn read_path(node: &Node, reader: &mut Reader) -> Result<String, EffectError> {
    let mut path = String::new();
    path.read(node, reader)?;
    let path = path.replace('\\', "/");
    // A path such as `embedded://a.png` keeps both slashes, so that the loader refuses it as one
    // from another asset source. A single letter before the colon is a Windows drive.
    let has_source = path.find("://").is_some_and(|at| at > 1);
    Ok(if has_source { path } else { path.replace("//", "/") })
}

fn field_names(setting: &mut dyn Setting) -> Vec<&'static str> {
    let mut names = Vec::new();
    setting.visit(&mut |step, _, _| {
        if let Step::Field(name) = step {
            names.push(name);
        }
    });
    names
}

/// Whether the items are numbers for the first fields of a setting, the first of which takes only one.
fn is_positional(setting: &mut dyn Setting, names: &[&'static str], items: &[Node]) -> bool {
    let first = setting.part_mut(Step::Field(names[0]));
    first.is_some_and(|first| first.as_mut::<f32>().is_some() || first.as_mut::<u32>().is_some())
        && items.len() <= names.len()
        && items.iter().all(|item| item.as_number().is_some())
        && !is_decimal_comma(items)
}

/// Whether the items are a whole number and another number, with only a comma between them.
fn is_decimal_comma(items: &[Node]) -> bool {
    let [whole, fraction] = items else { return false };
    whole.as_number().is_some_and(|number| number.fract() == 0.0)
        && fraction.as_number().is_some()
        && fraction.span.start == whole.span.end + 1
}
