//! Makes mipmapped images from pictures and from text.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
    render::{
        render_resource::{Extent3d, TextureDimension, TextureFormat},
        renderer::RenderDevice,
    },
};
use image::{Rgba, RgbaImage};
use motes_core::picture::Picture;

use super::mipmaps::{Content, Sheet};

/// The height of a line of text, in pixels.
const LINE_HEIGHT: f32 = 128.0;

/// How an image is sampled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Filter {
    /// Linearly and with mipmaps, whatever the game's default is.
    Smooth,
    /// With the game's default sampler, and with mipmaps.
    Default,
    /// By the nearest texel. Mipmaps would mix its colours.
    PixelArt,
}

impl Filter {
    fn sampler(self) -> ImageSampler {
        match self {
            Self::Smooth => ImageSampler::linear(),
            Self::Default => ImageSampler::Default,
            Self::PixelArt => ImageSampler::nearest(),
        }
    }
}

/// Decodes a file with the game's image loaders. A plain one gets mipmaps as a PNG does.
pub(super) fn from_file(
    bytes: &[u8],
    extension: &str,
    (sheet, filter): (Sheet, Filter),
    device: &RenderDevice,
) -> Result<Image> {
    let (kind, formats) =
        (ImageType::Extension(extension), CompressedImageFormats::from_features(device.features()));
    let image = Image::from_buffer(
        bytes,
        kind,
        formats,
        sheet.content != Content::Data,
        filter.sampler(),
        default(),
    )?;
    let (descriptor, max_side) =
        (&image.texture_descriptor, device.limits().max_texture_dimension_2d);
    if descriptor.format.remove_srgb_suffix() == TextureFormat::Rgba8Unorm
        && descriptor.mip_level_count == 1
    {
        let pixels = image
            .data
            .clone()
            .and_then(|data| RgbaImage::from_raw(image.width(), image.height(), data));
        return Ok(to_image(pixels.ok_or("it is cut short")?, sheet, filter, max_side));
    }
    let (width, height) = descriptor.format.block_dimensions();
    if image.size().max_element() > max_side || image.size() % uvec2(width, height) != UVec2::ZERO {
        return Err(format!("this device cannot hold it at its size, {}", image.size()).into());
    }
    Ok(image)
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
    let format = if sheet.content == Content::Data {
        TextureFormat::Rgba8Unorm
    } else {
        TextureFormat::Rgba8UnormSrgb
    };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    if filter != Filter::PixelArt {
        image.texture_descriptor.mip_level_count = size.max_mips(TextureDimension::D2);
    }
    image.sampler = filter.sampler();

    let mut data = level.to_vec();
    for _ in 1..image.texture_descriptor.mip_level_count {
        level = sheet.shrink(&level, (size_of(&level) / 2).max(UVec2::ONE));
        data.extend_from_slice(&level);
    }
    image.data = Some(data);
    image
}
