//! Makes mipmapped images from pictures and from text.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use image::{Rgba, RgbaImage, imageops};
use motes_core::picture::Picture;

/// The largest texture that WebGL2 promises.
const MAX_SIDE: u32 = 2048;
/// The height of a line of text, in pixels.
const LINE_HEIGHT: f32 = 128.0;

pub(super) fn from_picture(picture: &Picture) -> Image {
    let (width, height) = picture.size();
    let pixels = RgbaImage::from_raw(width, height, picture.rgba().to_vec());
    with_mipmaps(pixels.filter(|_| width > 0).unwrap_or_else(|| RgbaImage::new(1, 1)))
}

/// White letters on a clear ground, one line high.
pub(super) fn from_text(text: &str) -> Image {
    let Ok(font) = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT) else {
        return with_mipmaps(RgbaImage::new(1, 1));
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
    with_mipmaps(pixels)
}

/// An image with a full chain of mipmaps. One that is too large is scaled down first.
fn with_mipmaps(mut level: RgbaImage) -> Image {
    let longest = level.width().max(level.height());
    if longest > MAX_SIDE {
        let fit =
            |side: u32| (u64::from(side) * u64::from(MAX_SIDE) / u64::from(longest)).max(1) as u32;
        level = imageops::thumbnail(&level, fit(level.width()), fit(level.height()));
    }
    let size = Extent3d { width: level.width(), height: level.height(), depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    image.texture_descriptor.mip_level_count = size.max_mips(TextureDimension::D2);
    image.sampler = ImageSampler::linear();

    let mut data = level.to_vec();
    for _ in 1..image.texture_descriptor.mip_level_count {
        level = halve(&level);
        data.extend_from_slice(&level);
    }
    image.data = Some(data);
    image
}

/// The next mipmap level. Colours are weighted by alpha, so that what is transparent does not
/// darken an edge.
fn halve(level: &RgbaImage) -> RgbaImage {
    let (width, height) = level.dimensions();
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let (mut color, mut weight, mut alpha) = (UVec3::ZERO, 0, 0);
        for (dx, dy) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let pixel = level.get_pixel((2 * x + dx).min(width - 1), (2 * y + dy).min(height - 1));
            let [r, g, b, a] = pixel.0.map(u32::from);
            color += UVec3::new(r, g, b) * (16 * a + 1);
            weight += 16 * a + 1;
            alpha += a;
        }
        Rgba((color / weight).extend((alpha + 2) / 4).to_array().map(|channel| channel as u8))
    })
}
