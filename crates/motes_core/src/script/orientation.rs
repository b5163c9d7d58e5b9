//! Rotations in a graph. Angles are in degrees about x, then y, then z, and a quaternion is x, y, z and w.

use crate::formula::{Graph, Id};

pub(super) fn from_angles(g: &mut Graph, angles: &[Id]) -> [Id; 4] {
    let zero = g.literal(0.0);
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let half_turns = g.times(angles[axis], 1.0 / 720.0);
        let mut about = [zero, zero, zero, g.cos_turns(half_turns)];
        about[axis] = g.sin_turns(half_turns);
        about
    });
    let first_two = g.compose(&y, &x);
    g.compose(&z, &first_two)
}

pub(super) fn to_angles(g: &mut Graph, quaternion: &[Id]) -> [Id; 3] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|nth| quaternion[nth]);
    // The entries of its matrix that the angles come from, halved.
    let mut sine_and_cosine = |[a, b, c]: [Id; 3]| {
        let (sine, squares) = (g.dot(&[w, b], &[a, c]), g.dot(&[a, y], &[a, y]));
        let negated = g.times(squares, -1.0);
        [sine, g.plus(negated, 0.5)]
    };
    let (about_x, about_z) = (sine_and_cosine([x, y, z]), sine_and_cosine([z, x, y]));
    let (ahead, back) = (g.multiply(w, y), g.multiply(z, x));
    let about_y = [g.subtract(ahead, back), g.length(&about_x)];
    [about_x, about_y, about_z].map(|[sine, cosine]| {
        let radians = g.atan2(sine, cosine);
        g.times(radians, 1.0_f32.to_degrees())
    })
}

/// A quaternion that has turned about its own axes at some degrees a second.
pub(super) fn turned(g: &mut Graph, quaternion: &[Id], rate: &[Id], seconds: Id) -> [Id; 4] {
    let speed = g.length(rate);
    let degrees = g.multiply(speed, seconds);
    let half_turns = g.times(degrees, 1.0 / 720.0);
    let (sine, cosine) = (g.sin_turns(half_turns), g.cos_turns(half_turns));
    let per_rate = g.divide(sine, speed);
    let [x, y, z] = [0, 1, 2].map(|axis| g.multiply(rate[axis], per_rate));
    let product = g.compose(quaternion, &[x, y, z, cosine]);
    let length = g.length(&product);
    product.map(|part| g.divide(part, length))
}
