//! bevy_enoki's effects, by the laws of its version 0.7.

use bevy::prelude::*;
use bevy_motes::{
    Billboard, BirthColor, Burst, Look, Space, SpriteShape,
    force::{AddedVelocity, Attractor, Drag, Thrust},
    shape::{Circle, Fill, Spread},
    vary::{Curve, Gradient, Key, Varying},
};
use serde::Deserialize;

use crate::{
    amount::{Amount, short, short_vector, vector_formula},
    colors::{brightness_of, dimmed, short_color},
    draft::{EffectDraft, EmitterDraft},
    error::{Cause, Result},
    project::text_of,
    report::Report,
};

/// It emits at most once in a frame.
const FRAME: f32 = 1.0 / 60.0;

// These have the names that a file may write before their brackets.
#[derive(Deserialize)]
struct Particle2dEffect {
    spawn_rate: f32,
    spawn_amount: u32,
    emission_shape: EmissionShape,
    lifetime: Rval<f32>,
    linear_speed: Option<Rval<f32>>,
    linear_acceleration: Option<Rval<f32>>,
    direction: Option<Rval<Vec2>>,
    angular_speed: Option<Rval<f32>>,
    angular_acceleration: Option<Rval<f32>>,
    scale: Option<Rval<f32>>,
    color: Option<LinearRgba>,
    gravity_direction: Option<Rval<Vec2>>,
    gravity_speed: Option<Rval<f32>>,
    linear_damp: Option<Rval<f32>>,
    angular_damp: Option<Rval<f32>>,
    scale_curve: Option<MultiCurve<f32>>,
    color_curve: Option<MultiCurve<LinearRgba>>,
    attractors: Option<Vec<Pull>>,
    relative_positioning: Option<bool>,
}

#[derive(Deserialize)]
enum EmissionShape {
    Point,
    Circle(f32),
}

/// A number and the fraction of it by which it varies to each side, or a direction and the fraction of a turn that it covers.
#[derive(Deserialize, Clone, Copy, Default)]
struct Rval<T>(T, f32);

/// Each point has a value, a place, and the easing by which the curve arrives there.
#[derive(Deserialize)]
struct MultiCurve<T> {
    points: Vec<(T, f32, Option<EaseFunction>)>,
}

#[derive(Deserialize)]
#[serde(rename = "Attractor")]
struct Pull {
    position: Vec2,
    strength: f32,
    min_distance: f32,
}

fn amount(value: Option<Rval<f32>>) -> Amount {
    let Rval(middle, fraction) = value.unwrap_or_default();
    Amount::around(middle, middle * fraction)
}

impl<T: Copy + Default> MultiCurve<T> {
    fn keys<U>(&self, convert: impl Fn(T) -> U) -> Vec<Key<U>> {
        let mut points = self.points.clone();
        points.sort_by(|a, b| a.1.total_cmp(&b.1));
        if points.is_empty() {
            points.push(default());
        }
        let key = |nth: usize| {
            let ease = points.get(nth + 1).and_then(|next| next.2).unwrap_or(EaseFunction::Linear);
            Key { at: short(points[nth].1), value: convert(points[nth].0), ease: ease.into() }
        };
        (0..points.len()).map(key).collect()
    }

    /// Keys that stand outside a life are allowed only where that is said.
    fn over(&self) -> bevy_motes::vary::Over {
        let is_within = self.points.iter().all(|point| (0.0..=1.0).contains(&point.1));
        if is_within { default() } else { bevy_motes::vary::Over::Life }
    }
}

pub(crate) fn convert(name: &str, bytes: &[u8]) -> Result<EffectDraft> {
    let (text, mut report) = (text_of(bytes), Report::default());
    let mut reader = ron::Deserializer::from_str(&text).map_err(Cause::corrupt)?;
    let read =
        serde_ignored::deserialize(&mut reader, |path| report.drop_unknown(&path.to_string()));
    let source: Particle2dEffect = read
        .and_then(|it| reader.end().map(|()| it))
        .map_err(|why| Cause::corrupt(reader.span_error(why)))?;

    let mut draft = EmitterDraft::new(name);
    source.emission(&mut draft, &mut report);
    source.motion(&mut draft);
    source.look(&mut draft);
    Ok(EffectDraft::of_emitter(draft, report))
}

impl Particle2dEffect {
    fn emission(&self, draft: &mut EmitterDraft, report: &mut Report) {
        if self.spawn_rate < FRAME {
            report.approximate(
                "spawn_rate",
                "Enoki emits once in a frame at most, which is taken as 60 times a second",
            );
        }
        let (period, life) = (self.spawn_rate.max(FRAME), amount(Some(self.lifetime)));
        (draft.bursts, draft.looping) = (vec![Burst::from(self.spawn_amount)], true);
        (draft.delay, draft.duration) = (short(period), short(period));
        draft.lifetime = life.value();
        if life.min < 0.0 {
            draft.lifetime = Amount::between(0.0, life.max.max(0.0)).value();
            report.approximate("lifetime", "no life is negative");
        }
        draft.make_room(self.spawn_amount as f32 * (life.max / period + 1.0));
        if self.relative_positioning == Some(true) {
            draft.space = Space::Local;
        }
        if let EmissionShape::Circle(radius) = self.emission_shape {
            draft.shape = Circle { fill: Fill::Surface, ..default() }.into();
            draft.drivers.set("shape.radius", 0.0..short(radius.abs()));
            report.approximate(
                "emission_shape",
                "it is even all round, and Enoki's favours the diagonals",
            );
        }
    }

    fn motion(&self, draft: &mut EmitterDraft) {
        let Rval(direction, turn) = self.direction.unwrap_or_default();
        let speed = amount(self.linear_speed).times(direction.length());
        if !speed.is_zero() {
            draft.speed = speed.value();
            draft.direction = short_vector(direction.extend(0.0));
            draft.spread = Spread { angle: short((180.0 * turn).clamp(0.0, 180.0)), flat: true };
        }
        // Both multiply the velocity, at a rate that grows through life.
        let (damping, gain) = (amount(self.linear_damp), amount(self.linear_acceleration));
        if damping.min >= 0.0 && gain.is_zero() {
            if !damping.is_zero() {
                draft.add_varying_force(
                    Drag::default(),
                    [("rate", formula(format!("life * {}", damping.formula(1))))],
                );
            }
        } else {
            let rate = format!("speed * life * ({} - {})", gain.formula(2), damping.formula(1));
            draft.add_varying_force(Thrust::default(), [("acceleration", formula(rate))]);
        }
        for Pull { position, strength, min_distance } in self.attractors.iter().flatten() {
            let center = short_vector(position.extend(0.0));
            let offset = if center == Vec3::ZERO {
                "position".into()
            } else {
                format!("position - {}", vector_formula(center))
            };
            let law = format!(
                "{} / pow(max(length({offset}), {}), 2)",
                short(*strength),
                short(min_distance.abs())
            );
            draft
                .add_varying_force(Attractor { center, ..default() }, [("strength", formula(law))]);
        }
        self.fall(draft);
        let (spin, gain, damping) = (
            amount(self.angular_speed).times(1f32.to_degrees()),
            amount(self.angular_acceleration),
            amount(self.angular_damp),
        );
        draft.spin = spin.value();
        if !spin.is_zero() && gain != damping {
            let rate = if gain.is_zero() {
                damping.times(-0.5).formula(5)
            } else {
                format!("0.5 * ({} - {})", gain.formula(4), damping.formula(5))
            };
            draft
                .drivers
                .set("spin", formula(format!("{} * exp({rate} * life * age)", spin.formula(3))));
        }
    }

    /// Its gravity is a steady velocity, which nothing damps.
    fn fall(&self, draft: &mut EmitterDraft) {
        let (Rval(down, turn), speed) =
            (self.gravity_direction.unwrap_or_default(), amount(self.gravity_speed));
        if down == Vec2::ZERO || speed.is_zero() {
            return;
        }
        let force = AddedVelocity { space: Space::World, ..default() };
        if turn > 1e-4 {
            let angle = Amount::around(down.to_angle(), std::f32::consts::PI * turn).formula(7);
            let part = |function| {
                formula(format!("{} * {function}({angle})", speed.times(down.length()).formula(6)))
            };
            draft.add_varying_force(force, [("x", part("cos")), ("y", part("sin"))]);
        } else if let Some(speed) = speed.constant() {
            draft.forces.push(
                AddedVelocity { x: short(speed * down.x), y: short(speed * down.y), ..force }
                    .into(),
            );
        } else {
            let part = |share: f32| {
                if down.x == 0.0 || down.y == 0.0 {
                    speed.times(share).varying()
                } else {
                    formula(format!("{} * {}", short(share), speed.formula(6)))
                }
            };
            let parts = [("x", down.x), ("y", down.y)].into_iter().filter(|it| it.1 != 0.0);
            draft.add_varying_force(force, parts.map(|(axis, share)| (axis, part(share))));
        }
    }

    /// A curve takes the place of the size or the colour, and does not multiply it.
    fn look(&self, draft: &mut EmitterDraft) {
        let size = amount(self.scale);
        draft.size = Amount::between(size.min.max(0.0), size.max.max(-size.min)).value();
        if let Some(curve) = &self.scale_curve {
            let peak = short(curve.points.iter().map(|point| point.0.abs()).fold(1e-3, f32::max));
            draft.size = peak.into();
            draft.set_size_over_life(Curve {
                keys: curve.keys(|size| short(size / peak)),
                over: curve.over(),
                ..default()
            });
        }
        let mut sprite = Billboard { shape: SpriteShape::Square, ..default() };
        if let Some(curve) = &self.color_curve {
            draft.drivers.set(
                "color_over_life",
                Gradient { keys: curve.keys(short_color), over: curve.over(), ..default() },
            );
        } else if let Some(color) = self.color {
            sprite.brightness = brightness_of([color]);
            draft.color = BirthColor::Fixed(dimmed(color, sprite.brightness));
        }
        draft.part.look = Look::Billboard(sprite);
    }
}

fn formula(text: String) -> Varying {
    text.as_str().into()
}
