//! Makes mipmapped images from pictures and from text.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use image::{Rgba, RgbaImage};
use motes_core::picture::Picture;

use super::mipmaps::Sheet;

/// The height of a line of text, in pixels.
const LINE_HEIGHT: f32 = 128.0;

/// How an image is sampled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Filter {
    /// Linearly and with mipmaps, whatever the game's default is.
    Smooth,
    /// With the game's default sampler, and with mipmaps.
    Default,
    /// With the game's default sampler, which takes the nearest texel. Mipmaps would mix its colours.
    PixelArt,
}

pub(super) fn from_picture(picture: &Picture) -> RgbaImage {
    let (width, height) = picture.size();
    let pixels = RgbaImage::from_raw(width, height, picture.rgba().to_vec());
    pixels.filter(|_| width > 0).unwrap_or_else(|| RgbaImage::new(1, 1))
}

/// White letters on a clear ground, one line high.
pub(super) fn from_text(text: &str) -> RgbaImage {
    let Ok(font) = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT) else {
        return RgbaImage::new(1, 1);
    };
    let font = font.as_scaled(LINE_HEIGHT);
    let margin = LINE_HEIGHT / 16.0;
    let (mut pen, mut previous, mut outlines) = (margin, None, Vec::new());
    for letter in text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }) {
        let mut glyph = font.scaled_glyph(letter);
        pen += previous.replace(glyph.id).map_or(0.0, |previous| font.kern(previous, glyph.id));
        glyph.position = point(pen, font.ascent());
        pen += font.h_advance(glyph.id);
        outlines.extend(font.outline_glyph(glyph));
    }

    let clear = Rgba([255, 255, 255, 0]);
    let mut pixels = RgbaImage::from_pixel((pen + margin) as u32, LINE_HEIGHT as u32, clear);
    for outline in outlines {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            let (x, y) = (x as i32 + corner.x as i32, y as i32 + corner.y as i32);
            if let Some(pixel) = pixels.get_pixel_mut_checked(x as u32, y as u32) {
                pixel[3] = pixel[3].max((coverage * 255.0) as u8);
            }
        });
    }
    pixels
}

/// An image of a sheet. One that is larger than `max_side` is scaled down first.
pub(super) fn to_image(mut level: RgbaImage, sheet: Sheet, filter: Filter, max_side: u32) -> Image {
    let size_of = |level: &RgbaImage| UVec2::from(level.dimensions());
    let longest = size_of(&level).max_element();
    if longest > max_side {
        let fit = size_of(&level).as_u64vec2() * u64::from(max_side) / u64::from(longest);
        level = sheet.shrink(&level, fit.as_uvec2().max(UVec2::ONE));
    }
    let size = Extent3d { width: level.width(), height: level.height(), depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    if filter != Filter::PixelArt {
        image.texture_descriptor.mip_level_count = size.max_mips(TextureDimension::D2);
    }
    if filter == Filter::Smooth {
        image.sampler = ImageSampler::linear();
    }

    let mut data = level.to_vec();
    for _ in 1..image.texture_descriptor.mip_level_count {
        level = sheet.shrink(&level, (size_of(&level) / 2).max(UVec2::ONE));
        data.extend_from_slice(&level);
    }
    image.data = Some(data);
    image
}
