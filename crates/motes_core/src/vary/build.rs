//! Adds something that varies to a graph.

use bevy_color::ColorToComponents;

use super::varying::{Key, Over, Varying};
use crate::{
    format::{self, EffectError, FieldPath, Problem, Quantity, Setting},
    formula::{self, Formula, Graph, Id, Mistake, Operand, Scope},
    random::mix,
};

const MAX_KEYS: usize = 64;

/// The place that a [`Varying`] is built for.
pub(crate) struct Context<'a> {
    pub graph: &'a mut Graph,
    pub scope: &'a mut dyn Scope,
    /// What errors name.
    pub path: &'a FieldPath,
    /// How many numbers it must give, if that is known.
    pub width: Option<usize>,
    /// The name of what a curve stands along, unless it says.
    pub usual: &'static str,
    /// What makes its random values differ from those of other places.
    pub salt: u32,
}

impl Context<'_> {
    /// The salt of the place with this name.
    pub fn salt_of(name: &str) -> u32 {
        name.bytes().fold(0, |salt, byte| mix(salt ^ u32::from(byte)))
    }

    /// A new random value. Its salt is a negative whole number, which a formula's own seldom is.
    pub fn draw_with(graph: &mut Graph, salt: &mut u32) -> Id {
        *salt = mix(salt.wrapping_add(1));
        let salt = graph.literal(-1.0 - (*salt >> 9) as f32);
        graph.random(salt)
    }

    fn draw(&mut self) -> Id {
        Self::draw_with(self.graph, &mut self.salt)
    }

    fn error(&self, problem: Problem) -> EffectError {
        EffectError::new(self.path.clone(), problem)
    }

    fn formula(&mut self, formula: &Formula, width: Option<usize>) -> Result<Operand, EffectError> {
        let text = formula.text();
        if width == Some(4)
            && self.scope.parameter(self.graph, text).is_none()
            && let Some(color) = format::color_from_text(text)
        {
            return Ok(Operand::numbers(
                color.to_srgba().to_f32_array().map(|it| self.graph.literal(it)),
            ));
        }
        let value = formula::expression(text, self.graph, self.scope).map_err(|mistake| {
            // One word that is nothing known is more likely a colour that is misspelt.
            if width == Some(4)
                && matches!(mistake.problem, Problem::Unknown { nearest: None, .. })
                && !text.contains(' ')
            {
                let form = "a colour such as \"orange\", \"#ff8000\" or (1, 0.5, 0), or a formula";
                return Mistake { at: 0, problem: Problem::expected(form, format!("{text:?}")) };
            }
            mistake
        });
        let fitted = |value: Operand| {
            value
                .fitted(self.graph, width.unwrap_or(value.width()))
                .map_err(|why| Mistake::new(0, why))
        };
        value.and_then(fitted).map_err(|mistake| formula.error(self.path, mistake))
    }

    fn place<T>(&mut self, over: &Over, keys: &[Key<T>]) -> Result<Id, EffectError> {
        if !(1..=MAX_KEYS).contains(&keys.len()) {
            return Err(
                self.error(Problem::expected(format!("from 1 to {MAX_KEYS} keys"), keys.len()))
            );
        }
        for (nth, key) in keys.iter().enumerate() {
            Quantity::NUMBER.check(key.at).map_err(|problem| self.error(problem))?;
            if let Some(next) = keys.get(nth + 1).filter(|next| next.at < key.at) {
                let found = format!("{} before {}", key.at, next.at);
                return Err(self.error(Problem::expected("keys in order", found)));
            }
        }
        if let Some(last) = keys.last().filter(|last| last.at > 1.0)
            && (over, self.usual) == (&Over::Usual, "life")
        {
            let form = "fractions of life, from 0 to 1; for seconds, write `Curve(over: Age, keys: [...])`";
            return Err(self.error(Problem::expected(form, last.at)));
        }
        let name = match over {
            Over::Formula(formula) => return Ok(self.formula(formula, Some(1))?.part(0)),
            Over::Usual => self.usual,
            Over::Life => "life",
            Over::Age => "age",
            Over::Speed => "speed",
            Over::Time => "emitter_time",
        };
        match self.scope.read(self.graph, name) {
            Some(Ok(value)) => Ok(value.part(0)),
            other => {
                Err(self.error(Problem::Formula(other.and_then(Result::err).unwrap_or_default())))
            }
        }
    }

    fn build(&mut self, varying: &Varying, width: Option<usize>) -> Result<Operand, EffectError> {
        let value = match varying {
            Varying::Number(number) => {
                Quantity::NUMBER.check(*number).map_err(|problem| self.error(problem))?;
                Operand::numbers([self.graph.literal(*number)])
            }
            Varying::Formula(formula) => return self.formula(formula, width),
            Varying::Between(both) | Varying::Normal(both) => {
                let (a, b) = (self.build(&both[0], width)?, self.build(&both[1], width)?);
                let mut amount = self.draw();
                let is_normal = matches!(varying, Varying::Normal(_));
                if is_normal {
                    let second = self.draw();
                    amount = self.graph.normal([amount, second]);
                }
                Operand::numbers((0..a.width().max(b.width())).map(|nth| {
                    if is_normal {
                        self.graph.multiply_add(b.part(nth), amount, a.part(nth))
                    } else {
                        self.graph.mix(a.part(nth), b.part(nth), amount)
                    }
                }))
            }
            Varying::Curve(curve) => {
                let at = self.place(&curve.over, &curve.keys)?;
                for key in &curve.keys {
                    Quantity::NUMBER.check(key.value).map_err(|problem| self.error(problem))?;
                }
                let (value, scale) =
                    (self.graph.curve(curve.to_spline(), at), self.build(&curve.scale, None)?);
                Operand::numbers(scale.parts.iter().map(|&scale| self.graph.multiply(value, scale)))
            }
            Varying::Gradient(gradient) => {
                if width.is_some_and(|width| width != 4) {
                    return Err(self.error(Problem::expected("keys that are numbers", "colours")));
                }
                let at = self.place(&gradient.over, &gradient.keys)?;
                for key in &gradient.keys {
                    key.value.check(Quantity::LIGHT).map_err(|problem| self.error(problem))?;
                }
                Operand::numbers(gradient.to_splines().map(|spline| self.graph.curve(spline, at)))
            }
        };
        let width = width.unwrap_or(value.width());
        value.fitted(self.graph, width).map_err(|why| self.error(Problem::Formula(why)))
    }
}

impl Varying {
    pub(crate) fn build(&self, mut context: Context) -> Result<Operand, EffectError> {
        context.build(self, context.width)
    }
}
