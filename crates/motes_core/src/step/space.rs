//! The frame of a pool.

choice! {
    /// The frame that particles' positions and velocities are kept in. Forces act alike in both.
    #[derive(Copy, Eq)]
    pub enum Space {
        /// The world's: particles stay behind when the emitter moves.
        World,
        /// The emitter's: particles move, turn and scale with it.
        Local,
    } = Self::World
}
