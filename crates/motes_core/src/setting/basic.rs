//! [`Setting`] for numbers, text, vectors, colours and lists.

use bevy_color::{Color, ColorToComponents, Srgba};
use bevy_math::{Vec2, Vec3};

use super::{Node, Quantity, Reader, Setting, Step, Visitor, reference::Manual};
use crate::{EffectError, Problem, file::Kind};

/// The most items in any list: emitters, forces, bursts and so on.
pub(crate) const MAX_ITEMS: usize = 4096;

impl Setting for f32 {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        *self = reader.number(node)? as f32;
        Ok(())
    }

    fn check(&self, quantity: Quantity) -> Result<(), Problem> {
        quantity.check(*self)
    }

    fn set_number(&mut self, number: f32) {
        *self = number;
    }

    fn describe(_: &mut Manual) -> String {
        "number".into()
    }

    fn spell(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Setting for u32 {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let number = reader.number(node)?;
        let whole = number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number);
        if !whole && !matches!(node.kind, Kind::Text(_)) {
            return Err(reader.expected("a whole number, 0 or more", node));
        }
        *self = number.round() as u32;
        Ok(())
    }

    fn check(&self, quantity: Quantity) -> Result<(), Problem> {
        quantity.check(*self as f32)
    }

    fn set_number(&mut self, number: f32) {
        *self = number.round() as u32;
    }

    fn describe(_: &mut Manual) -> String {
        "whole number".into()
    }

    fn spell(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Setting for bool {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let Kind::Bool(value) = node.kind else {
            return Err(reader.expected("`true` or `false`", node));
        };
        *self = value;
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "`true` or `false`".into()
    }

    fn spell(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Setting for String {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let Kind::Text(text) = &node.kind else {
            return Err(reader.expected("text in double quotes", node));
        };
        self.clone_from(text);
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "text".into()
    }

    fn spell(&self) -> Option<String> {
        Some(format!("{self:?}"))
    }
}

macro_rules! vector_setting {
    ($type:ty, $form:literal, $($axis:ident),+) => {
        impl Setting for $type {
            fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
                *self = Self::ZERO;
                reader.tuple(self, $form, node)
            }

            fn visit(&mut self, visitor: &mut Visitor) {
                $(visitor(Step::Field(stringify!($axis)), None, &mut self.$axis);)+
            }

            fn describe(_: &mut Manual) -> String {
                $form.into()
            }

            fn spell(&self) -> Option<String> {
                Some(format!("({})", [$(self.$axis.to_string()),+].join(", ")))
            }
        }
    };
}

vector_setting!(Vec2, "`(x, y)`", x, y);
vector_setting!(Vec3, "`(x, y, z)`", x, y, z);

impl Setting for Color {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let color = match &node.kind {
            Kind::Text(hex) if hex.starts_with('#') => Srgba::hex(hex).ok(),
            Kind::Tuple(items) => {
                let numbers: Option<Vec<f32>> = items.iter().map(Node::as_number).collect();
                match numbers.as_deref() {
                    Some(&[r, g, b]) => Some(Srgba::rgb(r, g, b)),
                    Some(&[r, g, b, a]) => Some(Srgba::new(r, g, b, a)),
                    _ => None,
                }
            }
            _ => None,
        };
        let form = match node.kind {
            Kind::List(_) => "one colour (`Between([...])` and `OneOf([...])` take a list)",
            _ => "a colour such as \"#ff8000\", \"#ff800080\" or (1, 0.5, 0)",
        };
        *self = color.ok_or_else(|| reader.expected(form, node))?.into();
        Ok(())
    }

    fn check(&self, _: Quantity) -> Result<(), Problem> {
        // The margin lets in what conversion from another colour space has rounded.
        let channels = self.to_srgba().to_f32_array();
        match channels.iter().find(|channel| !(-0.001..=1.001).contains(*channel)) {
            Some(channel) => Err(Problem::expected("colour channels from 0 to 1", channel)),
            None => Ok(()),
        }
    }

    fn describe(_: &mut Manual) -> String {
        "colour".into()
    }

    fn spell(&self) -> Option<String> {
        Some(format!("{:?}", self.to_srgba().to_hex().to_lowercase()))
    }
}

impl<T: Setting + Default> Setting for Vec<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let items = reader.list(node)?;
        *self = items.iter().map(|_| T::default()).collect();
        for (index, (item, node)) in self.iter_mut().zip(items).enumerate() {
            reader.part(Step::Index(index), item, node)?;
        }
        Ok(())
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        for (index, item) in self.iter_mut().enumerate() {
            visitor(Step::Index(index), None, item);
        }
    }

    fn check(&self, _: Quantity) -> Result<(), Problem> {
        if self.len() > MAX_ITEMS {
            return Err(Problem::expected(format!("at most {MAX_ITEMS} items"), self.len()));
        }
        Ok(())
    }

    fn describe(manual: &mut Manual) -> String {
        format!("list of {}", T::describe(manual))
    }

    fn spell(&self) -> Option<String> {
        self.is_empty().then(|| "[]".into())
    }
}
