//! The code that runs for each particle: at its launch, at its birth, at a hit and in each step.

use super::{
    builder::{Builder, Result},
    compile::Compiler,
    driver::{Driver, Role},
    names::{NAMES, Name, Stage},
    orientation,
    scope::{Declared, custom_slot, mirrored},
    values::{GROWTH, MIN_SIZE},
};
use crate::{
    effect::{Kill, Value},
    format::{EffectError, FieldPath, Problem, Step},
    formula::{Code, Formula, Id, Input, Operand, Slot},
    particles::{CUSTOM_WORDS, death},
};

/// A newborn gets its values in this order, after its attributes. Each can read those before it.
const VALUES: [Name; 9] = {
    use Name::*;
    [Lifetime, Size, Scale, Rotation, Spin, Orientation, AngularVelocity, Color, Hue]
};

/// What stays as it is through a particle's life.
const FIXED: [Slot; 4] = [Slot::Key, Slot::Lifetime, Slot::SizeFactor, Slot::Share];

/// What a curve in a value stands along, unless it says.
fn usual(name: Name) -> &'static str {
    if matches!(name, Name::Lifetime | Name::Orientation) { "emitter_time" } else { "life" }
}

fn attributes_path() -> FieldPath {
    [Step::Field("attributes")].into()
}

impl<'a> Compiler<'a> {
    pub(super) fn lay_out_attributes(&self) -> Result<Vec<Declared<'a>>> {
        let (mut builder, mut words) = (self.builder(Stage::Birth), 0);
        let error = |why: String| EffectError::new(attributes_path(), Problem::Formula(why));
        for attribute in &self.emitter.attributes.0 {
            let name = attribute.name.as_str();
            let mut others = self.emitter.drivers.parameters.iter().map(|it| &*it.0);
            if !Formula::is_name(name) {
                return Err(error(format!("{name:?} is not a name of letters, digits and `_`")));
            } else if Name::of(name).is_some()
                || builder.scope.attributes.iter().any(|it| it.0 == name)
                || others.any(|it| it == name)
            {
                return Err(error(format!(
                    "a parameter or something of a particle is called `{name}` already"
                )));
            }
            let width = builder
                .build(&attribute.initial, (&attributes_path(), name), None, "emitter_time")?
                .width();
            builder.scope.attributes.push((name, words, width));
            words += width;
            if words > CUSTOM_WORDS {
                return Err(error(format!(
                    "an emitter's attributes have at most {CUSTOM_WORDS} numbers together"
                )));
            }
        }
        Ok(builder.scope.attributes)
    }

    /// Gives the attributes their first values. At the launch, those that cannot be known yet stay pending.
    fn start_attributes(&self, builder: &mut Builder<'a>) -> Result<()> {
        builder.scope.pending.extend(self.attributes.iter().map(|it| it.0));
        for (attribute, &(name, first, _)) in self.emitter.attributes.0.iter().zip(&self.attributes)
        {
            let value =
                builder.build(&attribute.initial, (&attributes_path(), name), None, "emitter_time");
            if value.is_err() && builder.scope.stage == Stage::Launch {
                continue;
            }
            for (nth, own) in (first..).zip(value?.parts) {
                let (g, (slot, word)) = (&mut builder.graph, custom_slot(nth));
                let (parents, inherits) = (g.slot(slot, word), g.input(Input::Inherits(nth)));
                builder.scope.set_word(slot, word, g.select(own, parents, inherits));
            }
            builder.scope.pending.retain(|it| *it != name);
        }
        Ok(())
    }

    pub(super) fn launch(&mut self) -> Result<Option<Code>> {
        let (mut builder, mut arguments, mut path) =
            (self.builder(Stage::Launch), Vec::new(), None);
        self.start_attributes(&mut builder)?;
        for (role, driver) in self.drivers() {
            let Role::Launch(first) = role else { continue };
            let value = builder.driver(driver, "emitter_time")?;
            if value.width() == 1 && driver.component().is_none() {
                self.add_estimate(&mut builder, driver, value.part(0))?;
            }
            arguments.extend((first..).zip(value.parts));
            path = Some(&driver.target.path);
        }
        path.map(|path| builder.arguments(path, arguments)).transpose()
    }

    pub(super) fn birth(&mut self) -> Result<Option<Code>> {
        let mut builder = self.builder(Stage::Birth);
        let is_given = |name: Name| {
            self.driver(Role::Value(name)).is_some() || self.outline.uses(name).next().is_some()
        };
        builder.scope.pending.extend(
            NAMES.iter().filter(|it| VALUES.contains(&it.1) && is_given(it.1)).map(|it| it.0),
        );
        self.start_attributes(&mut builder)?;
        for name in VALUES {
            let mut parts = self.outline.draw(name, self.emitter, &mut builder);
            for (_, driver) in self.drivers().filter(|(role, _)| *role == Role::Value(name)) {
                let value = builder.driver(driver, usual(name))?;
                if matches!(name, Name::Lifetime | Name::Size) {
                    self.add_estimate(&mut builder, driver, value.part(0))?;
                }
                parts.extend((driver.component().unwrap_or(0)..).zip(value.parts));
            }
            builder.give(name, parts);
            builder.scope.pending.retain(|it| Name::of(it) != Some(name));
        }
        // The colour of a picture's cell, or of a surface, is kept with the tint, to multiply a colour that changes.
        if self.emitter.shape.has_colors() && self.driver(Role::Value(Name::Color)).is_some() {
            let own = [0, 1, 2, 3].map(|word| builder.graph.slot(Slot::Color, word));
            builder.scope.set_words(Slot::Tint, &own);
        }
        if let Some(driver) = self.driver(Role::MaxSpeed) {
            builder.limit_speed(driver)?;
        }
        builder.statements("on_birth", &self.emitter.on_birth)?;
        self.follow_life(&mut builder)?;
        builder.assignments("on_birth", None)
    }

    pub(super) fn hit(&self) -> Result<Option<Code>> {
        let mut builder = self.builder(Stage::Hit);
        builder.statements("on_hit", &self.emitter.on_hit)?;
        let normal = builder.scope.words(&mut builder.graph, Slot::Normal);
        let squared = builder.graph.dot(&normal, &normal);
        let has_hit = builder.graph.is_positive(squared);
        builder.assignments("on_hit", Some(has_hit))
    }

    /// `turns` says whether other code gives particles an angular velocity.
    pub(super) fn step(&self, turns: bool) -> Result<Option<Code>> {
        let mut builder = self.builder(Stage::Step);
        builder.statements("on_step", &self.emitter.on_step)?;
        if turns || builder.scope.written.iter().any(|it| it.0 == Slot::AngularVelocity) {
            builder.turn();
        }
        for name in
            VALUES.into_iter().filter(|name| !matches!(name, Name::Lifetime | Name::Orientation))
        {
            let mut parts = Vec::new();
            for (_, driver) in self.drivers().filter(|(role, _)| *role == Role::Value(name)) {
                let value = builder.driver(driver, usual(name))?;
                // A statement may have given a constant to what it reads, so that is looked at afresh.
                let mut fresh = self.builder(Stage::Step);
                let alone = fresh.driver(driver, usual(name))?;
                let reads = fresh.graph.reads(&alone.parts);
                // Particles that never die would never show a parameter's new value.
                let is_immortal = self.emitter.lifetime == Value::FOREVER;
                if reads.beyond(&FIXED) || reads.time || (reads.parameter && is_immortal) {
                    parts.extend((driver.component().unwrap_or(0)..).zip(value.parts));
                }
            }
            builder.give(name, parts);
        }
        self.grow(&mut builder)?;
        self.follow_life(&mut builder)?;
        for (role, driver) in self.drivers() {
            if let Role::KillHeight(index) = role {
                builder.kill_beyond(
                    driver,
                    index,
                    matches!(self.emitter.kill[index], Kill::Below(_)),
                )?;
            }
        }
        builder.assignments("on_step", None)
    }

    /// Sets the slots that are nothing but a setting's value for the particle as it now is.
    fn follow_life(&self, builder: &mut Builder) -> Result<()> {
        let slots = [
            (Role::SizeOverLife, Slot::Swell),
            (Role::ColorOverLife, Slot::Shade),
            (Role::Restitution, Slot::Restitution),
            (Role::Friction, Slot::Friction),
        ];
        for (role, slot) in slots {
            if let Some(driver) = self.driver(role) {
                let value = builder.driver(driver, "life")?;
                builder.scope.set_words(slot, &value.parts);
            }
        }
        Ok(())
    }

    fn grow(&self, builder: &mut Builder) -> Result<()> {
        let drivers = [self.driver(Role::Growth), self.driver(Role::MinSize)];
        if drivers.iter().all(Option::is_none) {
            return Ok(());
        }
        let mut value = |driver: Option<&Driver>, plain| match driver {
            Some(driver) => builder.driver(driver, "life").map(|it| it.part(0)),
            None => Ok(builder.graph.input(plain)),
        };
        let (growth, least) = (value(drivers[0], GROWTH)?, value(drivers[1], MIN_SIZE)?);
        let Builder { graph: g, scope } = builder;
        let (seconds, size) = (scope.seconds(g), scope.word(g, Slot::Size, 0));
        let factor = g.pow(growth, seconds);
        let size = g.multiply(size, factor);
        scope.set_word(Slot::Size, 0, size);
        let (is_gone, cause) = (g.less(size, least), g.literal(death::SHRUNK));
        scope.end_life(g, cause, Some(is_gone));
        Ok(())
    }
}

impl Builder<'_> {
    /// Gives a name's components the values of its setting.
    fn give(&mut self, name: Name, parts: Vec<(usize, Id)>) {
        if parts.is_empty() {
            return;
        }
        let Self { graph: g, scope } = self;
        let mut value = match name {
            Name::Orientation => Operand::numbers([g.literal(0.0); 3]),
            _ => scope.get(g, name),
        };
        for (component, part) in parts {
            value.parts[component] = part;
        }
        if name == Name::Color {
            // A newborn has been given white, times what it takes from its origin.
            let taken = if scope.stage == Stage::Birth { Slot::Color } else { Slot::Tint };
            for (channel, part) in value.parts.iter_mut().enumerate() {
                let factor = g.slot(taken, channel);
                *part = g.multiply(*part, factor);
            }
        }
        scope.set(g, name, value);
    }

    /// Slows a newborn to its own `max_speed`.
    fn limit_speed(&mut self, driver: &Driver) -> Result<()> {
        let limit = self.driver(driver, "life")?.part(0);
        let Self { graph: g, scope } = self;
        let (scale, in_world) = (g.input(Input::Scale), scope.get(g, Name::WorldVelocity));
        let (limit, speed) = (g.multiply(limit, scale), g.length(&in_world.parts));
        let ratio = g.divide(limit, speed);
        let (kept, own) = (g.within(ratio, 0.0, 1.0), scope.get(g, Name::Velocity));
        let slowed = Operand::numbers(own.parts.iter().map(|&part| g.multiply(part, kept)));
        scope.set(g, Name::Velocity, slowed);
        Ok(())
    }

    fn turn(&mut self) {
        let Self { graph: g, scope } = self;
        let (own, rate) =
            (scope.words(g, Slot::Orientation), scope.words(g, Slot::AngularVelocity));
        let (rate, seconds) = (mirrored(g, &rate), scope.seconds(g));
        scope.set_words(Slot::Orientation, &orientation::turned(g, &own, &rate, seconds));
    }

    fn kill_beyond(&mut self, driver: &Driver, index: usize, is_below: bool) -> Result<()> {
        let height = self.driver(driver, "life")?.part(0);
        let Self { graph: g, scope } = self;
        let (own, cause) =
            (scope.get(g, Name::Position).part(1), g.literal(death::in_kill_volume(index)));
        let is_beyond = if is_below { g.less(own, height) } else { g.less(height, own) };
        scope.end_life(g, cause, Some(is_beyond));
        Ok(())
    }
}
