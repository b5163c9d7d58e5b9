//! Compiles settings to a program.
//!
//! A program holds the structure of an emitter: what it stores, and which ops run in which order.
//! The ops read their numbers from the settings, so changing a number compiles nothing.

use std::sync::Arc;

use crate::{
    effect::{BirthColor, Emitter, Shape, Value},
    emission::{Emission, ShapeTables},
    modules::{Force, ForceKind},
    particles::{Attribute, Attributes},
    script::{Outline, Scripts},
    step::Phase,
};

/// Something that is done to a particle once, at its birth. Each back end matches every variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InitOp {
    /// Sets its position and velocity, and what it takes from its origin.
    Launch,
    /// Draws its lifetime.
    Lifetime,
    /// Draws its size.
    Size,
    /// Draws its colour.
    Color,
    /// Draws its rotation.
    Rotation,
    /// Draws its spin.
    Spin,
    /// Runs its emitter's code for births.
    OnBirth,
    /// Runs the `init` of the force with this index.
    Force(usize),
}

/// Something that is done to every particle in every step. Each back end matches every variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    /// Moves it through the first part of the step, and applies the sum of gravity, wind and drag.
    UniformForces,
    /// Applies the force with this index.
    Force(usize),
    /// Applies the force fields that the pool is in.
    ForceFields,
    /// Applies `max_speed`.
    LimitSpeed,
    /// Moves it through the rest of the step, and turns it.
    Integrate,
    /// Sweeps it against colliders.
    Collide,
    /// Applies the kill bounds.
    Kill,
    /// Adds the step to its age.
    Age,
    /// Runs its emitter's code for hits, if it has hit a collider.
    OnHit,
    /// Runs its emitter's code for each step.
    OnStep,
    /// Applies `growth` and `min_size`.
    Grow,
    /// Marks it if it has reached its lifetime.
    MarkDead,
}

impl Op {
    /// The phase that it is a part of.
    #[inline]
    pub fn phase(self) -> Phase {
        match self {
            Self::UniformForces | Self::Force(_) | Self::ForceFields => Phase::Force,
            Self::LimitSpeed | Self::Integrate => Phase::Integrate,
            Self::Collide | Self::Kill => Phase::Collide,
            Self::Age | Self::OnHit | Self::OnStep | Self::Grow => Phase::Age,
            Self::MarkDead => Phase::Despawn,
        }
    }
}

/// What a pool stores, and what is done to its particles.
#[derive(Debug, PartialEq)]
pub struct Program {
    /// What its ops need stored. A look, a collider or a sub-emitter may add to them.
    pub attributes: Attributes,
    /// In order.
    pub init: Vec<InitOp>,
    /// In order, and so in order of phase.
    pub update: Vec<Op>,
}

impl Program {
    fn of(emitter: &Emitter, scripts: Option<&Scripts>) -> Self {
        let update: Vec<Op> = emitter_ops(emitter, scripts).collect();
        assert!(update.is_sorted_by_key(|op| op.phase()));
        Self {
            attributes: emitter_attributes(emitter, scripts),
            init: init_ops(emitter, scripts).collect(),
            update,
        }
    }

    /// That of particles which no emitter bears, and which feel these forces.
    pub(super) fn passive(forces: &[Force]) -> Self {
        let update = passive_ops(forces).collect();
        Self { attributes: force_attributes(forces), init: Vec::new(), update }
    }

    /// Whether it is what the emitter compiles to. It allocates nothing.
    fn fits(&self, emitter: &Emitter, scripts: Option<&Scripts>) -> bool {
        self.attributes == emitter_attributes(emitter, scripts)
            && init_ops(emitter, scripts).eq(self.init.iter().copied())
            && emitter_ops(emitter, scripts).eq(self.update.iter().copied())
    }

    /// Likewise for [`passive`](Self::passive).
    pub(super) fn fits_passive(&self, forces: &[Force]) -> bool {
        self.attributes == force_attributes(forces)
            && passive_ops(forces).eq(self.update.iter().copied())
    }
}

fn force_attributes(forces: &[Force]) -> Attributes {
    forces.iter().fold(Attributes::ALWAYS, |all, force| all | force.module().attributes)
}

fn emitter_attributes(emitter: &Emitter, scripts: Option<&Scripts>) -> Attributes {
    let mut attributes =
        force_attributes(&emitter.forces) | scripts.map_or(Attributes::NONE, |it| it.attributes);
    if emitter.shape.has_colors() || !matches!(emitter.color, BirthColor::Fixed(_)) {
        attributes |= Attribute::Color;
    }
    if emitter.rotation != Value::ZERO || emitter.spin != Value::ZERO {
        attributes |= Attribute::Rotation;
        attributes |= Attribute::Spin;
    }
    attributes
}

/// The indices of the forces of one kind that have a kernel to run.
fn forces_of_kind(
    forces: &[Force],
    scripts: Option<&Scripts>,
    kind: ForceKind,
) -> impl Iterator<Item = usize> {
    (0..forces.len()).filter(move |&index| {
        let is_same = |other: &Force| other.module_index() == forces[index].module_index();
        let is_repeat = || kind == ForceKind::Steering && forces[..index].iter().any(is_same);
        let own = match forces[index].kind() {
            ForceKind::Uniform if has_call(scripts, index) => ForceKind::PerParticle,
            own => own,
        };
        own == kind && !is_repeat()
    })
}

fn has_call(scripts: Option<&Scripts>, index: usize) -> bool {
    scripts.is_some_and(|scripts| scripts.call(index).is_some())
}

fn force_ops(forces: &[Force], scripts: Option<&Scripts>) -> impl Iterator<Item = Op> {
    let of_kind = move |kind| forces_of_kind(forces, scripts, kind).map(Op::Force);
    ([Op::UniformForces].into_iter())
        .chain(of_kind(ForceKind::PerParticle))
        .chain([Op::ForceFields])
        .chain(of_kind(ForceKind::Steering))
        .chain(needed([(Op::Force(forces.len()), has_call(scripts, forces.len()))]))
        .chain(of_kind(ForceKind::Motion))
}

fn passive_ops(forces: &[Force]) -> impl Iterator<Item = Op> {
    force_ops(forces, None).chain([Op::Integrate, Op::Collide, Op::Age, Op::MarkDead])
}

fn emitter_ops(emitter: &Emitter, scripts: Option<&Scripts>) -> impl Iterator<Item = Op> {
    let has = |test: fn(&Scripts) -> bool| scripts.is_some_and(test);
    let rest = [
        (Op::LimitSpeed, emitter.max_speed.is_finite() && !has_call(scripts, emitter.forces.len())),
        (Op::Integrate, true),
        (Op::Collide, true),
        (Op::Kill, !emitter.kill.is_empty()),
        (Op::Age, true),
        (Op::OnHit, has(|it| it.hit.is_some())),
        (Op::OnStep, has(|it| it.step.is_some())),
        (Op::Grow, emitter.growth != 1.0 && !has(|it| it.grows)),
        (Op::MarkDead, true),
    ];
    force_ops(&emitter.forces, scripts).chain(needed(rest))
}

fn init_ops(emitter: &Emitter, scripts: Option<&Scripts>) -> impl Iterator<Item = InitOp> {
    let values = [
        (InitOp::Launch, true),
        (InitOp::Lifetime, true),
        (InitOp::Size, true),
        // Even a fixed colour can be tinted by an origin.
        (InitOp::Color, true),
        (InitOp::Rotation, emitter.rotation != Value::ZERO),
        (InitOp::Spin, emitter.spin != Value::ZERO),
        (InitOp::OnBirth, scripts.is_some_and(|it| it.birth.is_some())),
    ];
    let has_init = |index: usize| emitter.forces.get(index).is_some_and(|it| it.module().has_init);
    let forces = force_ops(&emitter.forces, scripts).filter_map(move |op| match op {
        Op::Force(index) if has_init(index) => Some(InitOp::Force(index)),
        _ => None,
    });
    needed(values).chain(forces)
}

fn needed<T, const N: usize>(ops: [(T, bool); N]) -> impl Iterator<Item = T> {
    ops.into_iter().filter_map(|(op, is_needed)| is_needed.then_some(op))
}

/// Valid settings, and what they compile to. An asset makes one for each emitter, and its instances
/// share it. One that sets a parameter gets settings of its own, and still shares the rest.
#[derive(Debug, Clone)]
pub struct CompiledEmitter {
    pub(super) settings: Arc<Emitter>,
    pub(super) program: Arc<Program>,
    pub(super) scripts: Option<Arc<Scripts>>,
    pub(super) shape_tables: Option<Arc<ShapeTables>>,
}

impl CompiledEmitter {
    /// Compiles valid settings.
    pub fn new(settings: Emitter) -> Self {
        let scripts = compile_scripts(&settings, Outline::default());
        Self {
            program: Program::of(&settings, scripts.as_deref()).into(),
            scripts,
            shape_tables: ShapeTables::of(&settings.shape).map(Arc::new),
            settings: settings.into(),
        }
    }

    /// Compiles other valid settings, and shares with this one all that is the same.
    pub fn edited(&self, settings: Emitter) -> Self {
        let is_new_shape = settings.shape != self.settings.shape;
        let scripts = compile_scripts(&settings, Outline::default());
        let mut edited = Self { settings: settings.into(), scripts, ..self.clone() };
        edited.recompile(is_new_shape);
        edited
    }

    /// The settings.
    pub fn settings(&self) -> &Emitter {
        &self.settings
    }

    /// Follows a change of the settings.
    pub(super) fn recompile(&mut self, is_new_shape: bool) {
        let outline = self.scripts.as_ref().map_or(Outline::default(), |it| it.outline);
        if outline.with(Outline::of(&self.settings)) != outline {
            self.scripts = compile_scripts(&self.settings, outline);
        }
        if !self.program.fits(&self.settings, self.scripts.as_deref()) {
            self.program = Program::of(&self.settings, self.scripts.as_deref()).into();
        }
        if is_new_shape {
            self.shape_tables = ShapeTables::of(&self.settings.shape).map(Arc::new);
        }
    }

    /// Its timing.
    pub(super) fn emission(&self) -> Emission<'_> {
        let cells = match self.settings.shape {
            Shape::Picture(_) => self.shape_tables.as_ref().map_or(0, |it| it.cells().len() as u64),
            // It waits for its mesh.
            Shape::Model(_) | Shape::Character(_) => 0,
            _ => 1,
        };
        Emission { cells, ..Emission::of(&self.settings) }
    }
}

/// Validation has compiled them once already.
fn compile_scripts(settings: &Emitter, outline: Outline) -> Option<Arc<Scripts>> {
    Scripts::new(settings, outline).ok().flatten().map(Arc::new)
}
