//! How particles are born and behave.

use bevy_color::Color;
use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

use super::{
    BirthColor, Collision, Force, Mass, OverLife, Shape, Value, Value3,
    shape::{Spacing, Spread},
};
use crate::{
    format::{Problem, Quantity},
    formula::Formula,
    step::Space,
    vary::{CustomAttributes, Drivers},
};

settings! {
    /// How particles are born and behave. `rate`, `per_distance`, `bursts` and `keep_alive` add
    /// up, and with none of them nothing is born.
    ///
    /// Spawn it alone for an effect with no file. Changes take effect at the next step; an invalid
    /// change logs an error, and the last valid settings stay.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct Emitter {
        /// Births a second. Fractions carry over.
        rate: f32 = 0.0 => Quantity::RATE.usually(0.0, 1000.0),
        /// Births for each unit that the emitter moves, evenly spaced at any speed.
        per_distance: f32 = 0.0 => Quantity::of("1/u").at_least(0.0).usually(0.0, 200.0),
        /// Groups born at one moment.
        bursts: Vec<Burst> = Vec::new(),
        /// A number of particles to keep alive, by replacing those that die.
        keep_alive: KeepAlive = KeepAlive::default(),
        /// Seconds before the first birth.
        delay: f32 = 0.0 => Quantity::TIME,
        /// Seconds that emission lasts.
        duration: f32 = f32::INFINITY => Quantity::PERIOD.or("Forever"),
        /// Whether emission starts again after its duration, bursts and all.
        looping: bool = false,
        /// Seconds of rest between two loops.
        loop_gap: f32 = 0.0 => Quantity::TIME,
        /// The most particles alive at once. Births beyond it are dropped, and counted. Memory
        /// follows the live count, so a high capacity costs nothing until it is used.
        capacity: u32 = 100_000 => Quantity::COUNT.usually(0.0, 1e6),
        /// Whose particles give way when the game's particle budget is full.
        priority: Priority = Priority::Normal,
        /// Less emission far from the camera.
        thinning: Thinning = Thinning::default(),
        /// Whether particles stay behind when the emitter moves.
        space: Space = Space::World,
        /// Whether particles are also entities.
        storage: Storage = Storage::Pool,
        /// Where particles are born, and the direction that `speed` sends them in.
        shape: Shape = Shape::Point,
        /// How births are spread over the shape.
        spacing: Spacing = Spacing::Random,
        /// The direction that `speed` sends particles in, whatever the shape. Zero leaves it to the shape.
        direction: Vec3 = Vec3::ZERO => Quantity::NUMBER.usually(-1.0, 1.0),
        /// How far particles stray from that direction, or from the shape's.
        spread: Spread = Spread::default(),
        /// Seconds that a particle lives.
        lifetime: Value = Value::Constant(1.0) => Quantity::TIME.or("Forever"),
        /// Speed at birth, in the shape's direction.
        speed: Value = Value::ZERO => Quantity::VELOCITY,
        /// Velocity added at birth, along the emitter's own axes.
        velocity: Value3 = Value3::default() => Quantity::VELOCITY,
        /// The part of the emitter's own velocity that is added at birth, in `World` space. A
        /// sub-emitter takes its parent particle's, mirrored in the surface at a hit.
        inherit_velocity: f32 = 0.0 => Quantity::NUMBER.within(-100.0, 100.0).usually(-1.0, 1.0),
        /// The most speed that a particle has, from its birth or from forces.
        max_speed: f32 = f32::INFINITY => Quantity::VELOCITY.at_least(0.0).or("Unlimited"),
        /// A particle's diameter, or a sprite's height.
        size: Value = Value::Constant(0.1) => Quantity::LENGTH,
        /// Multiplies the size.
        size_over_life: OverLife<f32> = OverLife::default() => Quantity::FACTOR,
        /// Multiplies the size along each of a particle's own axes, where it is drawn.
        scale: Value3 = Value3::from(Vec3::ONE) => Quantity::NUMBER.within(-1e4, 1e4).usually(0.0, 4.0),
        /// Multiplies the size each second. Unlike `size_over_life`, it changes what collides.
        growth: f32 = 1.0 => Quantity::FACTOR.within(1e-6, 1e3).usually(0.1, 4.0),
        /// A particle dies when `growth` has shrunk it below this diameter.
        min_size: f32 = 0.0 => Quantity::LENGTH,
        /// Colour at birth.
        color: BirthColor = BirthColor::default(),
        /// Multiplies the colour. Keys are mixed in linear light, and channels above 1 bloom.
        color_over_life: OverLife<Color> = OverLife::default() => Quantity::LIGHT,
        /// Degrees by which the colour that is drawn is turned round the colour wheel.
        hue: Value = Value::ZERO => Quantity::ANGLE.usually(-180.0, 180.0),
        /// Whether the tint of an instance or of a burst applies. Turn it off for the sparks of an
        /// impact whose dust takes the colour of the wall.
        tinted: bool = true,
        /// Degrees that a particle is turned at birth, anticlockwise.
        rotation: Value = Value::ZERO => Quantity::ANGLE,
        /// Degrees a second that a particle turns. A collider slows that as it slows the particle.
        spin: Value = Value::ZERO => Quantity::TURNING,
        /// How a mesh, or a sprite with `facing: Free`, is turned from its emitter at birth: in degrees
        /// about x, then y, then z.
        orientation: Value3 = Value3::default() => Quantity::ANGLE,
        /// Degrees a second that it turns about each of its own axes.
        angular_velocity: Value3 = Value3::default() => Quantity::TURNING,
        /// Forces on this emitter's particles alone.
        forces: Vec<Force> = Vec::new(),
        /// What particles do when they meet a collider, or each other.
        collision: Collision = Collision::default(),
        /// A particle's mass. Forces ignore it.
        mass: Mass = Mass::default() => Quantity::MASS,
        /// Places where particles die, measured in the emitter's frame.
        kill: Vec<Kill> = Vec::new() => Quantity::POSITION,
        /// Numbers and vectors of your own that each particle keeps.
        attributes: CustomAttributes = CustomAttributes::default(),
        /// Assignments that are made once, when a particle has all its other values.
        on_birth: Formula = Formula::default(),
        /// Assignments that are made at the end of each step.
        on_step: Formula = Formula::default(),
        /// Assignments that are made in each step in which a particle hits a collider.
        on_hit: Formula = Formula::default(),
        ;
        /// Which of these settings are ranges, curves or formulas.
        drivers: Drivers,
    }

    fn check_fields(looping, duration, bursts) {
        if *looping && duration.is_infinite() {
            return Err(Problem::expected("a `duration` to loop over", "`looping` without one"));
        }
        match bursts.iter().find(|burst| burst.time >= *duration) {
            Some(late) => Err(Problem::expected(
                format!("each burst's `time` within the `duration` of {duration} s"),
                late.time,
            )),
            None => Ok(()),
        }
    }
}

settings! {
    /// A group of particles born at one moment.
    pub struct Burst {
        /// How many.
        count: u32 = 10 => Quantity::COUNT,
        /// Seconds after emission starts.
        time: f32 = 0.0 => Quantity::TIME,
        /// How many times it fires.
        times: u32 = 1 => Quantity::COUNT,
        /// Seconds between those times, if there is more than one.
        every: f32 = 1.0 => Quantity::PERIOD,
        /// How likely it is to fire, each time.
        chance: f32 = 1.0 => Quantity::FRACTION,
    }
}

impl From<u32> for Burst {
    fn from(count: u32) -> Self {
        Self { count, ..Self::default() }
    }
}

settings! {
    /// A population that is topped up as particles die.
    pub struct KeepAlive {
        /// How many to keep alive.
        count: u32 = 0 => Quantity::COUNT,
        /// The least time in seconds between two births.
        interval: f32 = 0.0 => Quantity::TIME,
    }
}

impl From<u32> for KeepAlive {
    fn from(count: u32) -> Self {
        Self { count, ..Self::default() }
    }
}

choice! {
    /// An emitter's claim on the particle budget. When that is full, a birth takes the place of the
    /// oldest particles of a lower priority, or is dropped if there are none.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Priority {
        /// Gives way first: weather and ambience.
        Low,
        /// Most effects.
        Normal,
        /// Gives way last: what the player must see.
        High,
    } = Self::Normal
}

settings! {
    /// Less emission with distance from the nearest camera. A burst keeps at least one particle
    /// until nothing is left.
    #[derive(Copy)]
    #[doc(alias = "LOD")]
    pub struct Thinning {
        /// The distance at which only `least` is left.
        far: f32 = f32::INFINITY => Quantity::REACH.usually(0.0, 200.0),
        /// The distance at which emission starts to fall, in a straight line.
        near: f32 = 0.0 => Quantity::LENGTH.usually(0.0, 200.0),
        /// The part of the emission that is left beyond `far`.
        least: f32 = 0.0 => Quantity::FRACTION,
    }

    fn check(&self) {
        if self.near < self.far {
            return Ok(());
        }
        Err(Problem::expected(format!("a `near` below the `far` of {}", self.far), self.near))
    }
}

impl Thinning {
    /// The part of the emission that is left at a place. With no viewer it is all.
    pub(crate) fn at(&self, place: Vec3, viewers: &[Vec3]) -> f32 {
        let distances = viewers.iter().take_while(|_| self.far.is_finite());
        let nearest = distances.map(|viewer| viewer.distance(place)).reduce(f32::min);
        let beyond = (nearest.unwrap_or(0.0) - self.near) / (self.far - self.near);
        1.0 + (self.least - 1.0) * beyond.clamp(0.0, 1.0)
    }
}

choice! {
    /// Where an emitter keeps its particles. They move and look the same either way.
    #[derive(Copy, Eq)]
    pub enum Storage {
        /// In columns only. Right for millions.
        Pool,
        /// Each is also a `Particle` entity, which can carry lights or gameplay components.
        /// Right for thousands.
        Entities,
    } = Self::Pool
}

choice! {
    /// A place where particles die.
    pub enum Kill {
        /// Below this height above the emitter.
        Below(f32),
        /// Above this height above the emitter.
        Above(f32),
        /// Inside a box.
        InsideBox(Region),
        /// Outside a box.
        OutsideBox(Region),
        /// Inside a sphere.
        InsideSphere(KillSphere),
        /// Outside a sphere.
        OutsideSphere(KillSphere),
    } = Self::Below(0.0)
}

impl Kill {
    /// The name of the anchor that it follows, which may be empty.
    pub(crate) fn target(&self) -> &str {
        match self {
            Self::Below(_) | Self::Above(_) => "",
            Self::InsideBox(it) | Self::OutsideBox(it) => &it.target,
            Self::InsideSphere(it) | Self::OutsideSphere(it) => &it.target,
        }
    }
}

impl Emitter {
    /// The name of the anchor that each force follows, then each kill volume, and last the shape. Most
    /// are empty.
    #[doc(hidden)]
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        let line = if let Shape::Line(line) = &self.shape { line.target.as_str() } else { "" };
        self.forces
            .iter()
            .map(Force::target)
            .chain(self.kill.iter().map(Kill::target))
            .chain([line])
    }

    /// Every formula in it.
    pub(crate) fn for_each_formula(&mut self, each: &mut dyn FnMut(&mut Formula)) {
        let initial = self.attributes.0.iter_mut().map(|it| &mut it.initial);
        for varying in self.drivers.fields.values_mut().chain(initial) {
            varying.for_each_formula(each);
        }
        [&mut self.on_birth, &mut self.on_step, &mut self.on_hit].into_iter().for_each(each);
    }
}

settings! {
    /// A box, square to its frame.
    pub struct Region {
        /// Its full width, height and depth.
        size: Vec3 = Vec3::ONE => Quantity::LENGTH,
        /// Its centre.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// For a kill volume, the name of an anchor that `center` is measured from.
        target: String = String::new(),
    }
}

settings! {
    /// A sphere that particles die in, or out of.
    pub struct KillSphere {
        /// Its radius.
        radius: f32 = 1.0 => Quantity::LENGTH,
        /// Its centre.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The name of an anchor that `center` is measured from. No particle is too fast to arrive there.
        target: String = String::new(),
    }
}
