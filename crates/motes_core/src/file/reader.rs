//! Fills settings from a tree of values, noting where each came from.

use std::{collections::HashMap, ops::Range};

use super::{Kind, Node};
use crate::{
    EffectError, Problem,
    effect::Parameter,
    setting::{FieldPath, MAX_ITEMS, Setting, Step},
};

/// The state of reading one file.
#[derive(Default)]
pub struct Reader {
    path: FieldPath,
    /// The parameters that numbers may name.
    pub(super) parameters: Vec<Parameter>,
    /// Each field that names a parameter, with that parameter's index.
    pub(super) bindings: Vec<(FieldPath, usize)>,
    /// Where each part that was read stands.
    pub(super) spans: HashMap<FieldPath, Span>,
}

/// Where a part stands in the text.
#[derive(Debug, Clone)]
pub(super) struct Span {
    /// Line and column.
    pub position: (usize, usize),
    pub value: Range<usize>,
    pub brackets: Option<Brackets>,
    /// Whether its brackets are also those of the name before it.
    pub shares_brackets: bool,
    /// Where it starts, name and all, if it is an entry that could be taken out.
    pub entry_start: Option<usize>,
    /// A parameter's name.
    pub key: Option<Range<usize>>,
}

/// What can be added between a value's brackets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Brackets {
    Fields,
    Items,
}

impl Span {
    pub fn of(node: &Node) -> Self {
        let brackets = match node.kind {
            Kind::Fields(_) => Some(Brackets::Fields),
            Kind::List(_) | Kind::Map(_) => Some(Brackets::Items),
            _ => None,
        };
        let Node { position, shares_brackets, .. } = *node;
        Self {
            position,
            value: node.span.clone(),
            brackets,
            shares_brackets,
            entry_start: None,
            key: None,
        }
    }
}

impl Reader {
    pub(crate) fn error(&self, problem: Problem, position: (usize, usize)) -> EffectError {
        EffectError::new(self.path.clone(), problem).at(position)
    }

    pub(crate) fn expected(&self, what: &str, found: &Node) -> EffectError {
        self.error(Problem::expected(what, found), found.position)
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
        let result = part.read(node, self);
        self.path.pop();
        result
    }

    /// Reads a part that stands between commas, from the byte `start` on.
    pub(crate) fn entry(
        &mut self,
        step: Step,
        part: &mut dyn Setting,
        node: &Node,
        start: usize,
    ) -> Result<(), EffectError> {
        self.part(step, part, node)?;
        self.mark(step, |span| span.entry_start = Some(start));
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
        self.entry(step, part, node, key.span.start)?;
        self.mark(step, |span| span.key = Some(key.span.clone()));
        Ok(())
    }

    fn mark(&mut self, step: Step, change: impl FnOnce(&mut Span)) {
        if let Some(span) = self.spans.get_mut(&self.path.join(step)) {
            change(span);
        }
    }

    /// A number, a word for infinity, or the name of a parameter, which binds this field to it.
    pub(crate) fn number(&mut self, node: &Node) -> Result<f64, EffectError> {
        match &node.kind {
            Kind::Number(number) if (*number as f32).is_finite() => Ok(*number),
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
            Kind::Text(name) => {
                let index = Parameter::find(&self.parameters, name)
                    .map_err(|problem| self.error(problem, node.position))?;
                self.bindings.push((self.path.clone(), index));
                Ok(self.parameters[index].value.into())
            }
            // `Drag(0,5)`, meant as one number.
            Kind::Tuple(items) if items.len() == 2 && touches_comma(items) => {
                Err(self
                    .expected("one number (a point and not a decimal comma, and no range)", node))
            }
            _ => Err(self.expected("a number, or a parameter's name in quotes", node)),
        }
    }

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
            self.mark(Step::Field(name), |span| span.entry_start = Some(entry.start));
        }
        Ok(())
    }

    /// Reads every field in order from `(a, b, c)`, or some of them by name.
    pub(crate) fn tuple(
        &mut self,
        setting: &mut dyn Setting,
        form: &str,
        node: &Node,
    ) -> Result<(), EffectError> {
        let names = field_names(setting);
        match &node.kind {
            Kind::Tuple(items) if items.len() == names.len() => {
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
        names.iter().zip(items).try_for_each(|(name, item)| self.field(setting, name, item))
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

    /// Which of `names` the node is.
    pub(crate) fn choose(&self, names: &[&str], node: &Node) -> Result<usize, EffectError> {
        let Kind::Named(name, _) = &node.kind else {
            let quotes = if matches!(node.kind, Kind::Text(_)) { ", without quotes" } else { "" };
            return Err(self.expected(&format!("one of {}{quotes}", names.join(", ")), node));
        };
        names.iter().position(|allowed| allowed == name).ok_or_else(|| {
            self.error(Problem::unknown("choice", name, names.iter().copied()), node.position)
        })
    }

    /// Reads what follows a choice's name into what the choice holds.
    pub(crate) fn payload(
        &mut self,
        held: Option<&mut dyn Setting>,
        node: &Node,
    ) -> Result<(), EffectError> {
        match (held, &node.kind) {
            (Some(held), Kind::Named(_, Some(body))) => {
                // A choice that holds a bare radius or size may name it, as one with more fields does.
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

/// The path of another file, with forward slashes.
pub(crate) fn read_path(node: &Node, reader: &mut Reader) -> Result<String, EffectError> {
    let mut path = String::new();
    path.read(node, reader)?;
    let path = path.replace('\\', "/");
    // The two slashes of an asset source stay, so that it is refused as one.
    Ok(if path.find("://").is_some_and(|at| at > 1) { path } else { path.replace("//", "/") })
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

/// Whether two whole numbers stand with only a comma between them.
fn touches_comma(pair: &[Node]) -> bool {
    let ((line, column), next) = (pair[0].position, pair[1].position);
    (pair[0].as_number().zip(pair[1].as_number()))
        .is_some_and(|(a, _)| a.fract() == 0.0 && next == (line, column + a.to_string().len() + 1))
}
