//! The ways of drawing particles. Each is a folder with its pipeline key, its instance layout, its
//! shader and the code that reads its settings.

mod billboard;
mod line;
mod mesh;
mod ribbon;
mod sphere;

use crate::appearance::resolve::Registration;

/// Every look. An entity that has the settings of several is drawn with the first.
pub(crate) const ALL: &[Registration] = &[
    Registration::of::<sphere::SphereLook>(),
    Registration::of::<mesh::MeshLook>(),
    Registration::of::<ribbon::RibbonLook>(),
    Registration::of::<billboard::BillboardLook>(),
    Registration::of::<line::LineLook>(),
];
