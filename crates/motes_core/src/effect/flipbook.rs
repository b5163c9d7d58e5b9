//! Textures that hold the frames of an animation.

use crate::format::{Problem, Quantity};

settings! {
    /// Cuts a texture into frames, which run in rows from its top left.
    #[derive(Copy)]
    pub struct Flipbook {
        /// Frames across the texture.
        columns: u32 = 1 => Quantity::COUNT.within(1.0, 256.0).usually(1.0, 16.0),
        /// Frames down the texture.
        rows: u32 = 1 => Quantity::COUNT.within(1.0, 256.0).usually(1.0, 16.0),
        /// How many frames there are, if the last row is not full. 0 is all.
        frames: u32 = 0 => Quantity::COUNT.usually(0.0, 64.0),
        /// How fast it plays.
        play: FrameRate = FrameRate::OverLife => Quantity::RATE.usually(0.0, 60.0),
        /// Whether each particle starts at a frame of its own, and wraps round.
        random_start: bool = false,
        /// Whether each frame fades into the next, which samples the texture twice.
        crossfade: bool = true,
    }

    fn check(&self) {
        let cells = self.columns * self.rows;
        if self.frames > cells {
            let expected = format!("no more `frames` than the {cells} of `columns` × `rows`");
            return Err(Problem::expected(expected, self.frames));
        }
        Ok(())
    }
}

choice! {
    /// How fast a flipbook plays. A plain number is short for `PerSecond`.
    #[derive(Copy)]
    pub enum FrameRate {
        /// Once through in a particle's life.
        OverLife,
        /// So many frames a second, in a loop. At 0 a particle keeps its first frame.
        PerSecond(f32) = 30.0,
    } = Self::OverLife, or PerSecond
}
