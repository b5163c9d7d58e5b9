//! Where and when an effect is simulated.

use bevy_ecs::{VariantDefaults, component::Component, reflect::ReflectComponent};

choice! {
    /// Where an effect is simulated. It looks the same either way.
    ///
    /// As a component, on a `ParticleEffect` or on an `Emitter` that stands alone, it replaces the
    /// file's choice. A change restarts the effect.
    #[derive(Copy, Eq, Component, VariantDefaults)]
    #[reflect(Component)]
    pub enum Backend {
        /// On the CPU, where a game's systems can read and change the particles.
        Cpu,
        /// In compute passes, which is right for millions. What cannot run there logs the reason,
        /// and runs on the CPU.
        Gpu,
    } = Self::Cpu
}

choice! {
    /// What an effect does while no camera sees it.
    #[derive(Copy, Eq)]
    pub enum WhenUnseen {
        /// It is simulated all the same.
        Play,
        /// One that never ends is not simulated, and catches up when it is seen. It sends no messages meanwhile.
        Pause,
    } = Self::Play
}
