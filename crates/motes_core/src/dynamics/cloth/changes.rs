//! Works out what a change of settings makes stale, so that nothing else is computed again.

use std::mem::{discriminant, take};

use super::topology::{geometry::EdgeKinds, shared::same_shape};
use crate::effect::Cloth;

/// The parts of a cloth that must be computed again. A setting that is read directly in each step,
/// such as the wind, the damping or the friction, sets none of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Changes {
    /// The cloth needs another topology.
    pub topology: bool,
    /// The particles start again from their rest positions, and tears are mended.
    pub layout: bool,
    pub masses: bool,
    pub rest_lengths: bool,
    pub stiffness: bool,
    /// The pins select other particles.
    pub pins: bool,
    /// More edges have torn.
    pub tears: bool,
    /// The particles are drawn at another size.
    pub size: bool,
}

impl Changes {
    pub fn between(old: &Cloth, new: &Cloth) -> Self {
        let shape = !same_shape(&old.shape, &new.shape);
        let stiffnesses = |cloth: &Cloth| [cloth.stretch, cloth.shear, cloth.bend];
        Self {
            topology: shape || EdgeKinds::of(old) != EdgeKinds::of(new),
            layout: shape,
            masses: old.mass != new.mass,
            rest_lengths: old.rest_length != new.rest_length,
            // The stiffness of a border depends on whether mass is shared by area.
            stiffness: stiffnesses(old) != stiffnesses(new)
                || discriminant(&old.mass) != discriminant(&new.mass),
            pins: !old.pins.iter().map(|pin| &pin.on).eq(new.pins.iter().map(|pin| &pin.on)),
            tears: false,
            size: old.size != new.size,
        }
    }

    /// Adds what is stale because it depends on the topology or the layout.
    pub fn with_dependents(mut self) -> Self {
        if self.topology || self.layout {
            self.masses = true;
            self.rest_lengths = true;
            self.stiffness = true;
        }
        self.pins |= self.topology;
        self.size |= self.layout;
        self
    }
}

/// Makes `settings` equal to `new`. It reuses the lists, so it allocates only if the pins differ or
/// there are more forces. A mesh is shared, not copied.
pub(super) fn copy_settings(settings: &mut Cloth, new: &Cloth) {
    let mut pins = take(&mut settings.pins);
    if pins != new.pins {
        pins.clone_from(&new.pins);
    }
    let mut forces = take(&mut settings.forces);
    forces.clone_from(&new.forces);
    let mut skin = take(&mut settings.skin);
    if skin != new.skin {
        skin.clone_from(&new.skin);
    }
    let shape = if same_shape(&settings.shape, &new.shape) {
        take(&mut settings.shape)
    } else {
        new.shape.clone()
    };
    *settings = Cloth { shape, pins, skin, forces, air: new.air.clone(), ..*new };
}
