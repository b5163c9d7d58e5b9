//! Textures: files, parts of atlases, gradients, and images within a scene.

use bevy::prelude::*;
use bevy_motes::SpriteShape;
use image::{Rgba, RgbaImage, imageops};

use super::{properties::Properties, value::Value};
use crate::output::{Output, decode_picture, stem_of};

const MAX_GENERATED_SIDE: u32 = 2048;

pub(super) struct Texture {
    pub name: String,
    pub image: RgbaImage,
}

/// What a look shows, and its size in pixels.
pub(super) struct Sprite {
    pub shape: SpriteShape,
    pub size: Vec2,
}

impl Sprite {
    pub const PLAIN: Self = Self { shape: SpriteShape::Square, size: Vec2::ONE };
    /// For a texture that cannot be had.
    pub const STAND_IN: Self = Self { shape: SpriteShape::Glow, size: Vec2::splat(32.0) };

    /// `edit` can change the picture before it is written.
    pub fn of(
        holder: &Properties,
        key: &str,
        output: &mut Output,
        edit: impl FnOnce(RgbaImage) -> RgbaImage,
    ) -> Self {
        let Some(value) = holder.get(key) else { return Self::PLAIN };
        let add = |Texture { name, image }| {
            let size = uvec2(image.width(), image.height()).as_vec2();
            output
                .add_picture(&name, edit(image))
                .map(|picture| Self { shape: SpriteShape::Texture(picture), size })
                .map_err(|why| why.to_string())
        };
        read(holder, value, 0).and_then(add).unwrap_or_else(|why| {
            holder.reading.drop(key, format_args!("a glow stands in for {why}"));
            Self::STAND_IN
        })
    }

    pub fn has_picture(&self) -> bool {
        matches!(self.shape, SpriteShape::Texture(_))
    }
}

/// An error says what it was, and what is wrong.
pub(super) fn read(holder: &Properties, value: &Value, depth: u32) -> Result<Texture, String> {
    let library = holder.reading.library;
    if let Value::External(file) = value
        && file.path.extension().is_none_or(|it| it != "tres")
    {
        let image = library
            .project
            .read(&file.path)
            .and_then(|bytes| decode_picture(&file.written, &bytes));
        return image
            .map(|image| Texture { name: stem_of(&file.written).into(), image })
            .map_err(|why| format!("{}: {why}", file.written));
    }
    let texture = holder.reading.open(library.resource(value)?);
    let inner = |key| {
        read(
            &texture,
            texture
                .get(key)
                .filter(|_| depth < 8)
                .ok_or(format!("an empty {}", texture.class()))?,
            depth + 1,
        )
    };
    match texture.class() {
        "CanvasTexture" => inner("diffuse_texture"),
        "AtlasTexture" => inner("atlas").and_then(|atlas| crop(&texture, atlas)),
        "GradientTexture1D" | "GradientTexture2D" => gradient(&texture),
        "ImageTexture" => {
            let image = Pixels::of(&texture)
                .and_then(|it| it.to_image())
                .ok_or("an image of a format that is not read")?;
            Ok(Texture { name: "image".into(), image })
        }
        class => {
            texture.ignore(&[""]);
            Err(format!("a {class}"))
        }
    }
}

fn crop(texture: &Properties, atlas: Texture) -> Result<Texture, String> {
    texture.ignore(&["filter_clip"]);
    let rectangle = |key| {
        texture
            .numbers(key)
            .and_then(|it| <[f32; 4]>::try_from(it).ok())
            .unwrap_or_default()
            .map(|it| it.clamp(0.0, 8192.0) as u32)
    };
    let ([x, y, width, height], margin) = (rectangle("region"), rectangle("margin"));
    let [width, height] = [(width, atlas.image.width()), (height, atlas.image.height())]
        .map(|(own, whole)| if own == 0 { whole } else { own });
    if width + margin[2] > 8192 || height + margin[3] > 8192 {
        return Err("an atlas's region of over 8,192 pixels".into());
    }
    let mut image = RgbaImage::new(width + margin[2], height + margin[3]);
    imageops::replace(
        &mut image,
        &*imageops::crop_imm(&atlas.image, x, y, width, height),
        margin[0].into(),
        margin[1].into(),
    );
    Ok(Texture { image, ..atlas })
}

fn gradient(texture: &Properties) -> Result<Texture, String> {
    let is_2d = texture.class() == "GradientTexture2D";
    let side = |key, default| texture.count(key, default).clamp(1, MAX_GENERATED_SIDE);
    let size = if is_2d {
        uvec2(side("width", 64), side("height", 64))
    } else {
        uvec2(side("width", 256), 1)
    };
    let (from, to) =
        (texture.vector("fill_from", Vec3::ZERO).xy(), texture.vector("fill_to", Vec3::X).xy());
    let fills: [fn(Vec2, Vec2) -> f32; 3] = [
        |offset, span| offset.dot(span) / span.length_squared(),
        |offset, span| offset.length() / span.length(),
        |offset, span| offset.abs().max_element() / span.abs().max_element(),
    ];
    let repeats: [fn(f32) -> f32; 3] = [
        |at| at.clamp(0.0, 1.0),
        |at| at.rem_euclid(1.0),
        |at| 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
    ];
    let (fill, repeat) = (texture.choice("fill", &fills), texture.choice("repeat", &repeats));
    texture.ignore(&["use_hdr"]);
    let ramp = texture.ramp("gradient").ok_or("a gradient texture with no gradient")?;
    let pixel = |x, y| {
        let offset = uvec2(x, y).as_vec2() / (size - 1).max(UVec2::ONE).as_vec2() - from;
        Rgba(
            Srgba::from_vec4(ramp.sample(if from == to {
                0.0
            } else {
                repeat(fill(offset, to - from))
            }))
            .to_u8_array(),
        )
    };
    Ok(Texture { name: "gradient".into(), image: RgbaImage::from_fn(size.x, size.y, pixel) })
}

/// The data of an `ImageTexture`'s image.
struct Pixels(Value);

impl Pixels {
    fn of(texture: &Properties) -> Option<Self> {
        Some(Self(texture.resource("image")?.get("data")?.clone()))
    }

    fn format_and_bytes(&self) -> Option<(&str, &[u8])> {
        Some((self.0.entry("format")?.text()?, self.0.entry("data")?.bytes()?))
    }

    fn to_image(&self) -> Option<RgbaImage> {
        let [width, height] = ["width", "height"]
            .map(|key| self.0.entry(key).and_then(Value::number).map_or(0, |it| it as u32));
        let (format, bytes) = self.format_and_bytes()?;
        let rgba: Vec<[u8; 4]> = match format {
            "RGBA8" => bytes.as_chunks().0.into(),
            "RGB8" => bytes.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
            "LumAlpha8" => {
                bytes.as_chunks().0.iter().map(|&[grey, a]| [grey, grey, grey, a]).collect()
            }
            "Lum8" => bytes.iter().map(|&grey| [grey, grey, grey, 255]).collect(),
            _ => return None,
        };
        // Its mipmaps follow.
        RgbaImage::from_raw(
            width,
            height,
            rgba.get(..(width as usize).checked_mul(height as usize)?)?.as_flattened().into(),
        )
    }
}

/// The first so many texels of a texture of positions.
pub(super) fn points(holder: &Properties, key: &str, count: u32) -> Vec<Vec3> {
    let Some(texture) = holder.resource(key) else { return Vec::new() };
    let pixels = Pixels::of(&texture);
    let (width, bytes) = match pixels.as_ref().and_then(Pixels::format_and_bytes) {
        Some(("RGFloat", bytes)) => (2, bytes),
        Some(("RGBFloat", bytes)) => (3, bytes),
        Some(("RGBAFloat", bytes)) => (4, bytes),
        _ => {
            texture.drop_whole(key, "which holds no image of floats");
            return Vec::new();
        }
    };
    let point = |texel: &[[u8; 4]]| {
        Vec3::from_array(std::array::from_fn(|axis| {
            texel.get(axis).map_or(0.0, |&it| f32::from_le_bytes(it))
        }))
    };
    bytes
        .as_chunks()
        .0
        .chunks_exact(width)
        .take(count as usize)
        .map(point)
        .filter(|it| it.is_finite())
        .collect()
}
