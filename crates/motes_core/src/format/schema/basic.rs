//! [`Setting`] for numbers, text, vectors and lists.

use bevy_math::{Vec2, Vec3};

use super::{
    driven::Driven,
    form::Form,
    quantity::Quantity,
    reader::Reader,
    reference::Manual,
    setting::{Setting, Visitor},
};
use crate::format::{
    error::{EffectError, Problem},
    parser::{Kind, Node},
    path::Step,
};

/// The most items in any list: emitters, forces, bursts and so on.
pub(crate) const MAX_ITEMS: usize = 4096;

/// The fewest digits that read back as the same number, with no long run of zeros.
pub(crate) fn spell_number(number: f32) -> String {
    if number == 0.0 || number.is_infinite() || (1e-5..1e7).contains(&number.abs()) {
        // Adding zero turns -0 into 0.
        (number + 0.0).to_string()
    } else {
        format!("{number:e}")
    }
}

impl Setting for f32 {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        *self = reader.number(node)? as f32;
        Ok(())
    }

    fn check(&self, quantity: Quantity) -> Result<(), Problem> {
        quantity.check(*self)
    }

    fn driven(&self) -> Option<Driven> {
        Some(Driven::Number)
    }

    fn set_number(&mut self, number: f32) {
        *self = number;
    }

    fn number(&self) -> Option<f32> {
        Some(*self)
    }

    fn describe(_: &mut Manual) -> String {
        "number".into()
    }

    fn spell(&self) -> Option<String> {
        Some(spell_number(*self))
    }
}

impl Setting for u32 {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let number = reader.number(node)?;
        let whole = number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number);
        if !whole {
            return Err(reader.expected("a whole number, 0 or more", node));
        }
        *self = number.round() as u32;
        Ok(())
    }

    fn check(&self, quantity: Quantity) -> Result<(), Problem> {
        quantity.check(*self as f32)
    }

    fn driven(&self) -> Option<Driven> {
        Some(Driven::Number)
    }

    fn set_number(&mut self, number: f32) {
        *self = number.round() as u32;
    }

    fn number(&self) -> Option<f32> {
        Some(*self as f32)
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

            fn check_reads(&self, _: Step) -> bool {
                false
            }

            fn driven(&self) -> Option<Driven> {
                Some(Driven::Vector(self.to_array().len()))
            }

            fn form(&mut self) -> Form<'_> {
                Form::Tuple
            }

            fn describe(_: &mut Manual) -> String {
                $form.into()
            }

            fn spell(&self) -> Option<String> {
                Some(format!("({})", [$(spell_number(self.$axis)),+].join(", ")))
            }
        }
    };
}

vector_setting!(Vec2, "`(x, y)`", x, y);
vector_setting!(Vec3, "`(x, y, z)`", x, y, z);

/// Refuses a vector that has no direction.
pub(crate) fn check_direction(field: &str, direction: Vec3) -> Result<(), Problem> {
    match direction.try_normalize() {
        Some(_) => Ok(()),
        None => Err(Problem::expected(format!("a direction for `{field}`"), "a zero vector")),
    }
}

impl<T: Setting + Default + Clone + PartialEq> Setting for Vec<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let items = reader.list(node)?;
        *self = items.iter().map(|_| T::default()).collect();
        for (index, (item, node)) in self.iter_mut().zip(items).enumerate() {
            reader.entry(Step::Index(index), item, node, node.extent.start)?;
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

    fn part_mut(&mut self, step: Step) -> Option<&mut dyn Setting> {
        let Step::Index(index) = step else { return None };
        Some(self.get_mut(index)?)
    }

    fn check_reads(&self, _: Step) -> bool {
        false
    }

    fn form(&mut self) -> Form<'_> {
        Form::List(self)
    }

    fn describe(manual: &mut Manual) -> String {
        format!("list of {}", T::describe(manual))
    }

    fn spell(&self) -> Option<String> {
        self.is_empty().then(|| "[]".into())
    }
}
