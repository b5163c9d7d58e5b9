//! When a pool's births fall, and where they start from.

use bevy::prelude::*;
use motes_core::{
    effect::{self, Parent},
    step::Brood,
};
use motes_ecs::remote::Briefing;

use super::Writer;
use crate::{
    layout::{Align, Burst, Link, MAX_COUNT, Origin, Rule, Run, Span, Supply, TopUp},
    roster::{Role, Seat},
    seating::Turn,
};

fn count(number: u64) -> u32 {
    number.min(MAX_COUNT.into()) as u32
}

impl Writer<'_> {
    pub(super) fn supply(
        &mut self,
        briefing: &Briefing,
        turn: &Turn,
        broods: &[Brood],
        host: Option<&Seat>,
    ) -> Supply {
        let (source, broods) = (briefing.source, &broods[turn.broods.clone()]);
        let runs =
            Span { start: self.script.reserve::<Run>(broods.len()), count: broods.len() as u32 };
        let mut first = 0;
        for (nth, brood) in broods.iter().enumerate() {
            let origin = source.origin_of(brood).map(|(it, strand)| {
                let (pose, velocity, tint, size) = (it.pose.into(), it.velocity, it.tint, it.size);
                self.script.push(Origin { pose, velocity, tint, size, lineage: it.lineage, strand })
            });
            let (start, spacing) = (brood.run.start as f32, brood.run.spacing as f32);
            let run = Run { first, start, spacing, origin, lineage: brood.lineage.unwrap_or(0) };
            self.script.set(runs.start, nth, &run);
            super::add(&mut first, count(brood.run.count));
        }

        let top_up = turn.top_up;
        Supply {
            listed: turn.listed,
            link: host.and_then(|host| self.link(briefing, host)),
            runs,
            top_up: TopUp {
                population: count(top_up.population),
                opens: top_up.opens as f32,
                closes: top_up.closes as f32,
                spacing: top_up.spacing as f32,
                replaces_dying: top_up.replaces_dying,
            },
            capacity: count(source.settings().capacity.into()),
            first_key: 0,
            strand: source.own_strand(),
        }
    }

    /// Writes how a sub-emitter, or the pool of its plays, emits from a host.
    pub(super) fn link(&mut self, briefing: &Briefing, host: &Seat) -> Option<u32> {
        let (heritage, source) = (briefing.heritage?, briefing.source);
        let (from, settings) = (heritage.rule.inheritance()?, source.settings());
        let bursts = self.script.list(settings.bursts.iter().map(|it| Burst {
            count: it.count as f32,
            time: it.time,
            every: it.every,
            times: it.times as f32,
        }));
        let thinning = settings.thinning;
        let viewers =
            self.around.viewers().iter().copied().take_while(|_| thinning.far.is_finite());
        let viewers = self.script.list::<Vec3>(viewers);
        Some(self.script.push(Link {
            parent: host.ticket.slot,
            rule: match heritage.rule {
                _ if host.role == Role::Plays => Rule::Plays,
                Parent::OnBirth(_) => Rule::OnBirth,
                Parent::OnDeath(_) => Rule::OnDeath,
                Parent::OnHit(_) => Rule::OnHit,
                _ => Rule::Along,
            },
            align: match from.align {
                effect::Align::Hit => Align::Hit,
                effect::Align::Velocity => Align::Velocity,
                _ => Align::Effect,
            },
            effect: heritage.effect.into(),
            place: heritage.place.into(),
            takes_color: from.color,
            takes_size: from.size,
            chance: from.chance,
            seed: source.seed(),
            delay: settings.delay,
            duration: settings.duration,
            rate: settings.rate,
            per_distance: settings.per_distance,
            cells: source.emitting_cells() as f32,
            bursts,
            viewers,
            least: thinning.least,
            near: thinning.near,
            far: thinning.far,
            // A play must outlive its last shot, however its age is rounded.
            playing_time: (source.playing_time() * 1.001 + briefing.tick.dt * 0.01) as f32,
        }))
    }
}
