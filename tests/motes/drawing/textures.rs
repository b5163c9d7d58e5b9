//! Textures are filtered as a `Sprite`'s are, and keep their light and their frames at any size.

use bevy::{
    asset::RenderAssetUsages,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_motes::{Flipbook, FrameRate, ParticleTexture, Picture};

use super::*;

fn picture(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    let pixels = (0..width * height).flat_map(|nth| pixel(nth % width, nth / width));
    Picture::from_rgba(width, height, pixels.collect()).unwrap()
}

fn checker(side: u32, colors: [[u8; 4]; 2]) -> Picture {
    picture(side, side, |x, y| colors[(x + y) as usize % 2])
}

fn image_of(picture: &Picture) -> Image {
    let (width, height) = picture.size();
    let size = Extent3d { width, height, depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    Image::new(size, TextureDimension::D2, picture.rgba().to_vec(), format, usage)
}

fn show(studio: &mut Studio, size: f32, at: Vec2, look: impl Bundle) -> Entity {
    let one =
        Emitter { bursts: vec![1.into()], lifetime: 1e6.into(), size: size.into(), ..default() };
    studio.spawn((one, look, Transform::from_translation(at.extend(0.0))))
}

fn textured(picture: &Picture) -> Billboard {
    Billboard { shape: SpriteShape::Texture(picture.clone()), ..default() }
}

/// Checks a picture against a `Sprite` of it, at some sizes.
fn is_drawn_as_a_sprite(studio: &mut Studio, view: &View, picture: &Picture, sizes: &[f32]) {
    let image = studio.world_mut().add_asset(image_of(picture));
    for &size in sizes {
        let custom_size = Some(Vec2::splat(size));
        let sprite = studio.spawn(Sprite { image: image.clone(), custom_size, ..default() });
        let expected = studio.shoot(view);
        assert!(expected.lit_area() > 0.0);
        studio.world_mut().despawn(sprite);
        show(studio, size, Vec2::ZERO, textured(picture));
        assert_eq!(studio.shoot(view).differences(&expected, 1), 0, "size {size}");
        studio.clear();
    }
}

#[test]
fn pixel_art_is_as_sharp_as_a_sprite() {
    let mut studio = Studio::with(offscreen::plugins().set(ImagePlugin::default_nearest()));
    let view = studio.view_2d();
    let colors = [[255, 0, 0, 255], [0, 0, 255, 255]];
    is_drawn_as_a_sprite(&mut studio, &view, &checker(4, colors), &[4.0]);
    is_drawn_as_a_sprite(&mut studio, &view, &checker(30, colors), &[1.0, 3.0]);

    let flipbook = Flipbook { columns: 2, rows: 2, play: FrameRate::PerSecond(0.0), ..default() };
    show(&mut studio, 4.0, Vec2::ZERO, Billboard { flipbook, ..textured(&checker(8, colors)) });
    let shot = studio.shoot(&view);
    let count = |color| shot.0.pixels().filter(|pixel| pixel.0 == color).count();
    assert_eq!([count([255, 0, 0]), count([0, 0, 255])], [800, 800]);
}

#[test]
fn a_small_texture_keeps_its_light_and_a_small_frame_its_own_pixels() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    is_drawn_as_a_sprite(&mut studio, &view, &checker(4, [[255; 4], [90, 0, 0, 128]]), &[4.0]);

    // Half of the light, a colour that what is clear does not stain, and light that has no alpha.
    for (colors, blend, light) in [
        ([[255; 4], [0, 0, 0, 255]], Blend::Alpha, [0.5; 3]),
        ([[255, 0, 0, 255], [0, 255, 0, 0]], Blend::Alpha, [0.5, 0.0, 0.0]),
        ([[255, 0, 0, 255], [0, 255, 0, 0]], Blend::Premultiplied, [0.5, 0.5, 0.0]),
    ] {
        for side in [64, 90] {
            let look = Billboard { blend, ..textured(&checker(side, colors)) };
            show(&mut studio, 0.8, Vec2::ZERO, look);
            shows(studio.shoot(&view).at(0.0, 0.0), light);
            studio.clear();
        }
    }

    // A white disc on clear black gives the light of its area, with no dark fringe.
    let is_inside = |x: u32, y: u32| vec2(x as f32, y as f32).distance(Vec2::splat(63.5)) < 32.0;
    let disc = picture(128, 128, |x, y| if is_inside(x, y) { [255; 4] } else { [0; 4] });
    show(&mut studio, 0.8, Vec2::splat(0.05), textured(&disc));
    near(studio.shoot(&view).red_area() / 0.04, std::f32::consts::PI, 0.1);
    studio.clear();

    // The middle frame is red, and all the others are green.
    for (side, grid) in [(128, 4), (75, 3), (256, 5), (90, 9)] {
        let frame_of = |at: u32| (2 * at + 1) * grid / (2 * side);
        let is_middle = |x, y| (frame_of(x), frame_of(y)) == (grid / 2, grid / 2);
        let sheet =
            picture(
                side,
                side,
                |x, y| {
                    if is_middle(x, y) { [255, 0, 0, 255] } else { [0, 255, 0, 255] }
                },
            );
        let given = ParticleTexture(studio.world_mut().add_asset(with_mipmaps(&sheet)));
        let play = FrameRate::PerSecond(1.0);
        let flipbook = Flipbook { columns: grid, rows: grid, play, crossfade: false, ..default() };
        let mut effects = Vec::new();
        for (nth, size) in [0.11, 0.17, 0.26, 0.45, 0.7, 1.1, 1.3].into_iter().enumerate() {
            let (x, look) = (1.37 * nth as f32 - 4.25, Billboard { flipbook, ..textured(&sheet) });
            effects.push(show(&mut studio, size, vec2(x, 2.03), look.clone()));
            effects.push(show(&mut studio, size, vec2(x, -2.03), (look, given.clone())));
        }
        studio.shoot(&view);
        for effect in effects {
            let middle = (grid / 2 * grid + grid / 2) as f32;
            studio.edit::<Particles>(effect).columns_mut().age[0] = middle + 0.2;
        }
        let shot = studio.shoot(&view);
        let stained = shot.0.pixels().filter(|pixel| pixel[1] > 0).count();
        assert!(stained == 0 && shot.red_area() > 6.5, "{grid} frames in {side}: {stained}");
        studio.clear();
    }
}

/// An image whose mipmaps are made as a game's tools make them, with no regard for frames.
fn with_mipmaps(picture: &Picture) -> Image {
    let mut image = image_of(picture);
    let mut level = image.clone().try_into_dynamic().unwrap();
    while level.width() > 1 {
        level = level.thumbnail_exact(level.width() / 2, level.height() / 2);
        image.data.as_mut().unwrap().extend(level.as_bytes());
        image.texture_descriptor.mip_level_count += 1;
    }
    image
}
