//! Compares the pools of two effects, particle by particle.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy_motes::{Particles, Tally};

/// How closely two pools must match.
#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    /// The same keys in the same order, and each particle like the one with its key.
    Exact,
    /// 99 in 100 are like the one with their key. Rounding can move a hit to the next step.
    Most,
    /// 99 in 100 are like a particle of their own, under any key. The back ends number the births of
    /// one step in different orders in a sub-emitter.
    Renumbered,
    /// Each has the velocity of the one with its key. The back ends solve `mutual` contacts by
    /// different methods, so a ball ends at another place.
    Velocity,
}

/// One particle of a pool.
#[derive(Debug)]
struct State {
    key: u32,
    position: Vec3,
    velocity: Vec3,
    age: f32,
    lifetime: f32,
    size: f32,
    rotation: f32,
    color: [u8; 4],
    scale: Vec3,
    orientation: Quat,
    attributes: [f32; 8],
}

impl State {
    fn all(pool: &Particles) -> Vec<Self> {
        let columns = pool.columns();
        let state = |index| Self {
            key: columns.key[index],
            position: columns.position_of(index),
            velocity: columns.velocity_of(index),
            age: columns.age[index],
            lifetime: columns.lifetime[index],
            size: columns.size[index],
            rotation: columns.rotation.get(index).copied().unwrap_or(0.0),
            color: columns.shaded_color_of(index).0,
            scale: columns.scale_of(index),
            orientation: columns.orientation_of(index),
            attributes: columns.custom_of(index),
        };
        (0..pool.len()).map(state).collect()
    }

    /// Whether the two agree to 1e-3, their velocities and angles to 1e-2, and their colours to a
    /// step of rounding.
    fn is_like(&self, other: &Self, rule: Match) -> bool {
        let is_near = |a: f32, b: f32| a == b || (a - b).abs() <= 1e-3;
        (rule == Match::Velocity || self.position.distance(other.position) <= 1e-3)
            && self.velocity.distance(other.velocity) <= 1e-2
            && is_near(self.age, other.age)
            && is_near(self.lifetime, other.lifetime)
            && is_near(self.size, other.size)
            && self.scale.distance(other.scale) <= 1e-3
            && self.orientation.abs_diff_eq(other.orientation, 1e-3)
            && self.attributes.into_iter().zip(other.attributes).all(|(a, b)| is_near(a, b))
            && Vec2::from_angle(self.rotation).distance(Vec2::from_angle(other.rotation)) <= 1e-2
            && self.color.iter().zip(other.color).all(|(a, b)| a.abs_diff(b) <= 2)
    }
}

/// Compares each pool of one effect with that of another. The error describes the first difference.
pub fn compare(ours: &[Particles], theirs: &[Particles], rule: Match) -> Result<(), String> {
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).try_for_each(|(ours, theirs)| compare_pools(ours, theirs, rule))
}

/// Like [`compare`], and fails if a pool has had no births, since such a match shows nothing.
pub fn compare_active(cpu: &[Particles], gpu: &[Particles], rule: Match) -> Result<(), String> {
    if cpu.iter().any(|pool| pool.tally() == Tally::default()) {
        return Err("an emitter has had no births".into());
    }
    compare(cpu, gpu, rule)
}

fn compare_pools(ours: &Particles, theirs: &Particles, rule: Match) -> Result<(), String> {
    let is_exact = matches!(rule, Match::Exact | Match::Velocity);
    let allowed = if is_exact { 0 } else { ours.len() / 100 };
    let counts = [ours, theirs].map(|pool| (pool.len(), pool.tally()));
    if ours.len().abs_diff(theirs.len()) > allowed || (is_exact && counts[0] != counts[1]) {
        return Err(format!("the counts are {counts:?}"));
    }
    if is_exact && ours.columns().key != theirs.columns().key {
        return Err("the keys differ, or are in another order".into());
    }

    let mut unmatched: HashMap<u32, State> =
        State::all(theirs).into_iter().map(|state| (state.key, state)).collect();
    let mut odd = Vec::new();
    for own in State::all(ours) {
        let is_twin = |other: &&State| own.is_like(other, rule);
        let mut twin = unmatched.get(&own.key).filter(is_twin);
        if twin.is_none() && rule == Match::Renumbered {
            twin = unmatched.values().filter(is_twin).min_by_key(|other| other.key);
        }
        match twin.map(|twin| twin.key) {
            Some(key) => _ = unmatched.remove(&key),
            None => odd.push(own),
        }
    }
    if odd.len() <= allowed {
        return Ok(());
    }
    let (own, other) = (&odd[0], unmatched.get(&odd[0].key));
    Err(format!("{} of {} differ, such as\n  {own:?}\n  {other:?}", odd.len(), ours.len()))
}
