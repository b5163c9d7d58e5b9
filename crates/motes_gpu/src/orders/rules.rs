//! What a pool's particles meet: colliders, each other, and kill zones.

use bevy::prelude::*;
use motes_core::{
    contact::{self, Primitive},
    effect::{self, Collision, Kill, Mass},
    solver::Spread,
};
use motes_ecs::remote::Briefing;

use super::Writer;
use crate::layout::{KillZone, Obstacle, Pose, Response, Rules, SolidKind};

/// The GPU's contacts are not warm-started, and make up for it with finer substeps than the CPU's.
pub(super) fn substeps(rule: &Collision) -> u32 {
    (8 * rule.substeps).min(64)
}

impl Writer<'_> {
    pub(super) fn rules(&mut self, briefing: &Briefing) -> Rules {
        let (settings, dt) = (briefing.source.settings(), briefing.tick.dt as f32);
        let addresses: Vec<u32> =
            briefing.obstacles.iter().filter_map(|&index| self.obstacle(index as usize)).collect();
        let rule = settings.collision;
        let spread =
            rule.mutual.then(|| Spread::new(briefing.steady, dt, dt / self.work.substeps as f32));
        let grows_by = match settings.mass {
            Mass::ByArea(_) => Vec3::Y,
            Mass::ByVolume(_) => Vec3::Z,
            _ => Vec3::X,
        };
        Rules {
            obstacles: self.script.list(addresses),
            kill_zones: self.script.list(settings.kill.iter().filter_map(kill_zone)),
            response: match rule.response {
                effect::Response::Stick => Response::Stick,
                effect::Response::Kill => Response::Kill,
                _ => Response::Bounce,
            },
            restitution: rule.restitution,
            friction: rule.friction,
            radius: briefing.radius,
            reports_hits: rule.report_hits && briefing.is_heard,
            mass: grows_by * settings.mass.of(1.0).min(f32::MAX),
            substep_share: spread.map_or(1.0, |spread| spread.share),
            substep_kept: spread.map_or(1.0, |spread| spread.kept),
            layers: briefing.layers,
        }
    }

    /// The address of an obstacle, which is written once however many pools meet it.
    fn obstacle(&mut self, index: usize) -> Option<u32> {
        let (address, obstacle) =
            self.obstacles.get_mut(index).zip(self.around.obstacles().get(index))?;
        *address = address.or_else(|| Some(self.script.push(solid(obstacle)?)));
        *address
    }
}

fn solid(obstacle: &contact::Obstacle) -> Option<Obstacle> {
    let (kind, half, radius) = match obstacle.shape.primitive(obstacle.to.scale.into())? {
        Primitive::Plane => (SolidKind::Plane, Vec3A::ZERO, 0.0),
        Primitive::Rounded(half, radius) => (SolidKind::Rounded, half, radius),
        Primitive::Container(half) => (SolidKind::Container, half, 0.0),
    };
    let [start, end] =
        [obstacle.from, obstacle.to].map(|pose| Pose { scale: Vec3::ONE, ..pose.into() });
    let (id_low, id_high) = (obstacle.id as u32, (obstacle.id >> 32) as u32);
    let is_still = obstacle.from == obstacle.to;
    Some(Obstacle { kind, half: half.into(), radius, start, end, is_still, id_low, id_high })
}

fn kill_zone(kill: &Kill) -> Option<KillZone> {
    let all = KillZone {
        center: Vec3::ZERO,
        low: Vec3::NEG_INFINITY,
        high: Vec3::INFINITY,
        radius: f32::INFINITY,
        kills_within: matches!(kill, Kill::InsideBox(_) | Kill::InsideSphere(_)),
    };
    Some(match kill {
        Kill::Below(height) => KillZone { low: all.low.with_y(*height), ..all },
        Kill::Above(height) => KillZone { high: all.high.with_y(*height), ..all },
        Kill::InsideBox(it) | Kill::OutsideBox(it) => {
            KillZone { center: it.center, low: -it.size / 2.0, high: it.size / 2.0, ..all }
        }
        Kill::InsideSphere(it) | Kill::OutsideSphere(it) => {
            KillZone { center: it.center, radius: it.radius, ..all }
        }
        _ => return None,
    })
}
