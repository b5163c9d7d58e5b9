//! What Godot's text files hold.

use std::{collections::BTreeMap, path::PathBuf, rc::Rc};

/// It is cheap to clone.
#[derive(Debug, Clone, Default)]
pub(super) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// A string, a name or a node's path.
    Text(Rc<str>),
    /// A vector, a colour, a transform or a packed array of them.
    Numbers(Rc<[f32]>),
    Bytes(Rc<[u8]>),
    List(Rc<[Value]>),
    Map(Rc<[(Value, Value)]>),
    /// A resource in the same file.
    Inline(Rc<Object>),
    External(Rc<External>),
}

/// A node or a resource. A property that has its default is left out.
#[derive(Debug, Clone, Default)]
pub(super) struct Object {
    pub class: String,
    pub properties: BTreeMap<String, Value>,
    /// The length of the longest chain of inline resources that it holds.
    pub depth: u32,
}

#[derive(Debug)]
pub(super) struct External {
    /// As the file gives it.
    pub written: String,
    pub path: PathBuf,
}

impl Value {
    pub fn flag(&self) -> Option<bool> {
        match *self {
            Self::Bool(is_on) => Some(is_on),
            Self::Number(number) => Some(number != 0.0),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f32> {
        if let Self::Number(number) = *self {
            Some(number as f32).filter(|it| it.is_finite())
        } else {
            None
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn numbers(&self) -> Option<&[f32]> {
        match self {
            Self::Numbers(all) if all.iter().all(|it| it.is_finite()) => Some(all),
            _ => None,
        }
    }

    pub fn array<const N: usize>(&self) -> Option<[f32; N]> {
        self.numbers()?.try_into().ok()
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    pub fn list(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Self, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(own, _)| own.text() == Some(key)).map(|(_, value)| value)
    }
}

impl Object {
    pub fn of_class(class: &str) -> Self {
        Self { class: class.into(), ..Self::default() }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.properties.get(key).filter(|it| !matches!(it, Value::Null))
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key).and_then(Value::flag) == Some(true)
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        self.get(key)?.number()
    }

    pub fn array<const N: usize>(&self, key: &str) -> Option<[f32; N]> {
        self.get(key)?.array()
    }
}
