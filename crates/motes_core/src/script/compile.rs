//! Compiles all of an emitter's formulas.

use super::{
    baked::is_baked,
    builder::{Builder, Result},
    calls::{Call, Setter},
    driver::{Driver, Role},
    names::Stage,
    scope::Declared,
    values::Outline,
};
use crate::{
    effect::Emitter,
    format::FieldPath,
    formula::{Code, Id, Slot},
    particles::{Attribute, AttributeNames, Attributes},
    step::Space,
};

/// The code of an emitter that has any formulas.
#[derive(Debug, Default)]
pub struct Scripts {
    /// The arguments of the launch.
    pub launch: Option<Code>,
    /// The assignments to a newborn.
    pub birth: Option<Code>,
    /// Those to a particle that has hit a collider.
    pub hit: Option<Code>,
    /// Those at the end of each step.
    pub step: Option<Code>,
    /// For each force, and last for `max_speed`.
    calls: Vec<Option<Call>>,
    pub(crate) setters: Vec<Setter>,
    pub(crate) attributes: Attributes,
    pub(crate) names: AttributeNames,
    pub(crate) outline: Outline,
    /// Whether `step` applies `growth` and `min_size`.
    pub(crate) grows: bool,
}

impl Scripts {
    /// `None` if the emitter needs none. It is ready for the plain settings of `outline` too.
    pub(crate) fn new(emitter: &Emitter, outline: Outline) -> Result<Option<Self>> {
        Ok(Compiler::run(emitter, outline)?.map(|(scripts, _)| scripts))
    }

    /// That of the force with this index.
    #[inline]
    pub fn call(&self, index: usize) -> Option<&Call> {
        self.calls.get(index)?.as_ref()
    }

    /// Whether a step's assignments may change the particles' bounds.
    pub(crate) fn moves(&self) -> bool {
        let moves = |code: &Code| {
            [Slot::Position, Slot::Velocity, Slot::Size].into_iter().any(|it| code.writes(it))
        };
        self.hit.iter().chain(&self.step).any(moves)
    }
}

/// The formula of each number that something else plans by.
pub(super) type Estimates = Vec<(FieldPath, Code)>;

pub(super) struct Compiler<'a> {
    pub emitter: &'a Emitter,
    pub outline: Outline,
    drivers: &'a [(Role, Driver<'a>)],
    pub attributes: Vec<Declared<'a>>,
    estimates: Estimates,
}

impl<'a> Compiler<'a> {
    pub fn run(emitter: &Emitter, outline: Outline) -> Result<Option<(Scripts, Estimates)>> {
        let outline = outline.with(Outline::of(emitter));
        let Emitter { drivers, attributes, on_birth, on_step, on_hit, .. } = emitter;
        let has_statements = !(on_birth.is_empty() && on_step.is_empty() && on_hit.is_empty());
        if drivers.fields.is_empty()
            && attributes.0.is_empty()
            && !has_statements
            && outline == Outline::default()
        {
            return Ok(None);
        }
        let found =
            Driver::all(drivers, &mut emitter.clone())?.into_iter().filter(|it| !is_baked(it));
        let mut drivers =
            found.map(|it| Ok((it.role(emitter)?, it))).collect::<Result<Vec<_>>>()?;

        let mut compiler = Compiler {
            emitter,
            outline,
            drivers: &[],
            attributes: Vec::new(),
            estimates: Vec::new(),
        };
        compiler.attributes = compiler.lay_out_attributes()?;
        for (role, driver) in &mut drivers {
            *role = compiler.narrowed(*role, driver)?;
        }
        Compiler { drivers: &drivers, ..compiler }.compile().map(Some)
    }

    fn compile(mut self) -> Result<(Scripts, Estimates)> {
        let mut scripts = Scripts { outline: self.outline, ..Scripts::default() };
        for (_, driver) in self.drivers.iter().filter(|(role, _)| *role == Role::Emitter) {
            let setter = Setter::new(self.builder(Stage::Emitter), driver)?;
            if let [path] = &setter.paths[..] {
                self.estimates
                    .push((path.clone(), Setter::new(self.builder(Stage::Emitter), driver)?.code));
            }
            scripts.setters.push(setter);
        }
        for index in 0..=self.emitter.forces.len() {
            let own = self.drivers.iter().filter_map(|(role, driver)| match *role {
                Role::Force(force, field) if force == index => Some((field, driver)),
                Role::MaxSpeed if index == self.emitter.forces.len() => Some(("speed", driver)),
                _ => None,
            });
            scripts.calls.push(Call::new(self.builder(Stage::Force), own)?);
        }
        scripts.launch = self.launch()?;
        scripts.birth = self.birth()?;
        scripts.hit = self.hit()?;
        let turns =
            scripts.birth.iter().chain(&scripts.hit).any(|it| it.writes(Slot::AngularVelocity));
        scripts.step = self.step(turns)?;
        scripts.grows = self.driver(Role::Growth).or(self.driver(Role::MinSize)).is_some();

        scripts.names =
            AttributeNames::new(self.attributes.iter().map(|&(name, _, width)| (name, width)));
        let calls = scripts.calls.iter().flatten().map(|call| &call.code);
        let later: Vec<&Code> = calls.chain(&scripts.hit).chain(&scripts.step).collect();
        let mut attributes = Attributes::NONE;
        for code in later.iter().copied().chain(&scripts.birth) {
            attributes |= code.attributes();
        }
        if later.iter().any(|code| code.reads(Slot::SizeFactor)) {
            attributes |= Attribute::SizeFactor;
        }
        scripts.attributes = attributes;
        Ok((scripts, self.estimates))
    }

    /// A setting that could be each particle's own is left to the whole emitter if it is the same for all.
    fn narrowed(&self, role: Role, driver: &Driver) -> Result<Role> {
        use Role::*;
        if !matches!(role, Force(..) | MaxSpeed | Restitution | Friction | KillHeight(_)) {
            return Ok(role);
        }
        let mut builder = self.builder(Stage::Force);
        let value = builder.driver(driver, "life")?;
        let reads = builder.graph.reads(&value.parts);
        if !reads.particle() && !reads.random {
            return Ok(Emitter);
        }
        if matches!(role, Restitution | Friction) && self.emitter.collision.mutual {
            return Err(
                driver.error("with `mutual`, this is the same for all of an emitter's particles")
            );
        }
        Ok(role)
    }

    pub fn builder(&self, stage: Stage) -> Builder<'a> {
        let mut builder =
            Builder::new(stage, self.emitter.space == Space::Local, &self.emitter.drivers);
        builder.scope.attributes.clone_from(&self.attributes);
        builder
    }

    pub fn drivers(&self) -> impl Iterator<Item = (Role, &'a Driver<'a>)> + use<'a> {
        self.drivers.iter().map(|(role, driver)| (*role, driver))
    }

    pub fn driver(&self, wanted: Role) -> Option<&'a Driver<'a>> {
        self.drivers().find_map(|(role, driver)| (role == wanted).then_some(driver))
    }

    pub fn add_estimate(
        &mut self,
        builder: &mut Builder,
        driver: &Driver,
        value: Id,
    ) -> Result<()> {
        let path = &driver.target.path;
        self.estimates.push((path.clone(), builder.arguments(path, [(0, value)])?));
        Ok(())
    }
}
