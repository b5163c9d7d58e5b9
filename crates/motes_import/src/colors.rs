//! Colours as a person would write them.

use bevy::color::{Color, ColorToComponents, ColorToPacked, LinearRgba, Srgba};

use crate::amount::short;

/// The brightest that a gradient's channel can be, in sRGB.
const MAX_CHANNEL: f32 = 20.0;

/// Six hex digits or eight, unless it is brighter than white.
pub(crate) fn short_color(color: impl Into<Srgba>) -> Color {
    let color = color.into();
    let [r, g, b, a] = color.to_f32_array().map(|it| it.clamp(0.0, MAX_CHANNEL));
    if r.max(g).max(b) > 1.002 {
        return Srgba::new(short(r), short(g), short(b), short(a.min(1.0))).into();
    }
    match color.to_u8_array() {
        [255, 255, 255, 255] => Color::WHITE,
        bytes => Srgba::from_u8_array(bytes).into(),
    }
}

/// What some colours must be divided by, in linear light, for none to be brighter than white.
pub(crate) fn brightness_of(colors: impl IntoIterator<Item = LinearRgba>) -> f32 {
    short(colors.into_iter().map(|it| it.to_vec3().max_element()).fold(1.0, f32::max))
}

pub(crate) fn dimmed(color: LinearRgba, brightness: f32) -> Color {
    short_color(LinearRgba::from_vec4(
        (color.to_vec3() / brightness).min(bevy::math::Vec3::ONE).extend(color.alpha),
    ))
}
