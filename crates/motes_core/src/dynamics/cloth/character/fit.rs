//! Fits capsules to a skin.

use std::collections::BTreeMap;

use bevy_math::{Mat3A, Vec3A};

use super::capsule::TaperedCapsule;
use crate::skinning::RiggedMesh;

const MAX_CAPSULES: usize = 32;
/// One that is thinner than this fraction of the thickest, as a finger's is, is left out.
const THINNEST: f32 = 0.1;

/// A point of a surface, and the area that it stands for.
type Sample = (Vec3A, f32);

/// A capsule for each joint that has most of the weight of some of a body, in the rest pose. The thickest comes first.
pub fn fit_body(body: &RiggedMesh) -> Vec<(u16, TaperedCapsule)> {
    let mut by_joint = BTreeMap::<u16, Vec<Sample>>::new();
    for &face in &body.faces {
        let (corners, area) =
            (face.map(|index| &body.vertices[index as usize]), body.area_normal(face).length());
        let center = corners.iter().map(|it| it.position.to_vec3a()).sum::<Vec3A>() / 3.0;
        for corner in corners.into_iter().filter(|_| area > 0.0) {
            let point = center.midpoint(corner.position.into());
            by_joint.entry(corner.influences.joints[0]).or_default().push((point, area));
        }
    }
    let fitted = by_joint.into_iter().filter(|(_, samples)| samples.len() >= 12);
    let mut all: Vec<_> = fitted.map(|(joint, samples)| (joint, fit_capsule(&samples))).collect();
    let radius = |(_, capsule): &(u16, TaperedCapsule)| capsule.radii[0].max(capsule.radii[1]);
    all.sort_by(|a, b| radius(b).total_cmp(&radius(a)));
    let least = THINNEST * all.first().map_or(0.0, radius);
    all.retain(|it| radius(it) > least);
    all.truncate(MAX_CAPSULES);
    all
}

/// Its axis is that along which the surface spreads most. Each end has the median distance from that of its own half,
/// which a buckle or a spike does not move.
fn fit_capsule(samples: &[Sample]) -> TaperedCapsule {
    let total: f32 = samples.iter().map(|it| it.1).sum();
    let center = samples.iter().map(|&(point, area)| point * area).sum::<Vec3A>() / total;
    let axis = principal_axis(samples.iter().map(|&(point, area)| (point - center, area / total)));
    let along = |point: Vec3A| (point - center).dot(axis);
    let [low, middle, high] =
        [0.01, 0.5, 0.99].map(|at| quantile(samples.iter().map(|it| (along(it.0), it.1)), at));
    let radii = [-1.0, 1.0].map(|side: f32| {
        let half = samples.iter().filter(|it| side * (along(it.0) - middle) >= 0.0);
        quantile(
            half.map(|&(point, area)| {
                ((point - center).reject_from_normalized(axis).length(), area)
            }),
            0.5,
        )
    });
    // A limb's parts overlap at the joints, so the round ends reach a little past the surface's.
    let places = [(low + 0.7 * radii[0]).min(middle), (high - 0.7 * radii[1]).max(middle)];
    TaperedCapsule { ends: places.map(|at| center + axis * at), radii }
}

/// The eigenvector of the covariance with the greatest eigenvalue, by squaring that matrix again and again.
fn principal_axis(offsets: impl Iterator<Item = Sample>) -> Vec3A {
    let outer = |(at, weight): Sample| Mat3A::from_cols(at * at.x, at * at.y, at * at.z) * weight;
    let mut power: Mat3A = offsets.map(outer).sum();
    for _ in 0..10 {
        power /= power.x_axis.x + power.y_axis.y + power.z_axis.z;
        power *= power;
    }
    let diagonal = Vec3A::new(power.x_axis.x, power.y_axis.y, power.z_axis.z);
    power.col(diagonal.max_position()).normalize_or(Vec3A::Y)
}

/// The value below which a fraction of the weight lies.
fn quantile(weighted: impl Iterator<Item = (f32, f32)>, fraction: f32) -> f32 {
    let mut sorted: Vec<_> = weighted.collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = fraction * sorted.iter().map(|it| it.1).sum::<f32>();
    let reached = sorted.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    reached.or(sorted.last()).map_or(0.0, |it| it.0)
}
