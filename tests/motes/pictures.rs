//! Pictures as users bring them.

use std::io::Cursor;

use bevy_motes::{EffectAsset, Picture, PictureError};
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, Rgba};

use crate::harness::*;

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{DATA}/pictures/{name}")).unwrap()
}

#[track_caller]
fn has_ends(bytes: &[u8], size: (u32, u32), ends: [[u8; 4]; 2]) {
    let picture = Picture::decode(bytes).unwrap();
    let pixels = picture.rgba().as_chunks::<4>().0;
    let actual = [pixels[0], pixels[pixels.len() - 1]];
    let mut channels = actual.as_flattened().iter().zip(ends.as_flattened());
    assert!(
        picture.size() == size && channels.all(|(a, b)| a.abs_diff(*b) <= 4),
        "{picture:?}: {actual:?}"
    );
}

#[test]
fn every_kind_of_png_and_jpeg_gives_its_colours() {
    let png = |image: DynamicImage| encoded(image, ImageFormat::Png);
    let grey = ImageBuffer::from_pixel(1, 1, Luma([90u8]));
    for (bytes, pixel) in [
        (png(grey.clone().into()), [90, 90, 90, 255]),
        (encoded(grey, ImageFormat::Jpeg), [90, 90, 90, 255]),
        (png(ImageBuffer::from_pixel(1, 1, LumaA([90u8, 7])).into()), [90, 90, 90, 7]),
        (png(ImageBuffer::from_pixel(1, 1, Luma([0x8000u16])).into()), [128, 128, 128, 255]),
        (
            png(ImageBuffer::from_pixel(1, 1, Rgba([0xffffu16, 0x4000, 0, 0x8000])).into()),
            [255, 64, 0, 128],
        ),
    ] {
        has_ends(&bytes, (1, 1), [pixel; 2]);
    }
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    has_ends(&sample("progressive.jpg"), (32, 16), [red, blue]);
    has_ends(&sample("cmyk.jpg"), (32, 16), [red, blue]);
    has_ends(&sample("rotated.jpg"), (16, 32), [red, blue]);
    has_ends(&sample("palette.png"), (32, 16), [red, [0, 0, 255, 0]]);
}

#[test]
fn a_dot_and_a_24_megapixel_photo_are_drawn_and_emitted_from() {
    let mut studio = crate::drawing::Studio::new();
    let view = studio.view_2d();
    for (width, height) in [(1, 1), (6000, 4000)] {
        let photo =
            encoded(ImageBuffer::from_pixel(width, height, Rgb([255u8, 0, 0])), ImageFormat::Jpeg);
        let text = r#"(emitters: [
            (position: (x: -3), bursts: [1], lifetime: 9, size: 2, look: Billboard(Texture("a.jpg"))),
            (position: (x: 3), bursts: [1], lifetime: 9, size: 2, shape: Picture(picture: "a.jpg", cell: 0.5), look: Billboard(Square)),
        ])"#;
        let effect =
            EffectAsset::from_bytes("a.effect.ron", text.as_bytes(), |_| Ok(photo.clone()));
        studio.clear();
        let handle = studio.add(effect.unwrap());
        studio.spawn(bevy_motes::ParticleEffect(handle));
        let shot = studio.shoot(&view);
        assert!([-3.0, 3.0].into_iter().all(|x| crate::drawing::is_red(shot.at(x, 0.0))));
    }
}

#[test]
fn a_picture_that_is_cut_off_or_is_none_is_refused() {
    let noise =
        || ImageBuffer::from_fn(64, 64, |x, y| Luma([motes_core::random::mix(64 * y + x) as u8]));
    let files = [
        encoded(noise(), ImageFormat::Png),
        encoded(noise(), ImageFormat::Jpeg),
        sample("progressive.jpg"),
    ];
    let cut =
        files.iter().flat_map(|file| [1, 5, 9].map(|tenths| &file[..file.len() * tenths / 10]));
    for bytes in cut.chain([&b""[..], b"GIF89a", b"<html>"]) {
        assert!(
            matches!(Picture::decode(bytes), Err(PictureError::Corrupt(_))),
            "{} bytes",
            bytes.len()
        );
    }
}
