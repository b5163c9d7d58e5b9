//! Spawns a structure's particles and springs, and keeps them at its scale.

use bevy::{platform::collections::HashMap, prelude::*};
use motes_core::{
    dynamics::cloth::ScaleTracker,
    effect::{Emitter, NamedParticle, RestLength, SpringSettings, Structure},
    format,
    particles::Particles,
    pose::Pose,
};

use super::{cloth::Roots, spring::Spring};
use crate::{
    entities::{EmittedBy, Particle, ParticleEntities},
    error_log::LastError,
    pool::{PassiveState, Pool, PoolStep},
    scene::{PoseHistory, Transient},
};

#[derive(Component, Debug, Default)]
#[require(PassiveState, ParticleEntities)]
pub(crate) struct StructureState {
    /// The last valid settings.
    settings: Structure,
    /// In the order of the settings, whether or not they still exist.
    particles: Vec<Entity>,
    springs: Vec<BuiltSpring>,
    stale_springs: bool,
    /// The pose that its particles and springs are scaled for.
    scale: ScaleTracker,
    /// Whether its springs have been given their breaking strains.
    can_break: bool,
    error: LastError,
}

/// A spring of a structure, as the settings have it.
#[derive(Debug)]
struct BuiltSpring {
    entity: Entity,
    settings: SpringSettings,
    /// From one end to the other at the start, in the structure's frame.
    span: Vec3,
}

/// A spring's settings in a structure that stands at `pose`.
fn scaled(
    mut settings: SpringSettings,
    span: Vec3,
    pose: &Pose,
    can_break: bool,
) -> SpringSettings {
    settings.rest_length = RestLength::Exactly(match settings.rest_length {
        RestLength::Exactly(length) => length * pose.size_scale(),
        _ => pose.vector(span).length(),
    });
    if !can_break {
        settings.breaking_strain = f32::INFINITY;
    }
    settings
}

impl StructureState {
    /// Adds `offset` to every position in the world that it keeps. The caller shifts the pool.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.scale.shift_origin(offset);
    }
}

pub(crate) fn remove_state(removed: On<Remove, Structure>, mut commands: Commands) {
    Pool::remove_from(
        commands.entity(removed.entity).try_remove::<(StructureState, PassiveState)>(),
    );
}

/// Takes new settings. Particles that start elsewhere make it start again.
pub(crate) fn configure(
    mut structures: Query<
        (
            NameOrEntity,
            &Structure,
            &mut StructureState,
            &mut PassiveState,
            &mut Particles,
            &PoolStep,
        ),
        (Changed<Structure>, Without<Emitter>),
    >,
    mut particles: Query<&mut Particle>,
) {
    for (name, structure, mut state, mut passive, mut pool, step) in &mut structures {
        let mut new = structure.clone();
        let result = format::validate(&mut new).map(|()| {
            passive.configure(new.forces.iter().cloned(), new.collision, &mut pool, step.time());
            let start = |named: &NamedParticle| (named.name.clone(), named.at, named.velocity);
            if !new.particles.iter().map(start).eq(state.settings.particles.iter().map(start)) {
                pool.reset();
            }
            let pairs = new.particles.iter().zip(&state.settings.particles).zip(&state.particles);
            for ((new, _), &entity) in pairs.filter(|((new, old), _)| new != old) {
                if let Ok(mut particle) = particles.get_mut(entity) {
                    let size = new.size * step.context.to.size_scale();
                    (particle.mass, particle.size, particle.color) = (new.mass, size, new.color);
                }
            }
            state.stale_springs |= new.springs != state.settings.springs;
            state.settings = new;
        });
        state.error.report(result.err(), format_args!("structure {name}"));
    }
}

/// Builds each structure that is new, edited or restarted, and rescales the others.
pub(crate) fn build(
    mut structures: Query<
        (
            Entity,
            &mut StructureState,
            &mut Particles,
            &mut ParticleEntities,
            &PoseHistory,
            &PoolStep,
        ),
        Without<Emitter>,
    >,
    mut particles: Query<&mut Particle>,
    mut springs: Query<&mut Spring>,
    roots: Roots,
    mut commands: Commands,
) {
    for (entity, mut state, mut pool, mut entities, poses, step) in &mut structures {
        let (pose, mut time) = (&poses.now, step.time());
        let mut has_grown = false;
        if pool.tally().born == 0 && !state.settings.particles.is_empty() {
            time = 0.0;
            state.scale = ScaleTracker::new(pose, time);
            state.spawn_particles(entity, &mut pool, &mut entities, &mut commands);
        } else {
            state.follow_flip(pose, &mut pool, &mut particles);
            has_grown = state.follow_growth(pose, roots.position(entity), time, &mut particles);
        }
        let can_break = state.scale.is_steady(time);
        let could_break = std::mem::replace(&mut state.can_break, can_break);
        if std::mem::take(&mut state.stale_springs) {
            state.spawn_springs(entity, &mut commands);
        } else if has_grown || can_break != could_break {
            for built in &state.springs {
                if let Ok(mut spring) = springs.get_mut(built.entity) {
                    spring.settings = scaled(built.settings, built.span, pose, can_break);
                }
            }
        }
    }
}

impl StructureState {
    fn spawn_particles(
        &mut self,
        entity: Entity,
        pool: &mut Particles,
        entities: &mut ParticleEntities,
        commands: &mut Commands,
    ) {
        let pose = self.scale.pose();
        self.stale_springs = true;
        self.particles.clear();
        for named in &self.settings.particles {
            let particle = Particle {
                position: pose.point(named.at),
                velocity: self.scale.start_velocity(named.velocity),
                size: named.size * pose.size_scale(),
                color: named.color,
                mass: named.mass,
                ..default()
            };
            let mut spawned = commands.spawn((Name::new(named.name.clone()), ChildOf(entity)));
            let reference = entities.add(spawned.id(), &particle, entity, pool);
            self.particles.push(spawned.insert((particle, reference, EmittedBy(entity))).id());
        }
    }

    fn spawn_springs(&mut self, entity: Entity, commands: &mut Commands) {
        for built in self.springs.drain(..) {
            commands.entity(built.entity).try_despawn();
        }
        let named = self.settings.particles.iter().zip(&self.particles);
        let ends: HashMap<_, _> =
            named.map(|(named, &entity)| (&named.name, (entity, named.at))).collect();
        for set in &self.settings.springs {
            for (&(a, from), &(b, to)) in
                set.between.iter().filter_map(|(a, b)| ends.get(a).zip(ends.get(b)))
            {
                let (settings, span) = (set.spring, to - from);
                let spring = Spring::new(a, b).with_settings(scaled(
                    settings,
                    span,
                    self.scale.pose(),
                    self.can_break,
                ));
                let entity =
                    commands.spawn((spring, set.look, Transient::ORIGINAL, ChildOf(entity))).id();
                self.springs.push(BuiltSpring { entity, settings, span });
            }
        }
    }

    /// Takes the particles through the mirror, if `pose` is a mirror image of the last.
    fn follow_flip(&self, pose: &Pose, pool: &mut Particles, particles: &mut Query<&mut Particle>) {
        let Some(flip) = self.scale.flip_to(pose) else { return };
        // The entities hold the true state. The pool jumps too, so that it is not drawn on the way.
        flip.apply(pool);
        let mut particles = particles.iter_many_mut(&self.particles);
        while let Some(mut particle) = particles.fetch_next() {
            particle.position = flip.point(particle.position);
            particle.velocity = flip.vector(particle.velocity);
        }
    }

    /// Moves the particles to suit a new scale, and returns whether there is one. A structure grows
    /// about its fixed particles, or about its middle if it has none.
    fn follow_growth(
        &mut self,
        pose: &Pose,
        root: Vec3,
        time: f64,
        particles: &mut Query<&mut Particle>,
    ) -> bool {
        let before = *self.scale.pose();
        let moved = pose.translation - before.translation;
        let Some(growth) = self.scale.follow(pose, time) else { return false };
        let all = || self.settings.particles.iter().zip(&self.particles);
        let has_fixed = all().any(|(named, _)| named.mass.is_infinite());
        let center = all().filter(|(named, _)| named.mass.is_infinite() == has_fixed);
        let growth = growth.carried(moved, root, [&before, pose]).about(
            center.filter_map(|(named, &it)| Some((particles.get(it).ok()?.position, named.at))),
        );
        for (named, &entity) in all() {
            if let Ok(mut particle) = particles.get_mut(entity) {
                particle.position = growth.point(particle.position, named.at);
                particle.size = named.size * pose.size_scale();
            }
        }
        true
    }
}
