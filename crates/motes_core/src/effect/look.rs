//! How particles are drawn.

use super::{billboard::Billboard, ribbon::Ribbon, solid::Solid};

choice! {
    /// How an emitter's particles are drawn.
    pub enum Look {
        /// As flat sprites.
        Billboard(Billboard),
        /// As lit spheres or meshes.
        Solid(Solid),
        /// As a strip through them.
        Ribbon(Ribbon),
        /// Not at all.
        Hidden,
    } = Self::Billboard(Billboard::default())
}

into_choice!(Look: Billboard, Solid, Ribbon);
