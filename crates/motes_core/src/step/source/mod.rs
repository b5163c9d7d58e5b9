//! A running emitter: its valid settings, and the births that they make.

mod edit;
mod plan;

use bevy_math::Vec3;

pub(crate) use self::plan::MAX_PLAYS;
use self::plan::{Play, Site};
pub use self::{
    edit::Edits,
    plan::{Brood, Supply},
};
use super::{
    PlacedForce, Tick,
    birthplace::Birthplace,
    cells::Cell,
    empty,
    surface::Surface,
    timetable::{self, Timetable},
    wander,
};
use crate::{
    ColumnsMut, Particles, Pose, Rgba8,
    effect::{Emitter, Force, Shape, Space, TriangleMesh, Value, force::Wander},
    random::{Channel, Dice, emitter_seed},
};

/// The shape of an emitter that has been given a mesh.
static GIVEN: Shape = Shape::Model(String::new());

/// The running state of one emitter.
#[derive(Debug, Clone, Default)]
pub struct Source {
    settings: Emitter,
    cells: Vec<Cell>,
    surface: Surface,
    /// The mesh that the game has given in place of the shape.
    given: Option<TriangleMesh>,
    /// Counts the changes of `cells` and `surface`.
    shape_revision: u32,
    /// What has been edited since the GPU last asked.
    edits: Edits,
    /// For each force, what keeps its noise from jumping when its tempo is edited.
    phase_offsets: Vec<f64>,
    seed: u32,
    next_key: u32,
    timetable: Timetable,
    plays: Vec<Play>,
    /// The origins of this step's births.
    sites: Vec<Site>,
    /// How many ribbons it has started.
    strands: u32,
    own_strand: u32,
    /// Where it last emitted. If it goes on from elsewhere, it starts a new ribbon.
    last_place: Option<Vec3>,
}

impl Source {
    /// The last valid settings.
    pub fn settings(&self) -> &Emitter {
        &self.settings
    }

    /// Empties the pool and starts again. The caller sets its clock back to 0.
    pub fn restart(&mut self, instance_seed: u64, name: &str, pool: &mut Particles) {
        self.seed = emitter_seed(instance_seed, name);
        self.next_key = 0;
        self.timetable = Timetable::default();
        self.phase_offsets.fill(0.0);
        self.edits = Edits::default();
        (self.plays, self.strands, self.last_place) = (Vec::new(), 0, None);
        empty(pool);
    }

    /// What seeds its particles' random values.
    pub fn seed(&self) -> u32 {
        self.seed
    }

    /// What it emits from.
    pub fn shape(&self) -> &Shape {
        if self.given.is_some() { &GIVEN } else { &self.settings.shape }
    }

    /// The cells of its picture.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Its mesh's triangles, each with the part of the area that is in it and all before it.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        self.surface.triangles()
    }

    /// It changes whenever the cells or the triangles do.
    pub fn shape_revision(&self) -> u32 {
        self.shape_revision
    }

    /// The seconds from the start of a play to its last birth.
    pub fn playing_time(&self) -> f64 {
        timetable::playing_time(&self.settings)
    }

    /// About the most particles that its own timetable keeps alive.
    pub fn most_alive(&self) -> u64 {
        self.settings.most_alive(self.emitting_cells() as f32)
    }

    /// Whether no birth can fall at or after `time`.
    pub fn is_spent(&self, time: f64) -> bool {
        timetable::is_spent(&self.settings, time)
    }

    /// A number from 0 to 1 for the look of the particle with this key.
    pub fn random(&self, key: u32) -> f32 {
        Dice::new(self.seed, key).unit(Channel::Look, 0)
    }

    /// The ribbon that its own births are joining.
    pub fn own_strand(&self) -> u32 {
        self.own_strand
    }

    /// A number for the next burst that a game asks for, to seed its random values.
    pub fn next_burst(&self) -> u32 {
        self.strands
    }

    /// Fills in the newborn among a run of particles, each at the emitter's pose at its own moment.
    pub fn give_birth(&self, columns: &mut ColumnsMut, tick: &Tick) {
        let (settings, elders) = (&self.settings, columns.elders());
        if elders == columns.len() {
            return;
        }
        let (from, to) = (self.birth_pose(&tick.from), self.birth_pose(&tick.to));
        let moving = from != to;
        let inherits = settings.inherit_velocity != 0.0 && settings.space == Space::World;
        let shape = self.shape();
        let needs_shape = *shape != Shape::Point || settings.speed != Value::ZERO;
        let frame = tick.pool_pose();
        let birthplace = Birthplace::new(shape, &self.surface);
        for index in elders..columns.len() {
            let (key, born) = (columns.key[index], columns.newborn[index - elders]);
            let dice = Dice::new(self.seed, born.lineage);
            let (place, heading) = match needs_shape {
                true => birthplace.sample(dice, key, self.cell(key)),
                false => (Vec3::ZERO, Vec3::ZERO),
            };
            let velocity = heading * settings.speed.sample(dice, Channel::Speed)
                + Vec3::new(
                    settings.velocity.x.sample(dice, Channel::VelocityX),
                    settings.velocity.y.sample(dice, Channel::VelocityY),
                    settings.velocity.z.sample(dice, Channel::VelocityZ),
                );
            let site = self.sites.get(born.site as usize);
            let (pose, carried) = match site {
                Some(Site { origin, drift, .. }) => {
                    let translation = origin.pose.translation - drift * born.share;
                    let pose = Pose { translation, ..origin.pose };
                    match settings.space {
                        Space::World => (pose, origin.velocity),
                        Space::Local => (
                            pose.relative_to(&frame),
                            frame.to_local().transform_vector3(origin.velocity),
                        ),
                    }
                }
                None => (
                    if moving { to.lerp(&from, born.share) } else { to },
                    if inherits { tick.velocity_of(place) } else { Vec3::ZERO },
                ),
            };
            let mut velocity = pose.vector(velocity);
            if settings.inherit_velocity != 0.0 {
                velocity += carried * settings.inherit_velocity;
            }
            columns.set_position(index, pose.point(place));
            columns.set_velocity(index, velocity);
            columns.newborn[index - elders].velocity = velocity;
            columns.lifetime[index] = self.lifetime(dice);
            columns.size[index] =
                self.size(dice) * pose.size_scale() * site.map_or(1.0, |site| site.origin.size);
            if let Some(color) = columns.color.get_mut(index) {
                let own = self.color(dice, key);
                *color = site.map_or(own, |site| own.times(site.origin.tint));
            }
            if !columns.rotation.is_empty() {
                (columns.rotation[index], columns.spin[index]) =
                    (self.rotation(dice), self.spin(dice));
            }
        }
        if let Some((wander, offset)) = self.wander(tick) {
            let mut newborn = columns.reborrow();
            newborn.split_off_front(elders);
            for index in 0..newborn.len() {
                newborn.set_home(index, newborn.position_of(index));
            }
            wander::place(&wander, self.seed, offset, &mut newborn, tick);
            for index in 0..newborn.len() {
                newborn.newborn[index].velocity = newborn.velocity_of(index);
            }
        }
    }

    /// The emitter's own forces, but for wandering.
    pub fn forces<'a>(&'a self, tick: &'a Tick) -> impl Iterator<Item = PlacedForce<'a>> + Clone {
        self.settings.forces.iter().zip(&self.phase_offsets).map(|(force, &phase_offset)| {
            PlacedForce {
                force,
                pose: &tick.to,
                time: tick.time,
                phase_offset,
                scale: tick.scale,
                zone: None,
            }
        })
    }

    /// Steers wandering particles. It overrides other forces, so it comes after them.
    pub fn steer(&self, columns: &mut ColumnsMut, tick: &Tick) {
        if let Some((wander, offset)) = self.wander(tick) {
            wander::steer(&wander, self.seed, offset, columns, tick);
        }
    }

    /// Its wandering, in the pool's frame, and what is added to that noise's phase.
    pub fn wander(&self, tick: &Tick) -> Option<(Wander, f64)> {
        self.settings.forces.iter().zip(&self.phase_offsets).find_map(|(force, &offset)| {
            let Force::Wander(wander) = force else { return None };
            Some((Wander { extent: wander.extent * tick.pool_scale(), ..*wander }, offset))
        })
    }

    /// The map from the emitter's frame to the pool's.
    fn birth_pose(&self, emitter: &Pose) -> Pose {
        match self.settings.space {
            Space::World => *emitter,
            Space::Local => Pose::IDENTITY,
        }
    }

    /// How many times over it emits its timetable.
    pub fn emitting_cells(&self) -> u64 {
        match self.settings.shape {
            _ if self.given.is_some() => 1,
            Shape::Picture(_) => self.cells.len() as u64,
            Shape::Model(_) => 0,
            _ => 1,
        }
    }

    /// Births take the cells in turn.
    fn cell(&self, key: u32) -> Option<&Cell> {
        Some(&self.cells[key.checked_rem(self.cells.len() as u32)? as usize])
    }

    fn lifetime(&self, dice: Dice) -> f32 {
        self.settings.lifetime.sample(dice, Channel::Lifetime).max(0.0)
    }

    fn size(&self, dice: Dice) -> f32 {
        self.settings.size.sample(dice, Channel::Size).max(0.0)
    }

    fn rotation(&self, dice: Dice) -> f32 {
        self.settings.rotation.sample(dice, Channel::Rotation).to_radians()
    }

    fn spin(&self, dice: Dice) -> f32 {
        self.settings.spin.sample(dice, Channel::Spin).to_radians()
    }

    fn color(&self, dice: Dice, key: u32) -> Rgba8 {
        let color = self.settings.color.sample(dice, key);
        self.cell(key).map_or(color, |cell| cell.color.times(color))
    }
}
