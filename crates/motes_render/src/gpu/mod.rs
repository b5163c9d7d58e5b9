//! What the renderer and the GPU back end hand each other.

pub(crate) mod lead;
pub mod resident;

use bevy::{
    app::SubApp,
    prelude::*,
    render::{Render, RenderSystems},
};

use crate::frame::{self, draws as queue, geometry as draw}; // TEMPORARY

pub(crate) fn register(render: &mut SubApp) {
    let list_calls = resident::list_calls.in_set(resident::ResidentSystems::ListCalls);
    render
        .init_resource::<resident::Resident>()
        .add_systems(Render, list_calls.in_set(RenderSystems::PrepareBindGroups));
}
