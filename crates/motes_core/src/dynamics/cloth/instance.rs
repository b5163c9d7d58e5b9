//! A running cloth, and how it follows its settings.

use bevy_math::Vec3;

use super::{
    aerodynamics::Aerodynamics,
    changes::{Changes, copy_settings},
    constraints::{list::constraint_sets, set::ClothConstraintSet},
    initial_overlap::InitialOverlap,
    model::ClothModel,
    particles::ClothParticles,
    rescale::{ScaleTracker, stretch_of},
    subdivision::Subdivision,
    topology::{cache::TopologyCache, geometry::Vertex},
};
use crate::{
    effect::Cloth,
    particles::{Attribute, Particles},
    pose::Pose,
    step::StepContext,
};

/// A cloth that cannot stretch, and suddenly must shrink by more than this fraction, is drawn in with
/// no inertia for some steps. Otherwise the pull would throw it over its pins.
const SUDDEN_SHRINKING: f32 = 0.01;
pub(super) const SETTLING_STEPS: u32 = 8;
const PARTICLES_A_SETTLING_STEP: u32 = 128;

/// The running state of one cloth. Between steps, its particles are in a pool.
#[derive(Debug)]
pub struct ClothInstance {
    pub(super) model: ClothModel,
    pub(super) particles: ClothParticles,
    pub(super) sets: Vec<Box<dyn ClothConstraintSet>>,
    aerodynamics: Aerodynamics,
    pub(super) subdivision: Subdivision,
    pub(super) initial_overlap: InitialOverlap,
    /// How many parts it cuts each of the island's substeps into, in this step.
    pub(super) parts: u32,
    /// For how many more steps it has no inertia.
    pub(super) settling_steps: u32,
    revision: u32,
    edits: u32,
    /// The scale of the whole effect, which multiplies the size of its particles.
    pub(super) effect_scale: f32,
}

impl Default for ClothInstance {
    fn default() -> Self {
        Self {
            model: ClothModel::default(),
            particles: ClothParticles::default(),
            sets: constraint_sets(),
            aerodynamics: Aerodynamics::default(),
            subdivision: Subdivision::default(),
            initial_overlap: InitialOverlap::default(),
            parts: 1,
            settling_steps: 0,
            revision: 0,
            edits: 0,
            effect_scale: 1.0,
        }
    }
}

impl ClothInstance {
    /// The settings that it runs with.
    pub fn settings(&self) -> &Cloth {
        &self.model.settings
    }

    /// Whether the pool holds this cloth's particles, and all of them.
    pub fn fits(&self, pool: &Particles) -> bool {
        !pool.is_empty() && pool.len() == self.model.topology.particle_count()
    }

    /// Takes new settings, which must be valid, and does only the work that their changes call for.
    ///
    /// | Changed | Computed again |
    /// |---|---|
    /// | `air`, `damping`, `forces`, `friction` and the rest | Nothing |
    /// | `mass` | The masses |
    /// | `stretch`, `shear`, `bend` | The compliances, and the topology if one becomes or stops being 0 |
    /// | `rest_length` | The rest lengths |
    /// | `pins` | Which particles are pinned, and the tethers in the next step |
    /// | `shape` | Everything, and the cloth is laid out afresh at `pose` |
    ///
    /// It allocates only for pins, a topology or a layout. A pool that does not [fit](Self::fits) is
    /// laid out afresh too. Otherwise `pose` is not read: [`aim_pins`](Self::aim_pins) follows it.
    pub fn update(
        &mut self,
        settings: &Cloth,
        pool: &mut Particles,
        pose: &Pose,
        cache: &mut TopologyCache,
    ) {
        let mut changes = Changes::between(&self.model.settings, settings);
        changes.topology |= self.model.topology.particle_count() == 0;
        changes.layout |= !self.fits(pool);
        let changes = changes.with_dependents();
        self.model.skin = None;

        let model = &mut self.model;
        let length = if changes.layout { 1.0 } else { model.settings.rest_length };
        if settings.stretch.is_infinite()
            && settings.rest_length < length * (1.0 - SUDDEN_SHRINKING)
        {
            // The pull takes longer to cross a fine cloth.
            let steps = settings.shape.vertex_count() as u32 / PARTICLES_A_SETTLING_STEP;
            self.settling_steps = steps.clamp(SETTLING_STEPS, 4 * SETTLING_STEPS);
        }
        copy_settings(&mut model.settings, settings);
        if changes.topology {
            model.topology = cache.topology(settings);
        }
        if changes.pins {
            model.pins.select(cache.pin_selection(&model.topology, settings), settings.pins.len());
        }
        if changes.layout {
            self.lay_out(pool, pose);
        } else if changes.topology {
            self.transfer_tears();
        }
        self.refresh(pool, changes);
        pool.shared_color = settings.color.into();
    }

    /// Fills the pool with whole cloth, at rest at `pose`.
    pub(super) fn lay_out(&mut self, pool: &mut Particles, pose: &Pose) {
        let topology = &*self.model.topology;
        pool.clear();
        pool.store(Attribute::Previous.into());
        pool.append(topology.particle_count(), 0);
        let mut columns = pool.columns_mut();
        columns.lifetime.fill(f32::INFINITY);
        for (&index, &rest) in topology.pool_indices.iter().zip(&topology.rest_positions) {
            columns.set_position(index as usize, pose.point(rest));
        }
        columns.save_previous();

        self.model.scale = ScaleTracker::new(pose, 0.0);
        self.model.stretch = stretch_of(pose);
        self.model.tears.mend(topology);
        self.model.pins.restart();
        self.particles = ClothParticles::default();
        self.subdivision = Subdivision::default();
        self.initial_overlap = InitialOverlap::default();
        self.revision = self.revision.wrapping_add(1);
    }

    /// Carries the tears over to a topology with other kinds of edges, which can change the faces.
    fn transfer_tears(&mut self) {
        self.model.tears.transfer_to(&self.model.topology);
        if !self.model.tears.is_whole() {
            self.revision = self.revision.wrapping_add(1);
        }
    }

    /// Computes again what is stale, and lets each constraint set do the same.
    pub(super) fn refresh(&mut self, pool: &mut Particles, changes: Changes) {
        self.edits = self.edits.wrapping_add(1);
        if changes.size {
            pool.columns_mut().size.fill(self.model.settings.size * self.effect_scale);
        }
        if changes.masses {
            self.model.update_masses();
        }
        if changes.rest_lengths {
            self.model.update_rest_lengths();
        }
        if changes.pins || changes.tears || changes.layout {
            self.model.tethers.forget();
        }
        for set in &mut self.sets {
            set.update(&self.model, changes);
        }
    }

    /// Tears the stretch edges that the step has left longer than `tear_strain` allows.
    pub(super) fn tear_overstretched(&mut self, pool: &mut Particles) {
        let ClothModel { settings, topology, rest_lengths, tears, .. } = &mut self.model;
        let max_ratio = 1.0 + settings.tear_strain;
        if max_ratio.is_infinite() || settings.shape.is_worn() {
            return;
        }
        let is_overstretched = |edge: usize, [a, b]: [u32; 2]| {
            let length = self.particles.position(a).distance(self.particles.position(b));
            length > max_ratio * rest_lengths[edge]
        };
        if tears.tear_where(topology, is_overstretched) {
            self.revision = self.revision.wrapping_add(1);
            self.refresh(pool, Changes { tears: true, ..Changes::default() });
        }
    }

    /// Says whether it is a part of a 2D game. Then neither gusts nor buckling take it out of its plane.
    pub fn set_2d(&mut self, is_2d: bool) {
        if std::mem::replace(&mut self.model.is_2d, is_2d) != is_2d {
            self.edits = self.edits.wrapping_add(1);
        }
    }

    /// Adds one step of the air's drag and lift to each particle's velocity.
    pub fn apply_aerodynamics(&mut self, pool: &mut Particles, context: &StepContext) {
        self.aerodynamics.apply(&self.model, pool, context);
    }

    /// The vertices of its surface. One that no face uses is `None`.
    pub fn vertices(&self) -> &[Option<Vertex>] {
        &self.model.topology.vertices
    }

    /// The faces that no tear crosses, each as three indices into [`vertices`](Self::vertices).
    pub fn faces(&self) -> &[[u32; 3]] {
        self.model.faces()
    }

    /// A number that changes whenever the vertices or the faces may have changed: on a layout or a
    /// tear. No setting but the shape changes it while the cloth is whole.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// A number that changes whenever its settings, its scale or its tears do.
    pub(crate) fn edits(&self) -> u32 {
        self.edits
    }

    /// The mean distance between neighbours.
    pub(crate) fn spacing(&self) -> f32 {
        self.model.spacing
    }

    /// Where each held particle must be at the end of this step.
    pub(crate) fn pin_targets(&self) -> impl Iterator<Item = Vec3> {
        self.model.pins.targets.iter().map(|target| target.position)
    }

    /// The springs between neighbours that are not torn: the indices of their particles in the
    /// pool, and their length at rest.
    pub fn springs(&self) -> impl Iterator<Item = ([u32; 2], f32)> {
        let ClothModel { topology, rest_lengths, .. } = &self.model;
        self.model.intact_stretch_edges().map(|(index, edge)| {
            (edge.slots.map(|slot| topology.pool_indices[slot as usize]), rest_lengths[index])
        })
    }

    /// Checks that the parts of the cloth agree with each other. It allocates nothing, and takes
    /// time in proportion to the pins, tethers and contacts.
    ///
    /// # Panics
    ///
    /// If an invariant is broken, which is a fault in the solver.
    pub fn validate(&self) {
        self.model.validate();
        self.particles.validate(self.model.topology.particle_count());
        for set in &self.sets {
            set.validate(&self.model);
        }
    }
}
