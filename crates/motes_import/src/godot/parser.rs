//! Reads the text of a scene or a resource: sections, each with a heading in brackets and then `key = value` lines.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    rc::Rc,
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::value::{External, Object, Value};
use crate::{
    error::{Cause, Result},
    project::text_of,
};

const MAX_DEPTH: u32 = 64;
/// Values other than the numbers of an array.
const MAX_VALUES: u32 = 2_000_000;

#[derive(Default)]
pub(super) struct Document {
    pub nodes: Vec<NodeEntry>,
    /// What a resource's file holds.
    pub resource: Option<Rc<Object>>,
}

pub(super) struct NodeEntry {
    pub name: String,
    /// Its parent's path from the root, which has none.
    pub parent: Option<String>,
    /// The scene that it is a copy of.
    pub instance: Option<Rc<External>>,
    /// It has no class if it only changes a node of such a scene.
    pub object: Rc<Object>,
}

/// Whether some bytes are a scene or a resource. It is for fuzzing.
pub fn check_syntax(bytes: &[u8]) -> Result<(), Cause> {
    parse(bytes, Path::new(""), Path::new("")).map(drop)
}

/// `res://` stands for `root`, and other paths start from `folder`.
pub(super) fn parse(bytes: &[u8], root: &Path, folder: &Path) -> Result<Document> {
    let text = text_of(bytes);
    if bytes.starts_with(b"RSRC") || bytes.starts_with(b"RSCC") || text.contains('\0') {
        return Err(Cause::Binary);
    }
    let mut parser =
        Parser { text: &text, rest: &text, resources: HashMap::new(), count: 0, deepest: 0 };
    let (kind, header) = parser
        .heading()
        .map_err(|_| Cause::corrupt("it does not start with `[gd_scene` or `[gd_resource`"))?;
    if !matches!(kind, "gd_scene" | "gd_resource") {
        return Err(parser.expected("`[gd_scene` or `[gd_resource`"));
    }
    if header.get("format").and_then(Value::number).is_some_and(|format| format < 3.0) {
        return Err(Cause::OldGodot);
    }
    let mut document = Document::default();
    while parser.peek().is_some() {
        let (kind, fields) = parser.heading()?;
        let field = |key| fields.get(key).and_then(Value::text);
        let class = if kind == "resource" {
            header.get("type").and_then(Value::text)
        } else {
            field("type")
        };
        let object = Rc::new(parser.object(class.unwrap_or_default())?);
        let id = fields.get("id").map(id_of).unwrap_or_default();
        match kind {
            "ext_resource" => {
                let written = field("path").unwrap_or_default().to_owned();
                let path = written.strip_prefix("res://").map_or_else(
                    || folder.join(&written),
                    |it| root.join(it.trim_start_matches('/')),
                );
                parser.resources.insert(
                    ("ExtResource", id),
                    Value::External(Rc::new(External { written, path })),
                );
            }
            "sub_resource" => {
                _ = parser.resources.insert(("SubResource", id), Value::Inline(object))
            }
            "resource" => document.resource = Some(object),
            "node" => document.nodes.push(NodeEntry {
                name: field("name").unwrap_or("Node").into(),
                parent: field("parent").map(String::from),
                instance: if let Some(Value::External(scene)) = fields.get("instance") {
                    Some(scene.clone())
                } else {
                    None
                },
                object,
            }),
            _ => {}
        }
    }
    Ok(document)
}

fn id_of(value: &Value) -> String {
    value.text().map(String::from).or(value.number().map(|it| it.to_string())).unwrap_or_default()
}

/// The letter that those after a backslash stand for.
fn unescape(letters: &mut std::str::Chars) -> Option<char> {
    let digits = match letters.next()? {
        'u' => 4,
        'U' => 6,
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        other => return Some(other),
    };
    u32::from_str_radix(&letters.take(digits).collect::<String>(), 16).ok().and_then(char::from_u32)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    /// By the word that refers to one, and its id.
    resources: HashMap<(&'a str, String), Value>,
    count: u32,
    /// The greatest depth of the inline resources that the present section has named, plus one.
    deepest: u32,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> Cause {
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        Cause::Corrupt(if self.rest.is_empty() {
            format!("it ends where {what} should be")
        } else {
            format!("expected {what} in line {line}")
        })
    }

    /// The next letter that is not a space or in a comment.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest =
                self.rest.trim_start_matches(|letter| !matches!(letter, '\n' | '\r')).trim_start();
        }
        self.rest.chars().next()
    }

    fn take(&mut self, mark: char) -> bool {
        let is_there = self.peek() == Some(mark);
        if is_there {
            self.rest = &self.rest[mark.len_utf8()..];
        }
        is_there
    }

    fn require(&mut self, mark: char) -> Result<()> {
        if self.take(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn run(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        self.peek();
        let run;
        (run, self.rest) = self
            .rest
            .split_at(self.rest.find(|letter| !is_part(letter)).unwrap_or(self.rest.len()));
        run
    }

    /// A name or a number.
    fn word(&mut self) -> &'a str {
        self.run(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '-' | '+'))
    }

    fn heading(&mut self) -> Result<(&'a str, BTreeMap<&'a str, Value>)> {
        self.require('[')?;
        let (kind, mut fields) = (self.word(), BTreeMap::new());
        while !self.take(']') {
            let key = self.word();
            self.require('=')?;
            fields.insert(key, self.value(0)?);
        }
        Ok((kind, fields))
    }

    fn object(&mut self, class: &str) -> Result<Object> {
        let mut object = Object::of_class(class);
        self.deepest = 0;
        while let Some(first) = self.peek().filter(|&it| it != '[') {
            let key = if first == '"' {
                self.string()?
            } else {
                self.run(|it| !matches!(it, '=' | '\n' | '\r')).trim_end().into()
            };
            self.require('=')?;
            object.properties.insert(key, self.value(0)?);
        }
        object.depth = self.deepest;
        Ok(object)
    }

    fn string(&mut self) -> Result<String> {
        self.require('"')?;
        let (mut text, mut letters) = (String::new(), self.rest.chars());
        while let Some(letter) = letters.next() {
            match letter {
                '"' => {
                    self.rest = letters.as_str();
                    return Ok(text);
                }
                '\\' => text.extend(unescape(&mut letters)),
                _ => text.push(letter),
            }
        }
        Err(self.expected("the end of a string"))
    }

    /// The items up to a closing mark, with commas between them.
    fn items<T>(
        &mut self,
        closing: char,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(closing) {
            items.push(item(self)?);
            if self.peek() != Some(closing) {
                self.require(',')?;
            }
        }
        Ok(items)
    }

    fn number(&mut self, word: &str) -> Result<f64> {
        if word == "inf_neg" {
            Ok(f64::NEG_INFINITY)
        } else {
            word.parse().map_err(|_| self.expected("a value"))
        }
    }

    fn numbers<T>(&mut self, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        self.items(')', |parser| {
            let word = parser.word();
            parser.number(word).map(&convert)
        })
    }

    fn value(&mut self, depth: u32) -> Result<Value> {
        self.count += 1;
        if depth > MAX_DEPTH || self.count > MAX_VALUES {
            return Err(Cause::TooLarge("2 million values, with brackets 64 deep"));
        }
        if self.take('[') {
            return Ok(Value::List(self.items(']', |parser| parser.value(depth + 1))?.into()));
        }
        if self.take('{') {
            let entry = |parser: &mut Self| {
                let key = parser.value(depth + 1)?;
                parser.require(':')?;
                Ok((key, parser.value(depth + 1)?))
            };
            return Ok(Value::Map(self.items('}', entry)?.into()));
        }
        if self.take('&') || self.take('^') || self.peek() == Some('"') {
            return Ok(Value::Text(self.string()?.into()));
        }
        match self.word() {
            "true" => Ok(Value::Bool(true)),
            "false" => Ok(Value::Bool(false)),
            "null" | "nil" => Ok(Value::Null),
            class @ ("Array" | "Dictionary") if self.take('[') => {
                // The types of its items.
                self.items(']', |parser| {
                    let name = parser.word();
                    if parser.take('(') { parser.call(name, depth) } else { Ok(Value::Null) }
                })?;
                self.require('(')?;
                self.call(class, depth)
            }
            class if class.starts_with(char::is_uppercase) && self.take('(') => {
                self.call(class, depth)
            }
            word => self.number(word).map(Value::Number),
        }
    }

    /// What follows `Class(`.
    fn call(&mut self, class: &'a str, depth: u32) -> Result<Value> {
        let is_numeric =
            self.peek().is_some_and(|it| it.is_ascii_digit() || matches!(it, '-' | '.' | ')'));
        let is_reference = matches!(class, "ExtResource" | "SubResource");
        if is_numeric && !is_reference {
            return Ok(match class {
                "PackedByteArray" => Value::Bytes(self.numbers(|it| it as u8)?.into()),
                _ => Value::Numbers(self.numbers(|it| it as f32)?.into()),
            });
        }
        if class == "Object" {
            self.word();
            self.take(',');
        }
        let argument = |parser: &mut Self| {
            let value = parser.value(depth + 1)?;
            if parser.take(':') { parser.value(depth + 1) } else { Ok(value) }
        };
        let arguments = self.items(')', argument)?;
        match (class, &arguments[..]) {
            (_, [id]) if is_reference => self.resource(class, id),
            ("PackedByteArray", [Value::Text(text)]) => Ok(Value::Bytes(
                BASE64_STANDARD.decode(&**text).map_err(|_| self.expected("base64"))?.into(),
            )),
            ("NodePath" | "StringName" | "Array" | "Dictionary", [only]) => Ok(only.clone()),
            _ => Ok(Value::List(arguments.into())),
        }
    }

    /// A resource is named only after its own section, so none can hold itself.
    fn resource(&mut self, kind: &'a str, id: &Value) -> Result<Value> {
        let found = self
            .resources
            .get(&(kind, id_of(id)))
            .cloned()
            .ok_or_else(|| self.expected("the id of an earlier resource"))?;
        if let Value::Inline(object) = &found {
            self.deepest = self.deepest.max(object.depth + 1);
        }
        if self.deepest > MAX_DEPTH / 2 {
            Err(Cause::TooLarge("resources 32 deep"))
        } else {
            Ok(found)
        }
    }
}
