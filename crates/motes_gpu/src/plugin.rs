//! Wiring.

use bevy::{
    prelude::*,
    render::{Render, RenderApp, RenderSystems, view::prepare_windows},
};
use motes_ecs::{FallbackReason, FrameSystems, GpuOffer, MotesFrame, MotesSystems};
use motes_render::resident::ResidentSystems;

use crate::{
    GpuStats, calls, deliver,
    engine::{self, Engine, Gate},
    pack, report, setup, step,
};

/// Simulates the effects that ask for the GPU. In an app with no renderer they run on the CPU.
pub struct GpuPlugin;

impl Plugin for GpuPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<GpuStats>();
    }

    fn finish(&self, app: &mut App) {
        let gate = Gate::default();
        let Some(render) = app.get_sub_app_mut(RenderApp) else {
            app.world_mut().resource_mut::<GpuOffer>().room = Err(FallbackReason::NoRenderer);
            return;
        };
        render
            .insert_resource(gate.clone())
            .init_resource::<calls::Counter>()
            .add_systems(
                ExtractSchedule,
                (pack::pack, engine::submit).chain().after(ResidentSystems::ListBatches),
            )
            .add_systems(
                Render,
                (
                    engine::open_gate.after(prepare_windows).before(RenderSystems::Render),
                    calls::count_instances
                        .after(ResidentSystems::ListCalls)
                        .in_set(RenderSystems::PrepareBindGroups),
                ),
            );

        let running = resource_exists::<Engine>;
        app.insert_resource(gate).add_systems(
            MotesFrame,
            (
                setup::set_up.after(FrameSystems::Instantiate).before(FrameSystems::Choose),
                deliver::deliver.run_if(running).in_set(FrameSystems::Hold),
                report::survey.run_if(running).in_set(FrameSystems::Present),
            ),
        );
        motes_ecs::add_to_step(app, step::step.run_if(running).after(MotesSystems::Despawn));
    }
}
