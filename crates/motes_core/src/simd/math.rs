//! Elementary functions in each lane. They are polynomials, since a platform's own differ in their last bits.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

use fearless_simd::prelude::*;

use super::lanes::{Floats, Words, max, min, splat};

/// Horner's rule, with the coefficients from the constant up.
#[inline(always)]
pub(crate) fn polynomial<S: Simd, const N: usize>(
    x: Floats<S>,
    coefficients: [f32; N],
) -> Floats<S> {
    let mut sum = splat(x.token(), coefficients[N - 1]);
    for nth in (0..N - 1).rev() {
        sum = sum * x + coefficients[nth];
    }
    sum
}

/// The sine of so many whole turns. It is exact at each quarter.
#[inline(always)]
pub(crate) fn sin_turns<S: Simd>(turns: Floats<S>) -> Floats<S> {
    let quarters = (turns * 4.0 + 0.5).floor();
    let x = (turns - quarters * 0.25) * TAU;
    let sin = x * polynomial::<S, 4>(x * x, [1.0, -0.166_666_55, 8.332_161e-3, -1.951_529_6e-4]);
    let cos =
        polynomial::<S, 5>(x * x, [1.0, -0.5, 4.166_664_6e-2, -1.388_731_6e-3, 2.443_315_7e-5]);
    let quadrant = quarters - (quarters * 0.25).floor() * 4.0;
    let value = (quadrant - 2.0).abs().simd_eq(1.0).select(cos, sin);
    quadrant.simd_ge(2.0).select(-value, value)
}

/// 2 to a power, which is taken to be within ±126.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(power: Floats<S>) -> Floats<S> {
    let simd = power.token();
    let power = min(max(power, splat(simd, -126.0)), splat(simd, 126.0));
    let whole = (power + 0.5).floor();
    let series = [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0];
    let exponent: Words<S> = (whole + 127.0).to_int::<S::i32s>().bitcast();
    polynomial::<S, 8>((power - whole) * LN_2, series) * (exponent << 23).bitcast::<Floats<S>>()
}

/// The logarithm to base 2. That of zero or less is -126.
#[inline(always)]
pub(crate) fn log2<S: Simd>(number: Floats<S>) -> Floats<S> {
    let bits: Words<S> = max(number, splat(number.token(), f32::MIN_POSITIVE)).bitcast();
    let exponent = (bits >> 23).bitcast::<S::i32s>().to_float::<Floats<S>>() - 127.0;
    let mantissa: Floats<S> = ((bits & 0x007f_ffff) | 0x3f80_0000).bitcast();
    let is_high = mantissa.simd_gt(SQRT_2);
    let mantissa = is_high.select(mantissa * 0.5, mantissa);
    // ln m = 2 artanh z
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial::<S, 5>(z * z, [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0]);
    is_high.select(exponent + 1.0, exponent) + z * series * (2.0 * LOG2_E)
}

/// 1 - e⁻ᶻ for z ≥ 0, which stays precise where z is small.
#[inline(always)]
pub(crate) fn decayed<S: Simd>(z: Floats<S>) -> Floats<S> {
    let series = z * polynomial::<S, 5>(z, [1.0, -0.5, 1.0 / 6.0, -1.0 / 24.0, 1.0 / 120.0]);
    z.simd_lt(0.1).select(series, -exp2::<S>(z * -LOG2_E) + 1.0)
}

/// The angle of the point (x, y), from -π to π. That of the origin is 0.
#[inline(always)]
pub(crate) fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    let (across, up) = (x.abs(), y.abs());
    let slope = min(across, up) / max(max(across, up), splat(x.token(), 1e-30));
    let is_steep = slope.simd_gt(SQRT_2 - 1.0);
    let z = is_steep.select((slope - 1.0) / (slope + 1.0), slope);
    let series = [1.0, -0.333_329_5, 0.199_777_11, -0.138_776_85, 8.053_744_5e-2];
    let angle = z * polynomial::<S, 5>(z * z, series);
    let angle = is_steep.select(angle + FRAC_PI_4, angle);
    let angle = up.simd_gt(across).select(-angle + FRAC_PI_2, angle);
    let angle = x.simd_lt(0.0).select(-angle + PI, angle);
    y.simd_lt(0.0).select(-angle, angle)
}
