//! The plain settings that are given to particles by formulas, so that a pool without them pays nothing.

use super::{builder::Builder, names::Name};
use crate::{
    effect::{Emitter, Value},
    formula::{Id, Input},
    lowered,
    vary::Context,
};

/// The name and the component that each of [`values`] is for, and its default.
const PLACES: [(Name, usize, f32); 10] = {
    use Name::*;
    [
        (Scale, 0, 1.0),
        (Scale, 1, 1.0),
        (Scale, 2, 1.0),
        (Orientation, 0, 0.0),
        (Orientation, 1, 0.0),
        (Orientation, 2, 0.0),
        (AngularVelocity, 0, 0.0),
        (AngularVelocity, 1, 0.0),
        (AngularVelocity, 2, 0.0),
        (Hue, 0, 0.0),
    ]
};

/// Each of those is two words of [`Input::Setting`], and these follow.
pub(super) const GROWTH: Input = Input::Setting(2 * PLACES.len());
pub(super) const MIN_SIZE: Input = Input::Setting(2 * PLACES.len() + 1);

fn values(emitter: &Emitter) -> [Value; PLACES.len()] {
    let vectors =
        [emitter.scale, emitter.orientation, emitter.angular_velocity].map(|it| it.to_array());
    std::array::from_fn(|nth| vectors.as_flattened().get(nth).copied().unwrap_or(emitter.hue))
}

pub(super) fn setting(emitter: &Emitter, word: usize) -> f32 {
    match values(emitter).get(word / 2) {
        Some(&value) => {
            let lowered::Value { base, spread, .. } = value.into();
            [base, spread][word % 2]
        }
        None => [emitter.growth, emitter.min_size][word % 2],
    }
}

/// Which of those settings an emitter uses, with a bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Outline(u16);

impl Outline {
    pub fn of(emitter: &Emitter) -> Self {
        let is_used = |(nth, value): (usize, Value)| {
            u16::from(value != Value::Constant(PLACES[nth].2)) << nth
        };
        Self(values(emitter).into_iter().enumerate().map(is_used).sum())
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Which of the settings that it uses are for a name.
    pub(super) fn uses(self, name: Name) -> impl Iterator<Item = usize> {
        (0..PLACES.len()).filter(move |&nth| PLACES[nth].0 == name && self.0 >> nth & 1 == 1)
    }

    /// Draws the components of a name that it uses.
    pub(super) fn draw(
        self,
        name: Name,
        emitter: &Emitter,
        builder: &mut Builder,
    ) -> Vec<(usize, Id)> {
        let drawn = self.uses(name).map(|nth| {
            let g = &mut builder.graph;
            let mut salt = Context::salt_of("plain") ^ (nth as u32) << 16;
            let mut amount = Context::draw_with(g, &mut salt);
            if matches!(values(emitter)[nth], Value::Normal { .. }) {
                let second = Context::draw_with(g, &mut salt);
                amount = g.normal([amount, second]);
            }
            let [base, spread] = [0, 1].map(|word| g.input(Input::Setting(2 * nth + word)));
            (PLACES[nth].1, g.multiply_add(spread, amount, base))
        });
        drawn.collect()
    }
}
