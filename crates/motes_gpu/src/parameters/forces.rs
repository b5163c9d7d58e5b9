//! The forces that differ from place to place.

use bevy::{math::Affine3A, prelude::*};
use motes_core::step::{Law, PlacedForce};
use motes_ecs::remote::Briefing;

use super::writer::ParameterWriter;
use crate::layout::{FieldVolume, Force, ForceKind, Forces, Noise, Swirl, Volume, Wander, Wave};

impl ParameterWriter<'_> {
    pub(super) fn forces(&mut self, briefing: &Briefing) -> Forces {
        let Briefing { source, tick, .. } = *briefing;
        self.forces.clear();
        for force in briefing.forces() {
            if let Some(record) = self.force(&force, briefing) {
                self.forces.push(record);
            }
        }
        let wander = source.wander(tick).map(|(wander, offset)| {
            let phase = (tick.time + tick.dt) * f64::from(wander.change) + offset;
            let (cell, within) = (phase.floor() as i64 as u32, (phase - phase.floor()) as f32);
            Wander { extent: wander.extent, cell, within }
        });
        Forces {
            list: self.pass.list(self.forces.iter().copied()),
            wander: wander.unwrap_or_default(),
            max_speed: source.settings().max_speed * tick.pool_scale().max(1e-12),
        }
    }

    fn force(&mut self, force: &PlacedForce, briefing: &Briefing) -> Option<Force> {
        let Self { pass, tables, .. } = self;
        let mut gain = force.gain(briefing.steady, briefing.tick);
        let (kind, record) = match force.law(briefing.tick)? {
            Law::Attractor(it) => {
                let swirl = Swirl {
                    center: it.center,
                    pull: it.strength,
                    falloff: it.falloff,
                    ..default()
                };
                (ForceKind::Swirl, pass.push(swirl))
            }
            Law::Vortex(it) => {
                let (center, axis, falloff) = (it.center, it.axis, it.falloff);
                (
                    ForceKind::Swirl,
                    pass.push(Swirl {
                        center,
                        axis,
                        strength: it.strength,
                        pull: it.pull,
                        falloff,
                    }),
                )
            }
            Law::Wave(it) => {
                let wave = Wave {
                    center: it.center,
                    crest: it.crest,
                    width: it.width,
                    strength: it.strength,
                };
                (ForceKind::Wave, pass.push(wave))
            }
            Law::Noise(it) => {
                let (table, origins) =
                    (tables.noise(it.pattern), pass.list(it.origins().iter().copied()));
                let noise = Noise {
                    table,
                    origins,
                    frequency: it.frequency,
                    strength: it.axes * it.strength,
                };
                (ForceKind::Noise, pass.push(noise))
            }
            Law::Volume(it) => {
                let volume = Volume {
                    to_cells: it.to_cells.into(),
                    to_world: Affine3A::from_mat3(it.to_world.into()).into(),
                    cells: it.cells.as_vec3(),
                    columns: it.field.columns,
                    tiling: it.field.tiling,
                    table: tables.pixels(&it.field.picture),
                };
                (ForceKind::Volume, pass.push(volume))
            }
            Law::Uniform(acceleration) => (ForceKind::Uniform, pass.push(acceleration)),
            Law::Drag(lost) => {
                gain = lost;
                (ForceKind::Drag, 0)
            }
        };
        let volume = force.zone.map(|it| {
            pass.push(FieldVolume {
                to_local: it.to_local.into(),
                half: it.half,
                radius: it.radius,
                falloff: it.falloff,
            })
        });
        Some(Force { kind, record, volume, gain })
    }
}
