//! Named particles joined by springs.

use bevy_color::Color;
use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::Vec3;

use super::{Collision, Force};
use crate::format::{
    EffectError, Form, Node, Problem, Quantity, Reader, Setting, Step, Visitor, reference::Manual,
};

settings! {
    /// Named particles, and springs between them.
    ///
    /// Each becomes a child entity with a `Particle` or a `Spring`. The particles start from the
    /// structure's transform, and then live in the world.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct Structure {
        /// The particles. Changing a name or a start puts them all back.
        particles: Vec<NamedParticle> = Vec::new(),
        /// The springs, in sets that are alike. Changing them mends those that have broken.
        springs: Vec<SpringSet> = Vec::new(),
        /// Forces on these particles alone.
        forces: Vec<Force> = vec![Force::default()],
        /// What they do when they meet a collider, or other particles.
        collision: Collision = Collision::default(),
    }

    fn check_fields(particles, springs) {
        let names = || particles.iter().map(|particle| particle.name.as_str());
        let mut known = std::collections::HashSet::new();
        if let Some(name) = names().find(|name| !known.insert(*name)) {
            return Err(Problem::Repeated(name.to_owned()));
        }
        let pairs = || springs.iter().flat_map(|set| &set.between);
        if let Some((name, _)) = pairs().find(|(a, b)| a == b) {
            return Err(Problem::expected("a spring between two particles", format!("`{name}` at both ends")));
        }
        let ends = pairs().flat_map(|(a, b)| [a, b]);
        match ends.into_iter().find(|end| !known.contains(end.as_str())) {
            Some(end) => Err(Problem::unknown("particle", end, names())),
            None => Ok(()),
        }
    }
}

settings! {
    /// A particle of a structure.
    pub struct NamedParticle {
        /// What springs call it.
        name: String = String::new(),
        /// Where it starts, in the structure's frame.
        at: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// Its velocity at the start.
        velocity: Vec3 = Vec3::ZERO => Quantity::VELOCITY,
        /// Its mass. With `Unlimited`, nothing moves it.
        mass: f32 = 1.0 => Quantity::MASS.or("Unlimited"),
        /// Its diameter.
        size: f32 = 0.1 => Quantity::LENGTH,
        /// Its colour.
        color: Color = Color::WHITE,
    }
}

settings! {
    /// Springs that are alike.
    pub struct SpringSet {
        /// The names of the particles at the ends of each.
        between: Vec<(String, String)> = Vec::new(),
        /// How they are drawn.
        look: SpringLook = SpringLook::default(),
        ..
        /// How they pull.
        spring: SpringSettings,
    }
}

settings! {
    /// How a spring pulls.
    #[derive(Copy)]
    pub struct SpringSettings {
        /// The force for each unit that it is stretched or squeezed. `Unlimited` makes a rod.
        stiffness: f32 = 100.0 => Quantity::STIFFNESS,
        /// The force for each unit a second at which its length changes.
        damping: f32 = 0.0 => Quantity::of("N s/u").at_least(0.0),
        /// Its length at rest.
        rest_length: RestLength = RestLength::AsPlaced => Quantity::LENGTH,
        /// It breaks when stretched or squeezed by this fraction of its length at rest.
        breaking_strain: f32 = f32::INFINITY => Quantity::STRAIN,
    }
}

choice! {
    /// A spring's length at rest. A plain number is short for `Exactly`.
    #[derive(Copy)]
    pub enum RestLength {
        /// The distance between its ends at the start.
        AsPlaced,
        /// This length.
        Exactly(f32) = 1.0,
    } = Self::AsPlaced, or Exactly
}

settings! {
    /// Draws springs as unlit lines: a `Spring`, or those of a `Cloth`.
    #[derive(Copy, Component)]
    #[reflect(Component)]
    pub struct SpringLook {
        /// The width of a line. It is never drawn thinner than a pixel.
        width: f32 = 0.0 => Quantity::LENGTH,
        /// Its colour, which multiplies a cloth's. Alpha is ignored.
        color: Color = Color::WHITE,
        /// The colour that a spring turns toward as it nears breaking.
        strained_color: Color = Color::srgb(1.0, 0.15, 0.1),
    }
}

impl Setting for (String, String) {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        reader.tuple(self, "two names, as in `(\"a\", \"b\")`", node)
    }

    fn visit(&mut self, visitor: &mut Visitor) {
        visitor(Step::Field("a"), None, &mut self.0);
        visitor(Step::Field("b"), None, &mut self.1);
    }

    fn form(&mut self) -> Form<'_> {
        Form::Tuple
    }

    fn describe(_: &mut Manual) -> String {
        "`(\"a\", \"b\")`".into()
    }
}
