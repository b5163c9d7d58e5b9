//! A running emitter: its compiled settings, and what it remembers.

use std::{
    mem::{replace, take},
    sync::Arc,
};

use bevy_math::Vec3;

use super::{
    behavior::{Behavior, PhaseOffsets},
    compile::CompiledEmitter,
    edits::{Before, Cause, Edits, are_born_alike},
    init::Initializer,
    variations::Variations,
};
use crate::{
    collision::Hit,
    effect::{BirthColor, Emitter, Shape, TriangleMesh},
    emission::{
        Emission, Origin, ParentContext, Population, PosedSurface, ShapeTables, SkinnedSurface,
        SpawnBatch, SpawnInputs, Spawner, TopUp,
    },
    format::{self, EffectError, Setting, Step},
    modules::Force,
    particles::{Attributes, Particles},
    pose::Pose,
    random::{Channel, Rng, emitter_seed, mix},
    script::Setter,
    step::StepContext,
};

/// The running state of one emitter, but for its particles, which are in a pool.
#[derive(Debug)]
pub struct RunningEmitter {
    compiled: CompiledEmitter,
    /// Its own copy of the forces, once a parameter has set a number of one. Games set those in
    /// every frame, and the rest of the settings stay shared, and so stay in the cache.
    own_forces: Option<Vec<Force>>,
    spawner: Spawner,
    phase_offsets: PhaseOffsets,
    /// The mesh that the game has given in place of the shape.
    given: Option<Box<(Shape, ShapeTables)>>,
    /// Counts the changes of shape.
    shape_revision: u32,
    /// What has been edited since the GPU last asked.
    edits: Edits,
    variations: Option<Box<Variations>>,
}

impl Default for RunningEmitter {
    fn default() -> Self {
        static IDLE: std::sync::LazyLock<CompiledEmitter> =
            std::sync::LazyLock::new(|| CompiledEmitter::new(Emitter::default()));
        Self {
            compiled: IDLE.clone(),
            own_forces: None,
            spawner: Spawner::default(),
            phase_offsets: PhaseOffsets::default(),
            given: None,
            shape_revision: 0,
            edits: Edits::default(),
            variations: None,
        }
    }
}

/// What it is.
impl RunningEmitter {
    /// The last valid settings. For the forces, ask [`behavior`](Self::behavior).
    #[inline]
    pub fn settings(&self) -> &Emitter {
        &self.compiled.settings
    }

    /// Those settings, and what they compile to.
    pub fn compiled(&self) -> &CompiledEmitter {
        &self.compiled
    }

    /// What it remembers about its births.
    pub fn spawner(&self) -> &Spawner {
        &self.spawner
    }

    /// Its timing.
    #[inline]
    pub fn emission(&self) -> Emission<'_> {
        emission(&self.compiled, self.given.is_some(), &self.variations, self.spawner.seed())
    }

    /// Its targets and what it inherits, to set.
    pub fn variations_mut(&mut self) -> &mut Variations {
        self.variations.get_or_insert_default()
    }

    /// What it emits from.
    pub fn shape(&self) -> &Shape {
        self.given.as_ref().map_or(&self.settings().shape, |given| &given.0)
    }

    /// The cells or the triangles of that shape.
    pub fn shape_tables(&self) -> Option<&ShapeTables> {
        self.given.as_ref().map(|given| &given.1).or(self.compiled.shape_tables.as_deref())
    }

    /// It changes whenever the shape's tables do.
    pub fn shape_revision(&self) -> u32 {
        self.shape_revision
    }

    /// A number from 0 to 1 for the look of the particle with this key.
    pub fn random(&self, key: u32) -> f32 {
        Rng::new(self.spawner.seed(), key).unit(Channel::Look, 0)
    }

    /// Its program and its numbers.
    #[inline]
    pub fn behavior(&self) -> Behavior<'_> {
        let settings = self.settings();
        Behavior {
            program: &self.compiled.program,
            forces: self.own_forces.as_ref().unwrap_or(&settings.forces),
            max_speed: settings.max_speed,
            collision: &settings.collision,
            kill: &settings.kill,
            growth: settings.growth,
            min_size: settings.min_size,
            seed: self.spawner.seed(),
            scripts: self.compiled.scripts.as_deref(),
            variations: self.variations.as_deref().unwrap_or(Variations::NONE),
            phase_offsets: &self.phase_offsets,
            initializer: Some(self.initializer()),
        }
    }

    fn initializer(&self) -> Initializer<'_> {
        Initializer {
            settings: self.settings(),
            shape: self.shape(),
            shape_tables: self.shape_tables(),
            spawner: &self.spawner,
        }
    }
}

/// Its births.
impl RunningEmitter {
    /// Empties the pool and starts again. The caller sets its clock back to 0.
    pub fn restart(&mut self, instance_seed: u64, name: &str, pool: &mut Particles) {
        self.spawner = Spawner::new(emitter_seed(instance_seed, name));
        self.phase_offsets = PhaseOffsets::default();
        self.edits = Edits::default();
        pool.reset();
        pool.store(self.compiled.program.attributes);
    }

    /// Plays its schedule once from `origin`, starting in the next step.
    pub fn add_event(&mut self, origin: Origin, pool: &mut Particles) {
        let emission =
            emission(&self.compiled, self.given.is_some(), &self.variations, self.spawner.seed());
        self.spawner.add_event(emission, origin, 0.0, pool);
    }

    /// Makes events of the hits or the deaths of a parent's step. `hits` are in order of key.
    pub fn add_parent_events(
        &mut self,
        parent: &ParentContext,
        hits: &[Hit],
        pool: &mut Particles,
    ) {
        let emission =
            emission(&self.compiled, self.given.is_some(), &self.variations, self.spawner.seed());
        self.spawner.add_parent_events(emission, parent, hits, pool);
    }

    /// Counts a pool on the CPU, for [`SpawnInputs::population`].
    pub fn population(&self, pool: &Particles, step: &StepContext) -> Population {
        let replaces = self.settings().keep_alive.count > 0;
        let dying = if replaces { pool.count_dying(step.dt as f32) } else { 0 };
        Population { alive: pool.len(), dying }
    }

    /// Appends this step's births to `batches`, for either back end. Call it once in a step.
    pub fn list_births(
        &mut self,
        step: &StepContext,
        inputs: &SpawnInputs,
        pool: &mut Particles,
        batches: &mut Vec<SpawnBatch>,
    ) -> TopUp {
        let emission =
            emission(&self.compiled, self.given.is_some(), &self.variations, self.spawner.seed());
        self.spawner.list_births(emission, step, inputs, pool, batches)
    }

    /// Appends the first `room` of the listed births to a pool on the CPU, and drops the rest.
    pub fn allocate(&mut self, batches: &[SpawnBatch], room: usize, dt: f64, pool: &mut Particles) {
        self.spawner.allocate(batches, room, dt, pool);
    }
}

/// Changes. The emitter is at `pose`, and its clock at `time`.
impl RunningEmitter {
    /// Takes new settings, keeping the live particles where they can follow.
    pub fn configure(
        &mut self,
        new: CompiledEmitter,
        pool: &mut Particles,
        pose: &Pose,
        time: f64,
    ) {
        self.merge_forces();
        let old = replace(&mut self.compiled, new);
        let (was, now) = (&*old.settings, &*self.compiled.settings);
        self.phase_offsets.change_forces(&was.forces, &now.forces, time);
        let mut before = Before::of(was);
        before.is_new_shape = was.shape != now.shape;
        before.is_new_color = was.color != now.color;
        before.is_new_birth = !are_born_alike(was, now);
        if let Some(variations) = &mut self.variations {
            variations.timing = Default::default();
        }
        self.follow_change(&before, Cause::Edit, old.program.attributes, pool, pose);
    }

    /// Brings the forces in [`settings`](Self::settings) up to date with its parameters.
    pub fn merge_forces(&mut self) {
        if let Some(forces) = self.own_forces.take() {
            Arc::make_mut(&mut self.compiled.settings).forces = forces;
        }
    }

    /// Writes a parameter's value, which must be valid, to the number at `path` in its settings.
    pub fn set_number(
        &mut self,
        path: &[Step],
        value: f32,
        pool: &mut Particles,
        pose: &Pose,
        time: f64,
    ) {
        if self.set_force_number(path, value, time) {
            return;
        }
        if let [Step::Field("drivers"), ..] = path {
            return (Arc::make_mut(&mut self.compiled.settings) as &mut dyn Setting)
                .set_number_at(path, value);
        }
        let settings = Arc::make_mut(&mut self.compiled.settings);
        let mut before = Before::of(settings);
        before.is_new_shape = matches!(path, [Step::Field("shape"), ..]);
        before.is_new_color = matches!(path, [Step::Field("color"), ..]);
        (settings as &mut dyn Setting).set_number_at(path, value);
        let old_attributes = self.compiled.program.attributes;
        self.compiled.recompile(before.is_new_shape);
        self.follow_change(&before, Cause::Parameter, old_attributes, pool, pose);
    }

    /// Returns whether the number is a force's. None of those changes the program, or what the living were
    /// born with.
    fn set_force_number(&mut self, path: &[Step], value: f32, time: f64) -> bool {
        let [Step::Field("forces"), Step::Index(index), within @ ..] = path else { return false };
        let forces = self.own_forces.get_or_insert_with(|| self.compiled.settings.forces.clone());
        if let Some(force) = forces.get_mut(*index) {
            let old_tempo = force.tempo();
            (force as &mut dyn Setting).set_number_at(within, value);
            self.phase_offsets.change_tempo(*index, old_tempo, force.tempo(), time);
        }
        true
    }

    /// Works out the settings that follow the clock. Call it at the start of a step. `has_parent` says that it
    /// is a sub-emitter.
    pub fn drive(&mut self, step: &StepContext, has_parent: bool) {
        let Some(scripts) = self.compiled.scripts.clone() else { return };
        let cycle_time = self.emission().cycle_time(step.time + 0.5 * step.dt) as f32;
        let mut variations = self.variations.take().unwrap_or_default();
        variations.cycle_time = cycle_time;
        let rng = mix(self.spawner.seed());
        for Setter { paths, code, drawn } in &scripts.setters {
            let inputs = variations.inputs(self.settings(), step);
            let values = code.evaluate(&|input| inputs.get(input), rng, 0.0);
            if paths[0].steps() == [Step::Field("rate")]
                && (has_parent || self.spawner.has_events())
            {
                let duration = self.settings().duration;
                variations.timing.rate.update(code, |it| inputs.get(it), rng, duration);
            }
            if let Some(drawn) = drawn {
                variations.timing.set_width(*drawn, values[1]);
            }
            for (path, value) in paths.iter().zip(values) {
                if !self.set_force_number(path.steps(), value, step.time) {
                    (Arc::make_mut(&mut self.compiled.settings) as &mut dyn Setting)
                        .set_number_at(path.steps(), value);
                }
            }
        }
        self.variations = Some(variations);
    }

    fn follow_change(
        &mut self,
        before: &Before,
        cause: Cause,
        old: Attributes,
        pool: &mut Particles,
        pose: &Pose,
    ) {
        self.shape_revision = self.shape_revision.wrapping_add(before.is_new_shape.into());
        let mut edits = Edits::between(before, self.settings(), self.emission().cells, cause);
        if edits.reborn {
            pool.clear();
            self.spawner.restart_keys();
        }
        if let BirthColor::Fixed(color) = self.settings().color {
            pool.shared_color = color.into();
        }
        let attributes = self.compiled.program.attributes;
        pool.store(attributes);
        let names = self.compiled.scripts.as_ref().map(|it| it.names).unwrap_or_default();
        edits.words = pool.rename_attributes(names);
        pool.release(old.without(attributes));
        if edits != Edits::default() {
            edits.apply(&self.initializer(), pool, pose);
            self.edits = self.edits.then(edits);
        }
    }

    /// Ends the life of the particles that would live for ever.
    pub fn end_immortals(&mut self, pool: &mut Particles) {
        for lifetime in pool.columns_mut().lifetime.iter_mut().filter(|it| it.is_infinite()) {
            *lifetime = 0.0;
        }
        self.edits.mortal = true;
    }

    /// Moves the places that it remembers, for a floating origin. The caller moves a pool on the CPU.
    pub fn shift(&mut self, offset: Vec3) {
        self.spawner.shift(offset);
        self.edits.shift += offset;
    }

    /// What has been edited since the last [`take_edits`](Self::take_edits).
    pub fn pending_edits(&self) -> &Edits {
        &self.edits
    }

    /// What has been edited since the last call, for a pool that is on the GPU.
    pub fn take_edits(&mut self) -> Edits {
        take(&mut self.edits)
    }

    /// Emits from a mesh in place of the shape, or with `None` from the shape again. An invalid mesh
    /// changes nothing.
    pub fn give_mesh(&mut self, mut mesh: Option<TriangleMesh>) -> Result<(), EffectError> {
        if let Some(mesh) = &mut mesh {
            format::validate(mesh)?;
        }
        self.given = mesh.map(|mesh| {
            let shape = Shape::Mesh(mesh);
            let tables = ShapeTables::of(&shape).unwrap_or_default();
            Box::new((shape, tables))
        });
        self.shape_revision = self.shape_revision.wrapping_add(1);
        Ok(())
    }

    /// Likewise from a character's surface. It must be posed before each step.
    pub fn give_surface(&mut self, surface: Option<Arc<SkinnedSurface>>) {
        let shape = Shape::Character(Default::default());
        self.given = surface.map(|surface| Box::new((shape, ShapeTables::of_skin(surface))));
    }

    /// That surface, to pose.
    pub fn surface_mut(&mut self) -> Option<&mut PosedSurface> {
        self.given.as_mut()?.1.skin.as_mut()
    }
}

#[inline]
fn emission<'a>(
    compiled: &'a CompiledEmitter,
    has_given_mesh: bool,
    variations: &'a Option<Box<Variations>>,
    seed: u32,
) -> Emission<'a> {
    let own = compiled.emission();
    let timing = &variations.as_deref().unwrap_or(Variations::NONE).timing;
    Emission {
        cells: if has_given_mesh { 1 } else { own.cells },
        timing,
        seeds: [seed, u32::MAX],
        ..own
    }
}
