//! The numbers of a module that formulas can give, each particle its own.

use bevy_math::Vec3;

crate::records! {
    pub fn declare;

    /// A number. If it has an `argument`, each particle's is `value` times that.
    struct Number { value: f32, argument: Option<u32>, }
    /// A vector. If it has an `argument`, each particle's is `value` plus that and the next two.
    struct Vector { value: Vec3, argument: Option<u32>, }
}

/// Which of a module's fields its formulas give, and as which of their arguments.
#[derive(Debug, Clone, Default)]
pub struct Signature(Vec<Given>);

#[derive(Debug, Clone, Copy)]
struct Given {
    field: &'static str,
    first: u32,
    width: u32,
    /// A bit for each component that is given.
    components: u32,
}

impl Signature {
    /// That of a module with no formulas.
    pub const NONE: &Self = &Self(Vec::new());

    /// Notes that a component of a field is given, and returns the field's first argument.
    pub(crate) fn add(&mut self, field: &'static str, width: u32, component: usize) -> u32 {
        let first = self.0.iter().map(|it| it.width).sum();
        let nth = self.0.iter().position(|it| it.field == field).unwrap_or(self.0.len());
        if nth == self.0.len() {
            self.0.push(Given { field, first, width, components: 0 });
        }
        self.0[nth].components |= 1 << component;
        self.0[nth].first
    }

    /// The argument that gives one component of a field.
    #[inline]
    pub(crate) fn argument(&self, field: &str, component: u32) -> Option<u32> {
        let given = self.0.iter().find(|it| it.field == field)?;
        (given.components >> component & 1 == 1).then_some(given.first + component)
    }

    /// A field that is a number, and has this value unless it is given.
    #[inline]
    pub(crate) fn number(&self, field: &str, value: f32) -> Number {
        let argument = self.argument(field, 0);
        Number { value: if argument.is_some() { 1.0 } else { value }, argument }
    }

    /// Likewise a vector, some of whose components may be given.
    #[inline]
    pub(crate) fn vector(&self, field: &str, value: Vec3) -> Vector {
        let Some(given) = self.0.iter().find(|it| it.field == field) else {
            return Vector { value, argument: None };
        };
        let kept =
            [0, 1, 2].map(|axis| if given.components >> axis & 1 == 1 { 0.0 } else { value[axis] });
        Vector { value: kept.into(), argument: Some(given.first) }
    }
}

impl Number {
    /// This number, multiplied.
    pub fn times(self, factor: f32) -> Self {
        Self { value: self.value * factor, ..self }
    }
}
