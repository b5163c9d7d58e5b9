//! The images that are made from pictures, from text and from the built-in textures.

use std::sync::Arc;

use bevy::{
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    platform::collections::HashMap,
    prelude::*,
    render::renderer::RenderDevice,
};
use motes_core::{
    effect::{MapSource, SpriteShape, TextureFilter},
    picture::Picture,
};

use super::{
    mipmaps::{Content, Sheet},
    texture::{self, Filter},
};

/// Frames that an unused image is kept, so that an effect which comes and goes finds it ready.
const KEPT_FRAMES: u32 = 3600;
/// The most unused images that are kept. A changing text would otherwise leave one each frame.
const KEPT_IMAGES: usize = 64;

/// What an image is made from.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Source {
    Picture(Picture),
    Text(String),
    BuiltIn(BuiltIn),
}

/// The textures that any effect can name. `scripts/make-art` draws them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BuiltIn {
    Smoke,
    Flame,
    Spark,
    Ring,
    Noise,
}

impl Source {
    pub fn of_shape(shape: &SpriteShape) -> Option<Self> {
        Some(match shape {
            SpriteShape::Texture(picture) => Self::Picture(picture.clone()),
            SpriteShape::Text(text) => Self::Text(text.clone()),
            SpriteShape::Smoke => Self::BuiltIn(BuiltIn::Smoke),
            SpriteShape::Flame => Self::BuiltIn(BuiltIn::Flame),
            SpriteShape::Spark => Self::BuiltIn(BuiltIn::Spark),
            SpriteShape::Ring => Self::BuiltIn(BuiltIn::Ring),
            _ => return None,
        })
    }

    pub fn of_map(map: &MapSource) -> Option<Self> {
        match map {
            MapSource::Texture(picture) => Some(Self::Picture(picture.clone())),
            MapSource::Noise => Some(Self::BuiltIn(BuiltIn::Noise)),
            _ => None,
        }
    }

    fn pixels(&self) -> image::RgbaImage {
        let png: &[u8] = match self {
            Self::Picture(picture) => return texture::from_picture(picture),
            Self::Text(text) => return texture::from_text(text),
            Self::BuiltIn(BuiltIn::Smoke) => include_bytes!("../../textures/smoke.png"),
            Self::BuiltIn(BuiltIn::Flame) => include_bytes!("../../textures/flame.png"),
            Self::BuiltIn(BuiltIn::Spark) => include_bytes!("../../textures/spark.png"),
            Self::BuiltIn(BuiltIn::Ring) => include_bytes!("../../textures/ring.png"),
            Self::BuiltIn(BuiltIn::Noise) => include_bytes!("../../textures/clouds.png"),
        };
        texture::from_picture(&Picture::decode(png).unwrap_or_default())
    }
}

/// A map as an image in sRGB, which repeats and has mipmaps, for a material of Bevy's. `Noise` is grey.
pub fn map_image(map: &MapSource) -> Option<Image> {
    let mut pixels = Source::of_map(map)?.pixels();
    if *map == MapSource::Noise {
        pixels
            .pixels_mut()
            .for_each(|it| it.0 = [190 + it[0] / 4, 190 + it[0] / 4, 190 + it[0] / 4, 255]);
    }
    let mut image = texture::to_image(pixels, Sheet::whole(Content::Color), Filter::Smooth, 2048);
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    Some(image)
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct ImageKey(Source, Sheet, Filter);

impl ImageKey {
    /// `is_pixel_art` says whether the game's default sampler takes the nearest texel.
    pub fn new(source: Source, sheet: Sheet, filter: TextureFilter, is_pixel_art: bool) -> Self {
        let filter = match (filter, &source) {
            (TextureFilter::Nearest, _) => Filter::PixelArt,
            (TextureFilter::Default, Source::Picture(_)) if is_pixel_art => Filter::PixelArt,
            (TextureFilter::Default, Source::Picture(_)) => Filter::Default,
            _ => Filter::Smooth,
        };
        Self(source, sheet, filter)
    }

    /// A file that cannot be decoded is logged, and gives a clear image.
    fn image(&self, device: &RenderDevice) -> Image {
        let &Self(ref source, sheet, filter) = self;
        if let Source::Picture(picture) = source
            && let Some((bytes, path)) = picture.encoded().zip(picture.path())
        {
            let extension = path.rsplit('.').next().unwrap_or_default();
            match texture::from_file(bytes, extension, (sheet, filter), device) {
                Ok(image) => return image,
                Err(why) => error!(
                    "cannot draw the texture \"{path}\": {}",
                    why.to_string().lines().next().unwrap_or_default()
                ),
            }
        }
        texture::to_image(source.pixels(), sheet, filter, device.limits().max_texture_dimension_2d)
    }
}

struct Entry {
    image: Handle<Image>,
    /// For how many frames nothing else has held the image.
    idle_frames: u32,
}

#[derive(Default)]
pub(super) struct Images(HashMap<ImageKey, Entry>);

impl Images {
    pub fn find_or_add(
        &mut self,
        key: ImageKey,
        assets: &mut ResMut<Assets<Image>>,
        device: &RenderDevice,
    ) -> Handle<Image> {
        let add = |key: &ImageKey| Entry { image: assets.add(key.image(device)), idle_frames: 0 };
        self.0.entry(key).or_insert_with_key(add).image.clone()
    }

    pub fn forget_unused(&mut self) {
        let mut idle = 0;
        self.0.retain(|_, entry| {
            let in_use =
                !matches!(&entry.image, Handle::Strong(shared) if Arc::strong_count(shared) == 1);
            entry.idle_frames = if in_use { 0 } else { entry.idle_frames + 1 };
            idle += usize::from(!in_use);
            in_use || (entry.idle_frames < KEPT_FRAMES && idle <= KEPT_IMAGES)
        });
    }
}
