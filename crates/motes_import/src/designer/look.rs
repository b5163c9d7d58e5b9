//! Size, rotation, colour, blend and texture.

use std::io::Read;

use base64::{
    Engine,
    alphabet::STANDARD,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use bevy::prelude::*;
use bevy_motes::{
    Billboard, BirthColor, Blend, Facing, Look, OverLife, SpriteShape,
    vary::{ColorMix, Gradient},
};
use flate2::read::{GzDecoder, ZlibDecoder};
use image::RgbaImage;

use super::settings::{Dialect, Settings};
use crate::{
    amount::{Amount, short},
    colors::short_color,
    draft::EmitterDraft,
    error::{Cause, Result},
    output::{Output, decode_picture, stem_of},
    project::Project,
};

const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// OpenGL's blend factors.
mod factor {
    pub const ZERO: u32 = 0;
    pub const ONE: u32 = 1;
    pub const SOURCE_COLOR: u32 = 768;
    pub const SOURCE_ALPHA: u32 = 770;
    pub const ONE_MINUS_SOURCE_ALPHA: u32 = 771;
    pub const DESTINATION_COLOR: u32 = 774;
}

pub(super) fn convert(
    name: &str,
    source: &mut Settings,
    draft: &mut EmitterDraft,
    project: &Project,
    output: &mut Output,
) {
    let mut sprite = Billboard::default();
    // cocos2d draws a square of the size. In Starling that is the width, and the texture keeps its proportions.
    let mut height = 1.0;
    let (file, data) = (source.text("textureFileName"), source.text("textureImageData"));
    let named = file.as_deref().map_or(name, stem_of);
    match texture(file.as_deref(), data, project).and_then(|image| output.add_picture(named, image))
    {
        Ok(picture) => {
            let tallness = picture.size().1 as f32 / picture.size().0 as f32;
            match source.dialect {
                Dialect::Cocos => sprite.aspect = short(tallness),
                Dialect::Starling => height = tallness,
            }
            sprite.shape = SpriteShape::Texture(picture);
        }
        Err(why) => source.report.drop(
            "texture",
            format_args!("a glow stands in for {}: {why}", file.as_deref().unwrap_or("it")),
        ),
    }
    size(source, height, draft);
    rotation(source, draft);
    if source.number("rotationIsDir") != 0.0 {
        sprite.facing = Facing::Velocity(0.0);
        source.report.approximate("rotationIsDir", "a sprite's top keeps to its velocity");
    }
    let fades = blend(source, &mut sprite);
    color(source, fades, draft);
    draft.part.look = Look::Billboard(sprite);
}

/// The file that it names comes before the one that it holds.
fn texture(file: Option<&str>, data: Option<String>, project: &Project) -> Result<RgbaImage> {
    let read = |name: &str| {
        decode_picture(name, &project.read(&project.root.join(name.replace('\\', "/")))?)
    };
    let named = file.map_or(Err(Cause::Missing), read);
    let Some(mut data) = data.filter(|_| named.is_err()) else { return named };
    data.retain(|letter| !letter.is_whitespace());
    let lenient = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let packed = GeneralPurpose::new(&STANDARD, lenient).decode(data).map_err(Cause::corrupt)?;
    let reader: Box<dyn Read> = match packed[..] {
        [0x1f, 0x8b, ..] => Box::new(GzDecoder::new(&packed[..])),
        [0x78, ..] => Box::new(ZlibDecoder::new(&packed[..])),
        _ => Box::new(&packed[..]),
    };
    let mut bytes = Vec::new();
    if reader.take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes).map_err(Cause::corrupt)? as u64
        == MAX_UNPACKED_BYTES
    {
        return Err(Cause::TooLarge("64 MiB, unpacked"));
    }
    decode_picture("", &bytes)
}

/// A straight line over life, between two values that are drawn separately.
fn line_between(first: &str, last: &str) -> String {
    if first == last { first.into() } else { format!("mix({first}, {last}, life)") }
}

fn size(source: &mut Settings, factor: f32, draft: &mut EmitterDraft) {
    let (first, last) =
        (source.varied("startParticleSize").times(factor), source.varied("finishParticleSize"));
    let stays = source.dialect == Dialect::Cocos && last.mean() == -1.0;
    let last = last.times(factor);
    draft.size = Amount::between(first.min.max(0.0), first.max.max(0.0)).value();
    match (first.constant(), last.constant()) {
        _ if stays && first.min >= 0.0 => {}
        (Some(first), Some(last)) if first == last => {}
        (_, Some(last)) if !stays && last <= 0.0 && first.min >= 0.0 => {
            draft.size_over_life = OverLife::linear(1.0, 0.0)
        }
        (Some(first), Some(last)) if !stays && first.max(last) > 0.0 => {
            let peak = first.max(last);
            (draft.size, draft.size_over_life) = (
                peak.into(),
                OverLife::linear(short(first.max(0.0) / peak), short(last.max(0.0) / peak)),
            );
        }
        _ => {
            let first = first.formula_within(1, 0.0, f32::INFINITY);
            let last =
                if stays { first.clone() } else { last.formula_within(2, 0.0, f32::INFINITY) };
            draft.drivers.set("size", line_between(&first, &last).as_str());
        }
    }
}

/// Both engines turn a sprite clockwise.
fn rotation(source: &mut Settings, draft: &mut EmitterDraft) {
    let [first, last] =
        ["rotationStart", "rotationEnd"].map(|name| source.varied(name).times(-1.0));
    draft.rotation = first.value();
    if first.constant().is_none() || first != last {
        draft.drivers.set("rotation", line_between(&first.formula(3), &last.formula(4)).as_str());
    }
}

/// Returns whether a particle's alpha counts.
fn blend(source: &mut Settings, sprite: &mut Billboard) -> bool {
    use factor::*;
    let own = source.optional("blendFuncSource").map_or(SOURCE_ALPHA, |it| it as u32);
    let behind =
        source.optional("blendFuncDestination").map_or(ONE_MINUS_SOURCE_ALPHA, |it| it as u32);
    sprite.blend = match (own, behind) {
        (ONE | SOURCE_ALPHA, ONE) => Blend::Add,
        (ONE | SOURCE_ALPHA, ONE_MINUS_SOURCE_ALPHA) => Blend::Alpha,
        (DESTINATION_COLOR, ZERO | ONE_MINUS_SOURCE_ALPHA) | (ZERO, SOURCE_COLOR) => {
            Blend::Multiply
        }
        _ => {
            // These keep all or most of what is behind, if that is opaque.
            let nearest = if matches!(behind, ONE | 769 | 772) { Blend::Add } else { Blend::Alpha };
            source.report.approximate(
                "blendFuncSource, blendFuncDestination",
                format_args!("({own}, {behind}) is drawn as {nearest:?}"),
            );
            nearest
        }
    };
    (own, sprite.blend) != (ONE, Blend::Add)
}

fn color(source: &mut Settings, fades: bool, draft: &mut EmitterDraft) {
    let mut ends = ["start", "finish"].map(|end| {
        ["Red", "Green", "Blue", "Alpha"].map(|channel| {
            source.amount(&format!("{end}Color{channel}"), &format!("{end}ColorVariance{channel}"))
        })
    });
    if !fades {
        ends.iter_mut().for_each(|channels| channels[3] = 1.0.into());
    }
    if ends.as_flattened().iter().all(|it| it.constant().is_some()) {
        let [first, last] = ends.map(|channels| {
            short_color(Srgba::from_f32_array(channels.map(|it| it.min.clamp(0.0, 1.0))))
        });
        if first == last {
            draft.color = BirthColor::Fixed(first);
        } else {
            draft.drivers.set(
                "color_over_life",
                Gradient { mix: ColorMix::Srgb, ..Gradient::new([(0.0, first), (1.0, last)]) },
            );
        }
        return;
    }
    let [first, last] = [0, 1].map(|end| {
        let channels =
            (5 + 4 * end as u32..).zip(&ends[end]).map(|(draw, channel)| match source.dialect {
                Dialect::Cocos => channel.formula_within(draw, 0.0, 1.0),
                Dialect::Starling => channel.formula(draw),
            });
        format!("vec4({})", channels.collect::<Vec<_>>().join(", "))
    });
    draft.drivers.set("color", line_between(&first, &last).as_str());
}
