//! Curves over life.

use bevy::math::FloatExt;
use bevy_motes::vary::{Curve, Ease, Key};

use super::{properties::Properties, value::Value};
use crate::amount::{fit_curve, short};

const MAX_KEYS: usize = 64;

impl Properties<'_> {
    /// A `Curve`, or a texture of one. Of three it takes the first.
    pub fn curve(&self, key: &str) -> Option<Curve> {
        let [first, ..] = self.curves(key)?;
        first
    }

    /// One for each axis.
    pub fn curves(&self, key: &str) -> Option<[Option<Curve>; 3]> {
        let resource = self.resource(key)?;
        resource.ignore(&["width", "texture_mode"]);
        let inner = |key| resource.resource(key).and_then(|it| read(key, &it));
        Some(match resource.class() {
            "CurveXYZTexture" => ["curve_x", "curve_y", "curve_z"].map(inner),
            "CurveTexture" => std::array::repeat(inner("curve")),
            _ => std::array::repeat(read(key, &resource)),
        })
    }
}

/// Each point is five items: its place, its two slopes, and how the editor moves those.
fn read(key: &str, curve: &Properties) -> Option<Curve> {
    if curve.class() != "Curve" {
        curve.drop_whole(key, "which is not a curve");
        return None;
    }
    curve.ignore(&[
        "point_count",
        "_limits",
        "min_value",
        "max_value",
        "min_domain",
        "max_domain",
        "bake_resolution",
    ]);
    let point = |[place, left, right, ..]: &[Value; 5]| {
        let [at, value] = place.array()?;
        Some(Key {
            at: short(at),
            value: short(value),
            ease: Ease::Tangents(short(left.number()?), short(right.number()?)),
        })
    };
    let Some(mut keys) =
        curve.get("_data")?.list().as_chunks().0.iter().map(point).collect::<Option<Vec<_>>>()
    else {
        curve.reading.drop(key, "its points are not numbers");
        return None;
    };
    keys.sort_by(|a, b| a.at.total_cmp(&b.at));
    let exact = Curve { keys, ..Curve::default() };
    let (first, last) = (exact.keys.first()?, exact.keys.last()?);
    if exact.keys.len() > MAX_KEYS || first.at < 0.0 || last.at > 1.0 {
        curve.reading.approximate(key, "it is followed by straight lines");
        return Some(fit_curve(|at| exact.sample(at)));
    }
    let is_straight = |[from, to]: &[Key<f32>; 2]| {
        [0.25, 0.75].into_iter().all(|t| {
            (exact.sample(from.at.lerp(to.at, t)) - from.value.lerp(to.value, t)).abs() < 1e-3
        })
    };
    if exact.keys.array_windows().all(is_straight) {
        return Some(Curve::new(exact.keys.iter().map(|key| (key.at, key.value))));
    }
    // A slope beyond the first key or the last does nothing.
    let (mut curve, last) = (exact.clone(), exact.keys.len() - 1);
    for (nth, key) in curve.keys.iter_mut().enumerate() {
        match &mut key.ease {
            Ease::Tangents(left, right) if nth == 0 => *left = *right,
            Ease::Tangents(left, right) if nth == last => *right = *left,
            _ => {}
        }
    }
    Some(curve)
}
