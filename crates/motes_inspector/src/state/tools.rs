//! What the pointer does in the view.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Move,
    Turn,
    /// On a cloth.
    Paint,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Stroke {
    #[default]
    Pin,
    /// Says how far a character's cloth may go.
    Limit,
    Erase,
}

pub(crate) struct Tools {
    pub tool: Tool,
    /// Ctrl does the opposite.
    pub snaps: bool,
    pub stroke: Stroke,
    /// In points of the screen.
    pub brush_radius: f32,
    /// What [`Stroke::Limit`] paints, as a fraction of the cloth's length.
    pub distance: f32,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::Move,
            snaps: false,
            stroke: Stroke::Pin,
            brush_radius: 24.0,
            distance: 0.1,
        }
    }
}
