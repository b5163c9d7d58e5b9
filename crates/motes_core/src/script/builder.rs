//! Gathers the formulas that run together, and makes code of them.

use super::{
    driver::Driver,
    names::Stage,
    scope::{Declared, ParticleScope},
};
use crate::{
    format::{EffectError, FieldPath, Step},
    formula::{self, Code, Formula, Graph, Id, Operand, Slot},
    records::FOREVER,
    vary::{Context, Drivers, Varying},
};

pub(super) type Result<T> = std::result::Result<T, EffectError>;

/// No number in a particle is larger than this.
const HUGE: f32 = 1e9;

pub(super) struct Builder<'a> {
    pub graph: Graph,
    pub scope: ParticleScope<'a>,
}

impl<'a> Builder<'a> {
    pub fn new(stage: Stage, is_local: bool, drivers: &'a Drivers) -> Self {
        let parameters = drivers.parameters.iter().enumerate();
        Self::with(
            stage,
            is_local,
            parameters.map(|(nth, (name, it))| (&**name, 4 * nth, it.len())).collect(),
        )
    }

    pub fn with(stage: Stage, is_local: bool, parameters: Vec<Declared<'a>>) -> Self {
        Self { graph: Graph::default(), scope: ParticleScope::new(stage, is_local, parameters) }
    }

    /// `usual` is what a curve stands along, and `name` what seeds the random values.
    pub fn build(
        &mut self,
        varying: &Varying,
        (path, name): (&FieldPath, &str),
        width: Option<usize>,
        usual: &'static str,
    ) -> Result<Operand> {
        let Self { graph, scope } = self;
        varying.build(Context { graph, scope, path, width, usual, salt: Context::salt_of(name) })
    }

    /// A setting's numbers, each within its range.
    pub fn driver(&mut self, driver: &Driver, usual: &'static str) -> Result<Operand> {
        let Driver { target, varying } = driver;
        let place = (&target.path, &*target.path.to_string());
        let mut value = self.build(varying, place, Some(target.kind.width()), usual)?;
        for (nth, part) in value.parts.iter_mut().enumerate() {
            let [low, high] = target.range(nth);
            if low > -HUGE || high < HUGE {
                *part = self.graph.within(*part, low, high);
            }
        }
        Ok(value)
    }

    pub fn statements(&mut self, field: &'static str, formula: &Formula) -> Result<()> {
        formula::statements(formula.text(), &mut self.graph, &mut self.scope)
            .map_err(|mistake| formula.error(&[Step::Field(field)].into(), mistake))
    }

    /// The code that hands some numbers to a module, each as the argument with its index.
    pub fn arguments(
        &mut self,
        path: &FieldPath,
        values: impl IntoIterator<Item = (usize, Id)>,
    ) -> Result<Code> {
        let stores: Vec<_> =
            values.into_iter().map(|(nth, id)| (Slot::Argument, nth, id, [-HUGE, HUGE])).collect();
        Code::new(&mut self.graph, &stores)
            .map_err(|problem| EffectError::new(path.clone(), problem))
    }

    /// The code that makes the assignments, where a condition holds. There is none if they change nothing.
    pub fn assignments(
        mut self,
        field: &'static str,
        condition: Option<Id>,
    ) -> Result<Option<Code>> {
        let mut stores = Vec::new();
        for (slot, word, mut value) in std::mem::take(&mut self.scope.written) {
            let old = self.graph.slot(slot, word);
            if value == old {
                continue;
            }
            if slot == Slot::Color
                && self.scope.stage == Stage::Step
                && self.graph.reads(&[value]).slot(slot)
            {
                value = self.dithered(value);
            }
            value = condition.map_or(value, |it| self.graph.select(old, value, it));
            let range = match slot {
                Slot::Lifetime => [-FOREVER, FOREVER],
                Slot::Color | Slot::Tint => [0.0, 1.0],
                Slot::Size => [0.0, HUGE],
                _ => [-HUGE, HUGE],
            };
            stores.push((slot, word, value, range));
        }
        if stores.is_empty() {
            return Ok(None);
        }
        let code = Code::new(&mut self.graph, &stores);
        code.map(Some).map_err(|problem| EffectError::new([Step::Field(field)].into(), problem))
    }

    /// A channel is kept in 8 bits, so a slow fade would be rounded away in each step. This adds what runs
    /// evenly through half a level either way, and the fade takes as many whole levels as it should.
    fn dithered(&mut self, channel: Id) -> Id {
        let g = &mut self.graph;
        let (time, dt) = (g.input(formula::Input::Time), g.input(formula::Input::Dt));
        let steps = g.divide(time, dt);
        let turns = g.times(steps, 0.618_034);
        let whole = g.floor(turns);
        let fraction = g.subtract(turns, whole);
        let centered = g.plus(fraction, -0.5);
        let dither = g.times(centered, 0.999 / 255.0);
        g.add(channel, dither)
    }
}
