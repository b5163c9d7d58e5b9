//! Numbers that differ from particle to particle, or change over a particle's life.

use std::ops::Range;

use bevy_color::{Color, LinearRgba, Mix};
use bevy_math::Vec3;
use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use crate::{
    format::{
        Driven, EffectError, Form, Kind, Node, Problem, Quantity, Reader, Setting, Step, Visitor,
        reference::Manual,
    },
    random::{Channel, Rng},
};

/// A number drawn once for each particle. `2.0.into()` and `(1.0..3.0).into()` make one.
#[derive(Debug, Clone, Copy, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The same for every particle.
    Constant(f32),
    /// Equally likely anywhere in a range.
    Uniform {
        /// The least value.
        min: f32,
        /// The greatest value.
        max: f32,
    },
    /// Normally distributed. A size or a lifetime that comes out negative is zero.
    Normal {
        /// The mean.
        mean: f32,
        /// The standard deviation.
        sd: f32,
    },
}

impl Value {
    /// Zero for every particle.
    pub const ZERO: Self = Self::Constant(0.0);
    /// As a lifetime: the particle never dies of age.
    pub const FOREVER: Self = Self::Constant(f32::INFINITY);

    /// The greatest value that is at all likely.
    #[doc(hidden)]
    pub fn most(self) -> f32 {
        match self {
            Self::Constant(most) | Self::Uniform { max: most, .. } => most,
            Self::Normal { mean, sd } => mean + 3.0 * sd,
        }
    }

    pub(crate) fn sample(self, rng: Rng, channel: Channel) -> f32 {
        match self {
            Self::Constant(value) => value,
            Self::Uniform { min, max } => min + (max - min) * rng.unit(channel, 0),
            Self::Normal { mean, sd } => mean + sd * rng.normal(channel),
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::Constant(value)
    }
}

impl From<Range<f32>> for Value {
    fn from(range: Range<f32>) -> Self {
        Self::Uniform { min: range.start, max: range.end }
    }
}

pub(super) fn check_order(min: f32, max: f32) -> Result<(), Problem> {
    if min <= max && max.is_finite() {
        return Ok(());
    }
    Err(Problem::expected("a finite range with its least value first", format!("({min}, {max})")))
}

impl Setting for Value {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let normal = node.field("mean").or(node.field("sd")).is_some();
        *self = match node.kind {
            Kind::Fields(_) if normal => Self::Normal { mean: 0.0, sd: 0.0 },
            Kind::Fields(_) | Kind::Tuple(_) | Kind::List(_) => (0.0..0.0).into(),
            _ => {
                *self = Self::Constant(reader.number(node)? as f32);
                return Ok(());
            }
        };
        reader.tuple(self, "a number, `(min, max)` or `(mean: m, sd: s)`", node)
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        match self {
            Self::Constant(_) => {}
            Self::Uniform { min, max } => {
                visitor(Step::Field("min"), None, min);
                visitor(Step::Field("max"), None, max);
            }
            Self::Normal { mean, sd } => {
                visitor(Step::Field("mean"), None, mean);
                visitor(Step::Field("sd"), Some(Quantity::NUMBER.at_least(0.0)), sd);
            }
        }
    }

    fn check(&self, quantity: Quantity) -> Result<(), Problem> {
        match *self {
            Self::Constant(value) => quantity.check(value),
            Self::Uniform { min, max } => check_order(min, max),
            Self::Normal { .. } => Ok(()),
        }
    }

    fn driven(&self) -> Option<Driven> {
        Some(Driven::Value)
    }

    fn set_number(&mut self, number: f32) {
        *self = number.into();
    }

    fn number(&self) -> Option<f32> {
        if let Self::Constant(number) = *self { Some(number) } else { None }
    }

    fn form(&mut self) -> Form<'_> {
        match self {
            Self::Constant(_) => Form::Leaf,
            Self::Uniform { .. } => Form::Tuple,
            Self::Normal { .. } => Form::Group,
        }
    }

    fn describe(_: &mut Manual) -> String {
        "value".into()
    }

    fn spell(&self) -> Option<String> {
        let Self::Constant(value) = self else { return None };
        value.spell()
    }
}

/// A vector whose components are drawn independently. A `Vec3` converts into one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct Value3 {
    /// Along x.
    pub x: Value,
    /// Along y.
    pub y: Value,
    /// Along z.
    pub z: Value,
}

impl Value3 {
    /// From three values, each of which may be a number or a range.
    pub fn new(x: impl Into<Value>, y: impl Into<Value>, z: impl Into<Value>) -> Self {
        Self { x: x.into(), y: y.into(), z: z.into() }
    }

    pub(crate) fn to_array(self) -> [Value; 3] {
        [self.x, self.y, self.z]
    }
}

impl From<Vec3> for Value3 {
    fn from(vector: Vec3) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

impl Setting for Value3 {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        reader.tuple(self, "`(x, y, z)`, or some of them by name as in `(y: 5)`", node)
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        visitor(Step::Field("x"), None, &mut self.x);
        visitor(Step::Field("y"), None, &mut self.y);
        visitor(Step::Field("z"), None, &mut self.z);
    }

    fn form(&mut self) -> Form<'_> {
        Form::Tuple
    }

    fn driven(&self) -> Option<Driven> {
        Some(Driven::Vector(3))
    }

    fn describe(_: &mut Manual) -> String {
        "`(x, y, z)` of values".into()
    }

    fn spell(&self) -> Option<String> {
        Some(format!("({}, {}, {})", self.x.spell()?, self.y.spell()?, self.z.spell()?))
    }
}

/// A curve or a gradient: keys of (fraction, value), in order, joined by straight lines.
/// The first and last values hold beyond their keys. With no keys it changes nothing.
#[derive(Debug, Clone, PartialEq, Reflect)]
#[reflect(Default)]
pub struct OverLife<T>(pub Vec<(f32, T)>);

impl<T> OverLife<T> {
    pub(crate) const MAX_KEYS: usize = 64;

    /// From `birth` to `death` in a straight line.
    pub fn linear(birth: T, death: T) -> Self {
        Self(vec![(0.0, birth), (1.0, death)])
    }

    /// The keys on either side of a fraction of life, and how far it is from the first to the second.
    fn around(&self, life: f32) -> Option<(&T, &T, f32)> {
        let after = self.0.partition_point(|key| key.0 <= life);
        match (after.checked_sub(1).map(|index| &self.0[index]), self.0.get(after)) {
            (Some((t0, a)), Some((t1, b))) => Some((a, b, (life - t0) / (t1 - t0))),
            (a, b) => a.or(b).map(|(_, value)| (value, value, 0.0)),
        }
    }
}

impl OverLife<Color> {
    /// The gradient's colour at a fraction of life.
    pub fn sample(&self, life: f32) -> LinearRgba {
        self.around(life)
            .map_or(LinearRgba::WHITE, |(a, b, t)| a.to_linear().mix(&b.to_linear(), t))
    }
}

impl OverLife<f32> {
    /// The curve's value at a fraction of life.
    #[inline]
    pub fn sample(&self, life: f32) -> f32 {
        self.around(life).map_or(1.0, |(a, b, t)| a + (b - a) * t)
    }

    /// The greatest value that the curve takes.
    pub fn peak(&self) -> f32 {
        self.0.iter().map(|key| key.1).reduce(f32::max).unwrap_or(1.0)
    }
}

impl<T> Default for OverLife<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const N: usize> From<[(f32, T); N]> for OverLife<T> {
    fn from(keys: [(f32, T); N]) -> Self {
        Self(keys.into())
    }
}

/// One key of an [`OverLife`].
#[derive(Default, Clone, PartialEq)]
struct Key<T>(f32, T);

impl<T: Setting + Default + Clone + PartialEq> Setting for Key<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        reader.tuple(self, "`(fraction, value)`", node)
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        visitor(Step::Field("at"), Some(Quantity::FRACTION), &mut self.0);
        visitor(Step::Field("value"), None, &mut self.1);
    }

    fn form(&mut self) -> Form<'_> {
        Form::Tuple
    }

    fn describe(manual: &mut Manual) -> String {
        format!("`(fraction, {})`", T::describe(manual))
    }
}

impl<T: Setting + Default + Copy + PartialEq> Setting for OverLife<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let mut keys = Vec::<Key<T>>::new();
        keys.read(node, reader)?;
        self.0 = keys.into_iter().map(|Key(at, value)| (at, value)).collect();
        Ok(())
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        for (index, pair) in self.0.iter_mut().enumerate() {
            let mut key = Key(pair.0, pair.1);
            visitor(Step::Index(index), None, &mut key);
            *pair = (key.0, key.1);
        }
    }

    fn check(&self, _: Quantity) -> Result<(), Problem> {
        if self.0.len() > Self::MAX_KEYS {
            return Err(Problem::expected(
                format!("at most {} keys", Self::MAX_KEYS),
                self.0.len(),
            ));
        }
        match self.0.windows(2).find(|pair| pair[0].0 > pair[1].0) {
            Some(pair) => {
                let found = format!("{} before {}", pair[0].0, pair[1].0);
                Err(Problem::expected("keys in order from 0 to 1", found))
            }
            None => Ok(()),
        }
    }

    fn driven(&self) -> Option<Driven> {
        let is_gradient = T::default().driven() == Some(Driven::Color);
        Some(if is_gradient { Driven::Gradient } else { Driven::Curve })
    }

    fn form(&mut self) -> Form<'_> {
        Form::List(&mut self.0)
    }

    fn describe(manual: &mut Manual) -> String {
        Vec::<Key<T>>::describe(manual)
    }

    fn spell(&self) -> Option<String> {
        self.0.is_empty().then(|| "[]".into())
    }
}
