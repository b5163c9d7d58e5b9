//! Motes' figures as Bevy diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};
use motes_ecs::Meter;

use crate::{MotesSystems, Particles};

/// Adds Motes' figures to Bevy's diagnostics, once a frame. `LogDiagnosticsPlugin` prints them.
#[derive(Debug, Default)]
pub struct MotesDiagnosticsPlugin;

const STAGES: [(MotesSystems, DiagnosticPath); 6] = [
    (MotesSystems::Spawn, DiagnosticPath::const_new("motes/time/spawn")),
    (MotesSystems::Force, DiagnosticPath::const_new("motes/time/force")),
    (MotesSystems::Integrate, DiagnosticPath::const_new("motes/time/integrate")),
    (MotesSystems::Collide, DiagnosticPath::const_new("motes/time/collide")),
    (MotesSystems::Age, DiagnosticPath::const_new("motes/time/age")),
    (MotesSystems::Despawn, DiagnosticPath::const_new("motes/time/despawn")),
];

impl MotesDiagnosticsPlugin {
    /// Live particles, those of cloths included.
    pub const LIVE: DiagnosticPath = DiagnosticPath::const_new("motes/live");
    /// Births in this frame that a full pool or a full budget dropped.
    pub const DROPPED: DiagnosticPath = DiagnosticPath::const_new("motes/dropped");
    /// Draw calls in the last frame that was rendered.
    pub const DRAW_CALLS: DiagnosticPath = DiagnosticPath::const_new("motes/draw_calls");

    /// Milliseconds that a stage took in this frame, over all its steps.
    pub fn time(stage: MotesSystems) -> DiagnosticPath {
        STAGES[stage as usize].1.clone()
    }
}

impl Plugin for MotesDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for path in [Self::LIVE, Self::DROPPED, Self::DRAW_CALLS] {
            app.register_diagnostic(Diagnostic::new(path).with_smoothing_factor(0.0));
        }
        for (_, path) in STAGES {
            app.register_diagnostic(Diagnostic::new(path).with_suffix("ms"));
        }
        app.add_systems(Last, measure.run_if(resource_exists::<Meter>));
    }
}

fn measure(
    pools: Query<&Particles>,
    meter: Res<Meter>,
    #[cfg(feature = "render")] drawing: Res<crate::DrawStats>,
    mut diagnostics: Diagnostics,
) {
    use MotesDiagnosticsPlugin as Paths;
    diagnostics.add_measurement(&Paths::LIVE, || pools.iter().map(|pool| pool.live() as f64).sum());
    diagnostics.add_measurement(&Paths::DROPPED, || meter.dropped as f64);
    #[cfg(feature = "render")]
    diagnostics.add_measurement(&Paths::DRAW_CALLS, || drawing.draw_calls as f64);
    for ((_, path), time) in STAGES.iter().zip(meter.stages) {
        diagnostics.add_measurement(path, || time.as_secs_f64() * 1e3);
    }
}
