//! Births and motion.

use bevy::prelude::*;
use bevy_motes::{
    Space,
    force::{Attractor, Gravity, Vortex},
    shape::{Cuboid, Spread},
};

use super::{
    look,
    settings::{Dialect, Settings},
};
use crate::{
    amount::{Amount, short, short_vector},
    draft::{EffectDraft, EmitterDraft},
    error::Result,
    output::Output,
    project::Project,
};

/// What says nothing of how it plays: the author's canvas, and what the blend's factors say again.
const IDLE: [&str; 5] =
    ["sourcePositionx", "sourcePositiony", "configName", "absolutePosition", "blendAdditive"];

pub(crate) fn convert(
    name: &str,
    bytes: &[u8],
    dialect: Dialect,
    project: &Project,
    output: &mut Output,
) -> Result<EffectDraft> {
    let (mut source, mut draft) = (Settings::read(bytes, dialect)?, EmitterDraft::new(name));
    for name in IDLE {
        source.text(name);
    }
    emission(&mut source, &mut draft);
    // Each mode's settings are in every file.
    let (up, angle) = (up(&mut source), source.varied("angle"));
    let (flying, circling) = (GravityMode::read(&mut source), RadiusMode::read(&mut source));
    if source.number("emitterType") == 1.0 {
        circling.apply(&angle.times(up), up, &mut draft);
    } else {
        flying.apply(&angle.times(up), up, &mut draft);
    }
    look::convert(name, &mut source, &mut draft, project, output);
    Ok(EffectDraft::of_emitter(draft, source.finish()))
}

/// 1 if its y is up, and -1 if that is down.
fn up(source: &mut Settings) -> f32 {
    let flipped = source.optional("yCoordFlipped");
    if source.dialect == Dialect::Starling {
        return -1.0;
    }
    if flipped == Some(-1.0) {
        source.report.approximate(
            "yCoordFlipped",
            "engines do not agree on it, and -1 is taken to mean that y is down",
        );
        return -1.0;
    }
    1.0
}

fn emission(source: &mut Settings, draft: &mut EmitterDraft) {
    let (count, life) =
        (source.number("maxParticles").max(0.0).floor(), source.varied("particleLifespan"));
    let (duration, rate) =
        (source.optional("duration").unwrap_or(-1.0), source.optional("emissionRate"));
    if duration >= 0.0 {
        draft.duration = short(duration.max(1.0 / 60.0));
    }
    if source.number("positionType") != 0.0 {
        draft.space = Space::Local;
    }
    // A life of 0 or less is never seen, so those are not born.
    let seen = Amount::between(life.min.max(0.0), life.max.max(0.01));
    draft.lifetime = if life.min == life.max { short(seen.max).into() } else { seen.value() };
    let share = if life.min < 0.0 { (life.max / (life.max - life.min)).max(0.0) } else { 1.0 };
    match rate.filter(|&it| it > 0.0).unwrap_or(count / life.mean()) {
        rate if rate.is_finite() && life.mean() > 0.001 => draft.rate = short(rate * share),
        _ => draft.keep_alive = (count as u32).into(),
    }
    draft.make_room(count);
    if draft.rate * seen.mean().min(draft.duration) > 1.01 * count {
        draft.capacity = count as u32;
    }
}

struct GravityMode {
    speed: Amount,
    half_size: Vec2,
    gravity: Vec2,
    radial: Amount,
    tangential: Amount,
}

impl GravityMode {
    fn read(source: &mut Settings) -> Self {
        Self {
            speed: source.varied("speed"),
            half_size: vec2(
                source.number("sourcePositionVariancex"),
                source.number("sourcePositionVariancey"),
            ),
            gravity: vec2(source.number("gravityx"), source.number("gravityy")),
            radial: source.amount("radialAcceleration", "radialAccelVariance"),
            tangential: source.amount("tangentialAcceleration", "tangentialAccelVariance"),
        }
    }

    fn apply(&self, angle: &Amount, up: f32, draft: &mut EmitterDraft) {
        if self.half_size != Vec2::ZERO {
            draft.shape =
                Cuboid { size: short_vector(2.0 * self.half_size.abs().extend(0.0)), ..default() }
                    .into();
        }
        if !self.speed.is_zero() {
            draft.speed = self.speed.value();
            draft.direction = short_vector(Vec2::from_angle(angle.mean().to_radians()).extend(0.0));
            let spread = angle.max - angle.mean();
            draft.spread = Spread { angle: short(spread.min(180.0)), flat: true };
            // Past half a turn to each side, the ends overlap.
            if spread > 180.0 && (spread / 180.0 - (spread / 180.0).round()).abs() > 0.05 {
                let angle = angle.times(1f32.to_radians()).formula(20);
                draft.at_birth.push(format!(
                    "let angle = {angle}; velocity = speed * vec3(cos(angle), sin(angle), 0)"
                ));
            }
        }
        if self.gravity != Vec2::ZERO {
            draft.forces.push(
                Gravity {
                    acceleration: short_vector(vec3(self.gravity.x, up * self.gravity.y, 0.0)),
                }
                .into(),
            );
        }
        draft.add_force("strength", &self.radial.times(-1.0), |strength| Attractor {
            strength,
            ..default()
        });
        draft.add_force("strength", &self.tangential.times(up), |strength| Vortex {
            strength,
            axis: Vec3::Z,
            ..default()
        });
    }
}

struct RadiusMode {
    radii: [Amount; 2],
    degrees_a_second: Amount,
}

impl RadiusMode {
    fn read(source: &mut Settings) -> Self {
        let (first, mut last) = (source.varied("maxRadius"), source.varied("minRadius"));
        if source.dialect == Dialect::Cocos && last.mean() == -1.0 {
            last = first.clone();
        }
        Self { radii: [first, last], degrees_a_second: source.varied("rotatePerSecond") }
    }

    /// A particle's place is a function of its age. It starts opposite its angle.
    fn apply(&self, angle: &Amount, up: f32, draft: &mut EmitterDraft) {
        let [first, last] = &self.radii;
        let values = [
            ("angle", angle),
            ("turn", &self.degrees_a_second.times(up)),
            ("first_radius", first),
            ("last_radius", last),
        ];
        draft.attributes = values.into_iter().fold(default(), |all, (name, amount)| {
            bevy_motes::vary::CustomAttributes::with(all, name, amount.varying())
        });
        let place = "let a = radians(angle + turn * age); position = -mix(first_radius, last_radius, life) * vec3(cos(a), sin(a), 0)";
        draft.at_birth.push(place.into());
        draft.on_step = place.into();
    }
}
