//! What a force module provides, and how its kernel is run.

use bevy_math::Vec3;

use super::{
    arguments::{Number, Signature, Vector},
    lanes::{ForcePass, ParticleLanes},
    start::Start,
    uniform::UniformForces,
};
use crate::{
    noise::Pattern,
    particles::{Attributes, ColumnsMut},
    picture::Picture,
    pose::Pose,
    records::{Record, Words},
    simd::{Simd, dispatch, for_lanes},
    step::StepContext,
};

/// A force's kernel for the CPU. Each module's `kernel.rs` implements it for a `Kernel`.
pub(super) trait ForceKernel {
    /// What the file says.
    type Settings;
    /// The numbers that both back ends work from in a step, declared with `records!`. A [`Number`] or a
    /// [`Vector`] there lets the setting of the same name differ from particle to particle.
    type Params: Record;

    const KIND: ForceKind = ForceKind::PerParticle;
    /// What it needs stored, beyond what every pool has.
    const ATTRIBUTES: Attributes = Attributes::NONE;
    /// Whether it has an [`init`](Self::init).
    const HAS_INIT: bool = false;
    /// Whether it reads [`ParticleLanes::start_velocity`] or [`ParticleLanes::share`], or adds drag.
    const READS_START: bool = false;

    /// Places the force in the world for one step. `None` if it does nothing in this one.
    fn resolve(settings: &Self::Settings, context: &ForceContext) -> Option<Self::Params>;

    /// Acts on one vector of particles. It and all that it calls must be `#[inline(always)]`.
    fn update<S: Simd>(
        settings: &Self::Settings,
        params: &Self::Params,
        particles: &mut ParticleLanes<S>,
    );

    /// Acts on one vector of newborn particles, once they have their other values.
    #[inline(always)]
    fn init<S: Simd>(_params: &Self::Params, _particles: &mut ParticleLanes<S>) {}

    /// What a [`ForceKind::Uniform`] adds to its pool's sum, in the world.
    fn uniform(_settings: &Self::Settings, _context: &ForceContext) -> UniformForces {
        UniformForces::default()
    }

    /// How many times a second its noise changes. See [`ForceContext::phase`].
    fn tempo(_settings: &Self::Settings) -> f32 {
        0.0
    }

    /// The name of the anchor that it follows.
    fn target(_settings: &Self::Settings) -> &str {
        ""
    }

    /// The data that its WGSL reads at `force.table`.
    fn table(_settings: &Self::Settings) -> Option<Table<'_>> {
        None
    }
}

/// How a force acts, which decides its place in a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ForceKind {
    /// The same on every particle. It joins its pool's sum, and its kernel runs only for a force
    /// field that has a shape.
    Uniform,
    /// Its kernel runs after the uniform forces, in the order of the file.
    PerParticle,
    /// It sets velocities outright, so it runs after all other forces. Only an emitter's first such
    /// force of each module counts, and no force field can have one.
    Steering,
    /// It moves particles without adding to their velocity for good. It runs last, and no force field can
    /// have one.
    Motion,
}

/// Where an anchor is in the world, at the start of a step and at its end.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Target {
    /// At the start.
    pub from: Vec3,
    /// At the end.
    pub to: Vec3,
}

/// Data that is too large to send to the GPU in every step.
#[derive(Debug, Clone, Copy)]
pub enum Table<'a> {
    /// A vector for each sample.
    Noise(Pattern),
    /// A word for each pixel.
    Pixels(&'a Picture),
}

/// What is the same for every force of one module.
#[derive(Debug)]
pub struct ForceModule {
    /// Its name in a file.
    pub name: &'static str,
    /// Its folder, which starts the names of its WGSL functions.
    pub folder: &'static str,
    /// Its kernel for the GPU.
    pub wgsl: &'static str,
    /// The name of its parameters' record.
    pub params: &'static str,
    /// Writes the WGSL of that record.
    pub declare_params: fn(&mut String),
    /// How it acts.
    pub kind: ForceKind,
    /// What it needs stored.
    pub attributes: Attributes,
    /// Whether it also acts at birth.
    pub has_init: bool,
    /// Whether it reads how particles started the step.
    pub reads_start: bool,
    fields: &'static [(&'static str, &'static str, usize)],
}

impl ForceModule {
    /// Whether one of its settings can differ from particle to particle.
    pub(crate) fn takes_argument(&self, field: &str) -> bool {
        self.fields
            .iter()
            .any(|&(name, kind, _)| name == field && [Number::TYPE, Vector::TYPE].contains(&kind))
    }

    pub(super) const fn of<K: ForceKernel>(
        name: &'static str,
        folder: &'static str,
        wgsl: &'static str,
    ) -> Self {
        Self {
            name,
            folder,
            wgsl,
            params: K::Params::TYPE,
            declare_params: K::Params::declare,
            kind: K::KIND,
            attributes: K::ATTRIBUTES,
            has_init: K::HAS_INIT,
            reads_start: K::READS_START,
            fields: K::Params::FIELDS,
        }
    }
}

/// The pose and the clock of the emitter or the force field that holds a force.
#[derive(Debug, Clone, Copy)]
pub struct ForceContext<'a> {
    /// The frame of the force's centre and axis.
    pub pose: &'a Pose,
    /// Seconds since its holder started, at the start of the step.
    pub time: f64,
    /// What keeps its noise from jumping when its tempo is edited.
    pub phase_offset: f64,
    /// The instance's own scale. Accelerations are multiplied by it after the kernel.
    pub scale: f32,
    /// The step of the pool that it acts on.
    pub step: &'a StepContext,
    /// Which of its settings differ from particle to particle.
    pub signature: &'a Signature,
    /// Where its `target` is, if it has one and that has been found.
    pub target: Option<Target>,
}

impl ForceContext<'_> {
    /// How many times a noise that changes `tempo` times a second has changed.
    pub fn phase(&self, tempo: f32) -> f64 {
        self.time * f64::from(tempo) + self.phase_offset
    }

    /// A setting that is a number.
    pub fn number(&self, field: &str, value: f32) -> Number {
        self.signature.number(field, value)
    }

    /// One that is a length, in the world. It is never zero, so it is safe to divide by.
    pub fn length(&self, field: &str, length: f32) -> Number {
        self.number(field, length).times(self.pose.size_scale().max(1e-6))
    }

    /// The setting `center`, in the world. With the name of a target it is measured from where that is, a
    /// fraction of the way through the step, and is `None` if there is no such anchor.
    pub fn center(&self, center: Vec3, target: &str, fraction: f32) -> Option<Vector> {
        let mut origin = self.pose.translation;
        if !target.is_empty() {
            origin = self.target.map(|it| it.from.lerp(it.to, fraction))?;
        }
        let own = self.signature.vector("center", center);
        Some(Vector { value: self.pose.vector(own.value) + origin, ..own })
    }

    /// The setting `axis`, in the world. Read it with `ParticleLanes::direction`.
    pub fn axis(&self, axis: Vec3) -> Vector {
        let own = self.signature.vector("axis", axis);
        let value = self.pose.direction(own.value);
        Vector {
            value: if own.argument.is_some() { value } else { value.normalize_or_zero() },
            ..own
        }
    }

    /// How far its target moves in the step, against the pool's frame.
    pub fn target_shift(&self) -> Vec3 {
        let own = self.step.pool_pose().translation - self.step.pool_start_pose().translation;
        self.target.map_or(Vec3::ZERO, |it| it.to - it.from - own)
    }
}

pub(super) fn update<K: ForceKernel>(
    settings: &K::Settings,
    context: &ForceContext,
    pass: &ForcePass,
    columns: &mut ColumnsMut,
    mut start: Start,
) {
    let Some(params) = K::resolve(settings, context) else { return };
    dispatch!(context.step.simd.get(), simd => for_lanes!(simd, columns.len(), |lanes| {
        K::update(settings, &params, &mut ParticleLanes::new(lanes, columns, pass, &mut start));
    }));
}

pub(super) fn init<K: ForceKernel>(
    settings: &K::Settings,
    context: &ForceContext,
    pass: &ForcePass,
    newborn: &mut ColumnsMut,
) {
    if K::HAS_INIT
        && let Some(params) = K::resolve(settings, context)
    {
        dispatch!(context.step.simd.get(), simd => for_lanes!(simd, newborn.len(), |lanes| {
            K::init(&params, &mut ParticleLanes::new(lanes, newborn, pass, &mut Start::default()));
        }));
    }
}

pub(super) fn write<K: ForceKernel>(
    settings: &K::Settings,
    context: &ForceContext,
    words: &mut Vec<u32>,
) -> bool {
    let Some(params) = K::resolve(settings, context) else { return false };
    let start = words.len();
    words.resize(start + K::Params::COUNT, 0);
    params.write(&mut words[start..]);
    true
}

/// `str::contains`, for the compiler to run.
pub(super) const fn contains(text: &str, part: &str) -> bool {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    let (mut start, mut matched) = (0, 0);
    while matched < part.len() && start + matched < text.len() {
        if text[start + matched] == part[matched] {
            matched += 1;
        } else {
            (start, matched) = (start + 1, 0);
        }
    }
    matched == part.len()
}
