//! Textures that hold the frames of an animation.

use crate::format::{Problem, Quantity};

const PIXELS: Quantity = Quantity::COUNT.within(0.0, 65_536.0).usually(0.0, 1024.0);

settings! {
    /// Cuts a texture into frames, which run in rows from its top left.
    #[derive(Copy)]
    pub struct Flipbook {
        /// Frames across the texture.
        columns: u32 = 1 => Quantity::COUNT.within(1.0, 256.0).usually(1.0, 16.0),
        /// Frames down the texture.
        rows: u32 = 1 => Quantity::COUNT.within(1.0, 256.0).usually(1.0, 16.0),
        /// The first frame that is played, counted from 0.
        first: u32 = 0 => Quantity::COUNT.within(0.0, 65_535.0).usually(0.0, 64.0),
        /// How many frames are played. 0 is all that follow.
        frames: u32 = 0 => Quantity::COUNT.usually(0.0, 64.0),
        /// How fast it plays.
        play: FrameRate = FrameRate::OverLife => Quantity::RATE.usually(0.0, 60.0),
        /// Whether each particle starts at a frame of its own, and wraps round.
        random_start: bool = false,
        /// Whether each frame fades into the next, which samples the texture twice.
        crossfade: bool = true,
        /// The part of the texture that the columns and rows divide.
        region: PixelRect = PixelRect::default(),
    }

    fn check(&self) {
        let cells = self.columns * self.rows;
        // With no grid, the frames may be those of a game's atlas.
        let end = self.first.saturating_add(self.frames.max(1));
        if cells > 1 && end > cells {
            let expected = format!("no more `frames` than the {cells} of `columns` × `rows`");
            return Err(Problem::expected(expected, end));
        }
        Ok(())
    }
}

settings! {
    /// A part of a texture, in pixels from its top left.
    #[derive(Copy)]
    pub struct PixelRect {
        /// Its left edge.
        x: u32 = 0 => PIXELS,
        /// Its top edge.
        y: u32 = 0 => PIXELS,
        /// Its width. 0 reaches to the right edge.
        width: u32 = 0 => PIXELS,
        /// Its height. 0 reaches to the bottom edge.
        height: u32 = 0 => PIXELS,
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
