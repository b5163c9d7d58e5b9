//! The main world's part in drawing, apart from the looks: bounds, lights, cloth surfaces, waiting
//! until an effect can be drawn, and giving Bevy's meshes and images to the simulation.

pub(crate) mod bounds;
pub(crate) mod cloth_surface;
pub(crate) mod facing;
pub(crate) mod field_texture;
pub(crate) mod history;
pub(crate) mod lights;
pub(crate) mod models;
pub(crate) mod ready;
pub(crate) mod viewers;
