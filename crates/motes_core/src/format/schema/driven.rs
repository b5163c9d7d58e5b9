//! Tells a value that varies, such as a formula or a curve, from a plain one.

use super::color::from_text;
use crate::format::parser::{Kind, Node};

/// A kind of setting that can be written as something that varies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Driven {
    /// An `f32` or a `u32`.
    Number,
    /// A `Value`, which has ranges of its own.
    Value,
    /// So many numbers, or values.
    Vector(usize),
    /// A colour.
    Color,
    /// An `OverLife<f32>`, which has plain keys of its own.
    Curve,
    /// Likewise an `OverLife<Color>`.
    Gradient,
}

impl Driven {
    /// How many numbers its driver gives.
    pub fn width(self) -> usize {
        match self {
            Self::Number | Self::Value | Self::Curve => 1,
            Self::Vector(width) => width,
            Self::Color | Self::Gradient => 4,
        }
    }

    /// Whether a node is more than a setting of this kind can hold. `colors` are the names of the
    /// parameters that are colours.
    pub(super) fn needs_driver(self, node: &Node, colors: &[String]) -> bool {
        let is_key = |length: usize| move |item: &Node| matches!(&item.kind, Kind::Tuple(key) | Kind::List(key) if key.len() >= length);
        match (self, &node.kind) {
            (Self::Color, Kind::Text(text)) => {
                colors.contains(text) || !(from_text(text).is_some() || text.starts_with('#'))
            }
            (_, Kind::Text(text)) => text.parse::<f64>().is_err(),
            (Self::Vector(_), _) => false,
            (_, Kind::Named(..)) => node.is_varying_call(),
            (Self::Curve | Self::Gradient, Kind::List(keys)) => keys.iter().any(is_key(3)),
            (_, Kind::List(keys)) => keys.first().is_some_and(is_key(2)),
            (Self::Number, Kind::Tuple(ends)) => ends.len() == 2 && !node.shares_brackets,
            (Self::Number, Kind::Fields(_)) => node.field("mean").or(node.field("min")).is_some(),
            _ => false,
        }
    }
}

impl Node {
    /// Whether it is a `Curve(...)`, a `Gradient(...)` or a `Between(a, b)`.
    pub(crate) fn is_varying_call(&self) -> bool {
        match &self.kind {
            Kind::Named(name, Some(body)) if name == "Between" => {
                matches!(body.kind, Kind::Tuple(_))
            }
            Kind::Named(name, _) => name == "Curve" || name == "Gradient",
            _ => false,
        }
    }
}
