//! A colour as a particle stores it.

use bevy_color::{Color, ColorToPacked, Srgba};

/// A particle's colour: sRGB and straight alpha, a byte each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Rgba8(pub [u8; 4]);

impl Rgba8 {
    pub(crate) fn times(self, other: Self) -> Self {
        let channel = |i: usize| ((u32::from(self.0[i]) * u32::from(other.0[i]) + 127) / 255) as u8;
        Self(std::array::from_fn(channel))
    }

    /// As the `tint` attribute stores it, where zero is white.
    pub(crate) fn to_tint(self) -> u32 {
        !u32::from_le_bytes(self.0)
    }

    pub(crate) fn from_tint(tint: u32) -> Self {
        Self((!tint).to_le_bytes())
    }
}

crate::word!(Rgba8 as "u32", |it| u32::from_le_bytes(it.0));

impl Default for Rgba8 {
    fn default() -> Self {
        Self([255; 4])
    }
}

impl From<Color> for Rgba8 {
    fn from(color: Color) -> Self {
        Self(color.to_srgba().to_u8_array())
    }
}

impl From<Rgba8> for Color {
    #[inline]
    fn from(color: Rgba8) -> Self {
        Srgba::from_u8_array(color.0).into()
    }
}
