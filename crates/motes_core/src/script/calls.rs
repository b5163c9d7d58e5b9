//! Formulas that give numbers to settings and to forces.

use smallvec::SmallVec;

use super::{
    builder::{Builder, Result},
    driver::Driver,
    names::Stage,
};
use crate::{
    effect::{ForceField, Parameters},
    emission::Drawn,
    format::{Driven, EffectError, FieldPath, Step, Target},
    formula::{Code, Map},
    modules::arguments::Signature,
    vary::Varying,
};

/// Formulas that give each particle its own values of some of a force's settings.
#[derive(Debug)]
pub struct Call {
    /// It writes only arguments.
    pub code: Code,
    /// Which those are.
    pub signature: Signature,
}

/// A formula that gives a setting of a whole emitter its numbers, once in a step.
#[derive(Debug)]
pub(crate) struct Setter {
    /// The path of each of its results.
    pub paths: SmallVec<[FieldPath; 1]>,
    pub code: Code,
    /// If it is a range that each burst or event draws from, the setting has its greater end, and a second
    /// result is its width.
    pub drawn: Option<Drawn>,
}

impl Setter {
    pub(super) fn new(mut builder: Builder, driver: &Driver) -> Result<Self> {
        use Step::*;
        let drawn = match driver.target.path.steps() {
            [Field("delay")] => Some(Drawn::Delay),
            [Field("bursts"), Index(index), Field("count")] => Some(Drawn::Count(*index)),
            [Field("bursts"), Index(index), Field("time")] => Some(Drawn::Time(*index)),
            _ => None,
        };
        let (results, drawn) = match (driver.varying, drawn) {
            (Varying::Between(ends), Some(_)) => {
                let mut end = |varying| {
                    builder
                        .driver(&Driver { target: driver.target.clone(), varying }, "emitter_time")
                };
                let (a, b, g) =
                    (end(&ends[0])?.part(0), end(&ends[1])?.part(0), &mut builder.graph);
                let (low, high) = (g.min(a, b), g.max(a, b));
                (SmallVec::from_slice(&[high, g.subtract(high, low)]), drawn)
            }
            _ => (builder.driver(driver, "emitter_time")?.parts, None),
        };
        let code = builder.arguments(&driver.target.path, results.into_iter().enumerate())?;
        Ok(Self { paths: driver.target.numbers().collect(), code, drawn })
    }
}

impl Call {
    /// `drivers` come with the names of their fields.
    pub(super) fn new<'a>(
        mut builder: Builder,
        drivers: impl Iterator<Item = (&'static str, &'a Driver<'a>)>,
    ) -> Result<Option<Self>> {
        let (mut signature, mut path) = (Signature::default(), None);
        let mut fields: Vec<(&str, usize, SmallVec<[_; 3]>)> = Vec::new();
        for (field, driver) in drivers {
            let value = builder.driver(driver, "life")?;
            let is_vector =
                driver.component().is_some() || matches!(driver.target.kind, Driven::Vector(_));
            let width = if is_vector { 3 } else { 1 };
            for (component, part) in (driver.component().unwrap_or(0)..).zip(value.parts) {
                let first = signature.add(field, width, component) as usize;
                let nth = fields.iter().position(|it| it.0 == field).unwrap_or(fields.len());
                if nth == fields.len() {
                    fields.push((
                        field,
                        first,
                        SmallVec::from_elem(builder.graph.literal(0.0), width as usize),
                    ));
                }
                fields[nth].2[component] = part;
            }
            path = Some(&driver.target.path);
        }
        let Some(path) = path else { return Ok(None) };
        let mut arguments = Vec::new();
        for (field, first, mut parts) in fields {
            // A kernel works in the world.
            match field {
                "center" => parts = builder.graph.mapped(Map::EmitterToWorld, &parts, false).into(),
                "axis" => parts = builder.graph.mapped(Map::EmitterAxes, &parts, false).into(),
                _ => {}
            }
            arguments.extend((first..).zip(parts));
        }
        Ok(Some(Self { code: builder.arguments(path, arguments)?, signature }))
    }
}

/// Compiles the formulas of a force field, if it has any.
pub fn field_formula(field: &ForceField) -> std::result::Result<Option<Call>, EffectError> {
    if field.drivers.fields.is_empty() {
        return Ok(None);
    }
    let drivers = Driver::all(&field.drivers, &mut field.clone())?;
    let named = drivers.iter().map(|driver| {
        let name = driver
            .argument_of(&field.force)
            .filter(|_| driver.target.path.steps()[0] == Step::Field("force"));
        Ok((
            name.ok_or_else(|| driver.error("this cannot differ from particle to particle"))?,
            driver,
        ))
    });
    let named = named.collect::<Result<Vec<_>>>()?;
    Call::new(Builder::new(Stage::Field, false, &field.drivers), named.into_iter())
}

/// Compiles a setting that may follow an effect's parameters and its clock. Its inputs are their slots.
pub(crate) fn effect_formula(
    parameters: &Parameters,
    target: &Target,
    varying: &Varying,
) -> Result<Code> {
    let declared =
        parameters.with_slots().map(|(first, it)| (&*it.name, first, it.components().len()));
    let mut builder = Builder::with(Stage::Effect, true, declared.collect());
    let driver = Driver { target: target.clone(), varying };
    let value = builder.driver(&driver, "time")?;
    if builder.graph.reads(&value.parts).random {
        return Err(driver.error(
            "this cannot be random; only how particles are born and move can, as with a `shape`",
        ));
    }
    builder.arguments(&target.path, value.parts.into_iter().enumerate())
}
