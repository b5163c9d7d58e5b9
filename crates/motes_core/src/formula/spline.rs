//! A curve, baked to cubic spans.

use bevy_math::Vec4;

use crate::simd::*;

crate::records! {
    /// A cubic in u, which runs from 0 to 1 between this span's start and its end.
    struct SplineSpan {
        start: f32,
        inverse_width: f32,
        /// Of 1, u, u² and u³.
        coefficients: Vec4,
    }
}

/// A function of one number. It holds its value before its first span and after its last.
#[derive(Debug, Clone, Default)]
pub struct Spline(Vec<SplineSpan>);

impl Spline {
    pub(super) const NONE: &Self = &Self(Vec::new());
    /// A smooth function is halved at most this many times, which leaves kinks this sharp.
    const MAX_DEPTH: u32 = 8;

    /// In order.
    pub fn spans(&self) -> &[SplineSpan] {
        &self.0
    }

    /// Adds spans that follow `value` from one place to another, to within `tolerance`. It is given the
    /// fraction of the way.
    pub(crate) fn add(&mut self, [from, to]: [f32; 2], tolerance: f32, value: &dyn Fn(f32) -> f32) {
        self.fit([from, to], [0.0, 1.0], tolerance, value, 0);
    }

    fn fit(
        &mut self,
        ends @ [from, to]: [f32; 2],
        [low, high]: [f32; 2],
        tolerance: f32,
        value: &dyn Fn(f32) -> f32,
        depth: u32,
    ) {
        let at = |u: f32| f64::from(value(low + (high - low) * u));
        // The cubic through four evenly spaced points.
        let [a, b, c, d] = [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(at);
        let [b, c, d] = [b - a, c - a, d - a];
        let cubic =
            [a, 9.0 * b - 4.5 * c + d, -22.5 * b + 18.0 * c - 4.5 * d, 13.5 * (b - c) + 4.5 * d];
        let is_close = |u: f32| {
            let fitted = cubic.iter().rev().fold(0.0, |sum, factor| sum * f64::from(u) + factor);
            (fitted - at(u)).abs() <= f64::from(tolerance)
        };
        if depth < Self::MAX_DEPTH && !(0..16).all(|nth| is_close((nth as f32 + 0.5) / 16.0)) {
            let middle = low.midpoint(high);
            self.fit(ends, [low, middle], tolerance, value, depth + 1);
            return self.fit(ends, [middle, high], tolerance, value, depth + 1);
        }
        let width = (to - from) * (high - low);
        self.0.push(SplineSpan {
            start: from + (to - from) * low,
            inverse_width: if width > 1e-20 { 1.0 / width } else { 0.0 },
            coefficients: cubic.map(|it| it as f32).into(),
        });
    }

    #[inline(always)]
    pub(super) fn sample_lanes<S: Simd>(&self, at: Floats<S>) -> Floats<S> {
        let simd = at.token();
        let mut own = [splat(simd, 0.0); 6];
        for (nth, span) in self.0.iter().enumerate() {
            let is_reached = at.simd_ge(span.start) | splat(simd, nth as f32).simd_eq(0.0);
            if !is_reached.any_true() {
                break;
            }
            let [a, b, c, d] = span.coefficients.to_array();
            for (own, new) in own.iter_mut().zip([span.start, span.inverse_width, a, b, c, d]) {
                *own = is_reached.select(splat(simd, new), *own);
            }
        }
        let [start, inverse_width, a, b, c, d] = own;
        let u = min(max((at - start) * inverse_width, splat(simd, 0.0)), splat(simd, 1.0));
        ((d * u + c) * u + b) * u + a
    }
}
