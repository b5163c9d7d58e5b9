//! A particle's colour: its own, times its ramps, turned in hue, times its material's.

use bevy::prelude::*;
use bevy_motes::{
    BirthColor,
    vary::{ColorMix, Ease, Gradient, Key, Over},
};

use super::{
    ramp::{Interpolation, Ramp},
    source::{Processor, Source},
};
use crate::{
    amount::Amount,
    colors::{brightness_of, dimmed, short_color},
    draft::{Dimensions, EmitterDraft},
};

/// What a material takes a particle's colour to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Srgb,
    Linear,
    /// It does not use it.
    Unused,
}

impl Encoding {
    pub fn decode(self, numbers: Vec4) -> LinearRgba {
        match self {
            Self::Srgb => Srgba::from_vec4(numbers.max(Vec4::ZERO)).into(),
            Self::Linear => LinearRgba::from_vec4(numbers.max(Vec4::ZERO)),
            Self::Unused => LinearRgba::WHITE,
        }
    }
}

/// Returns the brightness that its look must have.
pub(super) fn convert(
    source: &Source,
    encoding: Encoding,
    tint: LinearRgba,
    draft: &mut EmitterDraft,
) -> f32 {
    let process = &source.process;
    let mut own = process.color("color", Vec4::ONE);
    if (source.processor, source.dimensions) == (Processor::Gpu, Dimensions::Three) {
        own = Encoding::Srgb.decode(own).to_vec4();
    }
    let mut at_birth = process.ramp("color_initial_ramp").unwrap_or(Ramp::plain(Vec4::ONE));
    at_birth.keys.iter_mut().for_each(|key| key.1 *= own);
    let (mut over_life, mut hue) = (over_life(source), source.amount("hue_variation"));
    if (source.processor, source.dimensions) == (Processor::Cpu, Dimensions::Two)
        && hue.curve.is_none()
    {
        hue = Amount::default();
    }
    if encoding == Encoding::Unused {
        (at_birth, over_life, hue) = (Ramp::plain(Vec4::ONE), None, Amount::default());
    }
    if !hue.is_zero() {
        if let ([(_, color)], None, None) = (&at_birth.keys[..], &over_life, &hue.curve) {
            at_birth =
                Ramp::fitted(|at| turn_hue(*color, hue.min.lerp(hue.max, at)).max(Vec4::ZERO));
        } else {
            draft.hue = draft.value("hue", &hue.times(360.0));
            source
                .reading
                .approximate("hue_variation", "it keeps brightness, and leaves white as it is");
        }
    }

    if let Some(ramp) = over_life {
        draft.drivers.set("color_over_life", gradient(&ramp, encoding, short_color));
    }
    let tinted = |color: LinearRgba| LinearRgba::from_vec4(color.to_vec4() * tint.to_vec4());
    let brightness =
        brightness_of(at_birth.keys.iter().map(|key| tinted(encoding.decode(key.1)))).min(10_000.0);
    let mut varied = gradient(&at_birth, encoding, |color| dimmed(tinted(color), brightness));
    varied.keys.dedup_by_key(|key| (at_birth.keys.len() <= 2).then_some(key.value).ok_or(key.at));
    match varied.keys[..] {
        [only] => draft.color = BirthColor::Fixed(only.value),
        _ => draft
            .drivers
            .set("color", Gradient { over: Over::Formula("random(9)".into()), ..varied }),
    }
    brightness
}

/// Its ramp, with its curves of alpha and of glow.
fn over_life(source: &Source) -> Option<Ramp> {
    let process = &source.process;
    let (ramp, alpha, glow) =
        (process.ramp("color_ramp"), process.curve("alpha_curve"), process.curve("emission_curve"));
    if alpha.is_none() && glow.is_none() {
        return ramp;
    }
    let ramp = ramp.unwrap_or(Ramp::plain(Vec4::ONE));
    Some(Ramp::fitted(|at| {
        let (alpha, glow) = (
            alpha.as_ref().map_or(1.0, |it| it.sample(at)),
            glow.as_ref().map_or(0.0, |it| it.sample(at)),
        );
        ramp.sample(at) * Vec3::splat(1.0 + glow).extend(alpha)
    }))
}

fn gradient(ramp: &Ramp, encoding: Encoding, finish: impl Fn(LinearRgba) -> Color) -> Gradient {
    let is_exact = ramp.interpolation != Interpolation::Cubic
        && ramp.keys.len() <= 64
        && (encoding == Encoding::Srgb || ramp.mix == ColorMix::Srgb);
    let ramp = if is_exact { ramp.clone() } else { Ramp::fitted(|at| ramp.sample(at)) };
    let ease =
        if ramp.interpolation == Interpolation::Steps { Ease::Step } else { Ease::default() };
    let keys: Vec<_> = ramp
        .keys
        .iter()
        .map(|&(at, color)| Key { at, value: finish(encoding.decode(color)), ease })
        .collect();
    // Where only alpha changes, any space mixes alike.
    let is_one_color = ramp.keys.iter().all(|key| key.1.truncate() == ramp.keys[0].1.truncate());
    let mix = if encoding == Encoding::Srgb && !is_one_color && ease != Ease::Step {
        ramp.mix
    } else {
        ColorMix::Linear
    };
    Gradient { keys, over: Over::Usual, mix }
}

/// Godot multiplies by the transpose of the turn about YIQ's grey, so even white takes a tint.
fn turn_hue(color: Vec4, turns: f32) -> Vec4 {
    let (sin, cos) = (std::f32::consts::TAU * turns).sin_cos();
    let luma = vec3(0.299, 0.587, 0.114);
    let grey = Mat3::from_cols(luma, luma, luma);
    let quarter_turn = Mat3::from_cols(
        vec3(0.168, 0.330, -0.497),
        vec3(-0.328, 0.035, 0.292),
        vec3(1.25, -1.05, -0.203),
    );
    ((grey + (Mat3::IDENTITY - grey) * cos + quarter_turn * sin) * color.truncate()).extend(color.w)
}
