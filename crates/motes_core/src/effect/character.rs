//! Cloth on a character, and chains of its bones.

use bevy_math::Vec3;

use crate::format::{Problem, Quantity};

const LIMIT: Quantity = Quantity::FACTOR.or("Unlimited");

settings! {
    /// A mesh of the scene that a cloth's effect is a child of.
    pub struct CharacterMesh {
        /// The name of its node. It can be skinned, or a rigid child of a bone.
        mesh: String = "Cape".into(),
        /// The name of a coarse mesh that is simulated in its place, and hidden.
        proxy: String = String::new(),
        /// A mesh with more vertices than this is driven by a coarse copy of itself.
        particles: u32 = 1000 => Quantity::COUNT.within(16.0, 65_536.0).usually(50.0, 2000.0),
        /// Whether the red of its vertex colours says how far each vertex may go, from pinned at 0 to the cloth's whole
        /// length at 1. They then do not tint it. If not, that is its distance from the pins along the cloth.
        painted: bool = false,
        /// Places where a brush has said that. Later ones cover earlier ones, and none frees what `pins` hold.
        dabs: Vec<Dab> = Vec::new(),
    }

    fn check(&self) {
        check_name("mesh", &self.mesh)
    }
}

settings! {
    /// One touch of a brush on a character's cloth, in its rest pose.
    pub struct Dab {
        /// Its centre.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How far it reaches.
        radius: f32 = 0.1 => Quantity::LENGTH,
        /// How far the vertices there may go, from pinned at 0 to the cloth's whole length at 1.
        distance: f32 = 0.0 => Quantity::FRACTION,
    }
}

impl CharacterMesh {
    /// The `distance` of the last dab that covers a point.
    pub(crate) fn dabbed(&self, point: Vec3) -> Option<f32> {
        self.dabs
            .iter()
            .rev()
            .find(|dab| dab.center.distance(point) <= dab.radius)
            .map(|dab| dab.distance)
    }
}

settings! {
    /// A bone and all that hang from it.
    pub struct BoneChain {
        /// The name of the first, whose joint stays in its place.
        root: String = "Tail".into(),
        /// How many times a second its end sways about the animated pose. At 0 it hangs like a rope.
        frequency: f32 = 2.0 => Quantity::RATE.within(0.0, 30.0).usually(0.0, 6.0),
        /// At 1 it comes back with no overshoot.
        damping_ratio: f32 = 0.25 => Quantity::FRACTION,
    }

    fn check(&self) {
        check_name("bone", &self.root)
    }
}

fn check_name(kind: &str, name: &str) -> Result<(), Problem> {
    if name.is_empty() {
        Err(Problem::expected(format!("the name of a {kind}"), "none"))
    } else {
        Ok(())
    }
}

settings! {
    /// How a `Character` cloth or a chain of `Bones` keeps to its character. Its length is that from its pins to its
    /// far end, so the same numbers suit a model of any size.
    pub struct Skinning {
        /// Multiplies how far each vertex may go from its skinned place. At 0 it is plainly skinned.
        max_distance: f32 = 1.0 => Quantity::FACTOR.usually(0.0, 2.0),
        /// How much of that distance, or of its gap from the body at rest if that is less, it may go toward the body.
        back_stop: f32 = 0.5 => Quantity::FRACTION,
        /// The most of its character's speed that it feels, in lengths a second. The rest carries it along.
        max_speed: f32 = 5.0 => LIMIT.usually(0.0, 20.0),
        /// Likewise for acceleration, in lengths a second, each second.
        max_acceleration: f32 = 25.0 => LIMIT.usually(0.0, 100.0),
        /// Likewise for turning, in degrees a second.
        max_turn: f32 = 400.0 => LIMIT.usually(0.0, 1440.0),
        /// A move of more lengths than this in one step is a teleport, which it does not feel.
        teleport: f32 = 1.0 => LIMIT.usually(0.0, 10.0),
        /// The capsules that stand for the character's body. `motes fit` writes them.
        body: Vec<BodyCollider> = Vec::new(),
        /// Whether capsules are fitted to the skin, if `body` is empty.
        fit_body: bool = true,
    }

    fn check_fields(body) {
        if body.len() > Skinning::MAX_COLLIDERS {
            return Err(Problem::expected(format!("a `body` of at most {} capsules", Skinning::MAX_COLLIDERS), body.len()));
        }
        Ok(())
    }
}

impl Skinning {
    pub(crate) const MAX_COLLIDERS: usize = 64;
}

settings! {
    /// A capsule that moves with a bone, and whose two ends can differ in size. Its numbers are in the bone's frame.
    pub struct BodyCollider {
        /// The name of the bone.
        bone: String = String::new(),
        /// The centre of one end.
        from: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// That of the other.
        to: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The radius at `from`.
        from_radius: f32 = 0.1 => Quantity::LENGTH,
        /// That at `to`.
        to_radius: f32 = 0.1 => Quantity::LENGTH,
    }
}
