//! Lights that follow particles.

use bevy_color::Color;
use bevy_ecs::{component::Component, reflect::ReflectComponent};

use crate::format::Quantity;

choice! {
    /// Whether some of an emitter's particles carry lights.
    pub enum Lights {
        /// None does.
        None,
        /// A few carry point lights.
        Point(ParticleLights),
    } = Self::None, or Point
}

settings! {
    /// Point lights that follow a few of an emitter's particles, in their colour, and dim with
    /// their alpha. A light keeps its particle until that dies, and then takes the youngest.
    ///
    /// As a component, put it beside an `Emitter`.
    #[derive(Copy, Component)]
    #[reflect(Component)]
    pub struct ParticleLights {
        /// The most lights at once. Each costs as much as any of the scene's lights.
        count: u32 = 1 => Quantity::COUNT.within(0.0, 64.0),
        /// The strength of each. Bevy's default light has a million lumens.
        intensity: f32 = 50_000.0 => Quantity::of("lm").at_least(0.0).usually(0.0, 1e6),
        /// The distance at which a light ends.
        range: f32 = 10.0 => Quantity::SPACING.usually(0.0, 50.0),
        /// Multiplies the particle's colour.
        color: Color = Color::WHITE,
        /// How much the strength varies: at 1, from nothing to double.
        flicker: f32 = 0.0 => Quantity::FRACTION,
        /// About how many times a second it does.
        flicker_rate: f32 = 9.0 => Quantity::RATE.usually(0.0, 30.0),
        /// Whether they cast shadows, which draws the scene six times for each.
        shadows: bool = false,
    }
}

impl ParticleLights {
    /// What the flicker multiplies the light of the particle with this key by.
    #[doc(hidden)]
    pub fn flicker_at(&self, time: f64, key: u32) -> f32 {
        let phase = time * f64::from(self.flicker_rate) + 37.7 * f64::from(key);
        1.0 + self.flicker * crate::noise::over_time(phase)
    }
}
