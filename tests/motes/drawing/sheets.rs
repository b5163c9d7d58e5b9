//! Sprites from sheets: flips, frames, filters, the pixel grid, cut-offs, bumps and shadows.

use std::collections::HashSet;

use bevy_motes::{ParticleAtlas, ParticleTexture, scenes::Scene};

use super::*;

on_both_back_ends!(
    a_sprite_shows_its_part_of_a_sheet,
    a_sprite_has_bumps_and_casts_its_shadow,
    pixel_dust_keeps_to_its_sheet_and_its_grid
);

fn sprite(fields: &str) -> String {
    format!(r#"look: Billboard(shape: Texture("quarters.png"), {fields})"#)
}

fn a_sprite_shows_its_part_of_a_sheet(backend: Backend) {
    let mut shop = Workshop::on(backend);
    for (fields, colors) in [
        ("flip: (1, 0)", [GREEN, RED, WHITE, BLUE]),
        ("flip: (0, 1)", [BLUE, WHITE, RED, GREEN]),
        ("flipbook: (columns: 2, rows: 2, first: 2, frames: 1)", [BLUE; 4]),
        ("flipbook: (columns: 2, rows: 2, first: 1, frames: 3, crossfade: false)", [BLUE; 4]),
        ("flipbook: (region: (x: 32, y: 0, width: 32, height: 32))", [GREEN; 4]),
        ("scroll: (0.5, 0)", [GREEN, RED, WHITE, BLUE]),
    ] {
        shop.draw(&sprite(fields)).has_quarters(colors);
    }

    // Formats that only Bevy's loaders read, and a side past 2,048.
    shop.paint("quarters.tga", 64, quarters);
    shop.draw(r#"look: Billboard(Texture("quarters.tga"))"#)
        .has_quarters([RED, GREEN, BLUE, WHITE]);
    shop.paint("fine.png", 2100, |x, y| {
        if (x, y) == (2099, 0) { [0, 255, 0, 255] } else { [255, 0, 0, 255] }
    });
    let corner = r#"look: Billboard(shape: Texture("fine.png"), filter: Nearest, flipbook: (region: (x: 2099, height: 1)))"#;
    shop.draw(corner).has_quarters([GREEN; 4]);

    shop.paint("tiny.png", 2, |x, _| [255 * x as u8, 0, 0, 255]);
    for (filter, light) in [("Nearest", 1.0), ("Linear", 0.5 + 1.05 / 4.0)] {
        let shot =
            shop.draw(&format!(r#"look: Billboard(shape: Texture("tiny.png"), filter: {filter})"#));
        shows(shot.at(1.0, 0.0), [light, 0.0, 0.0]);
    }

    shop.paint("fade.png", 256, |x, _| [255, 255, 255, x as u8]);
    let cut =
        shop.draw(r#"look: Billboard(shape: Texture("fade.png"), blend: Opaque, cutoff: 0.75)"#);
    near(cut.lit_area(), 16.0, 0.9);

    let snapped = shop.draw("position: (0.3, -0.4, 0), look: Billboard(shape: Square, snap: 1)");
    near(snapped.lit_points().sum::<Vec2>().length(), 0.0, 1.0);

    let effect = shop.stage(&["bursts: [1], lifetime: 1.5, size: 8"]);
    let mut layout = TextureAtlasLayout::new_empty(UVec2::splat(64));
    layout.add_texture(URect::new(0, 0, 32, 32));
    layout.add_texture(URect::new(4, 36, 28, 60));
    let (layout, image) =
        (shop.world_mut().add_asset(layout), shop.world().load_asset("quarters.png"));
    let (emitter, flipbook) =
        (shop.emitter(effect), bevy_motes::Flipbook { crossfade: false, ..default() });
    shop.change(
        emitter,
        (
            ParticleAtlas(layout),
            ParticleTexture(image.clone()),
            Billboard { flipbook, ..default() },
        ),
    );
    while !shop.world().resource::<AssetServer>().is_loaded(&image) {
        shop.frame();
    }
    shop.look().has_quarters([BLUE; 4]);
}

fn a_sprite_has_bumps_and_casts_its_shadow(backend: Backend) {
    let mut shop = Workshop::on(backend);
    shop.insert_resource(GlobalAmbientLight::NONE);
    let sun = DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: true, ..default() };
    shop.spawn((sun, Transform::default().looking_to(vec3(-1.0, 0.0, -1.0), Vec3::Y)));

    // The left half leans 45° away from the light, and the right half straight into it.
    shop.paint("bumps.png", 64, |x, _| [if x < 32 { 37 } else { 218 }, 128, 218, 255]);
    let shot = shop.draw(r#"look: Billboard(shape: Square, facing: Free, blend: Opaque, lit: true, normal_map: "bumps.png")"#);
    assert!(
        shot.at(-2.0, 0.0)[0] < shot.at(2.0, 0.0)[0] / 4,
        "{:?}",
        [shot.at(-2.0, 0.0), shot.at(2.0, 0.0)]
    );

    // A disc 3 in front of a wall shades it 3 to the left.
    let wall = Mesh3d(shop.world_mut().add_asset(Rectangle::from_length(20.0)));
    let white = MeshMaterial3d(shop.world_mut().add_asset::<StandardMaterial>(Color::WHITE));
    shop.spawn((wall, white));
    for shadows in [true, false] {
        shop.stage(&[&format!(
            "{ONE}, position: (1.5, 0, 3), size: 2,
            look: Billboard(shape: Disc, facing: Free, blend: Opaque, shadows: {shadows})"
        )]);
        let shot = shop.look();
        assert_eq!(shot.at(-1.5, 0.0)[0] < 20, shadows);
        assert!(shot.at(-2.45, 0.95)[0] > 60, "the corner of its square casts nothing");
    }
}

fn pixel_dust_keeps_to_its_sheet_and_its_grid(backend: Backend) {
    let sheet =
        image::load_from_memory(Scene::file("pictures/runner.png").unwrap()).unwrap().into_rgb8();
    let palette: HashSet<_> = sheet.pixels().map(|it| it.0).chain([[0; 3]]).collect();
    let mut studio = Studio::on(backend);
    // Three pixels to each of the sheet's.
    let lens = OrthographicProjection { scale: 1.0 / 3.0, ..OrthographicProjection::default_2d() };
    let view = studio.view_of_size(
        uvec2(480, 240),
        (Camera2d, Projection::from(lens), Transform::from_xyz(0.0, 29.0, 0.0)),
    );
    let effect = studio.play_scene("pixel-dust", &[]);
    studio.start();
    // The runner passes x = 0 at 1 s, and again on the way back at 3 s.
    let runners = [1.0, 3.0].map(|seconds| {
        studio.hold_at(effect, seconds);
        let Shot(image) = studio.shoot(&view);
        for (x, y, pixel) in image.enumerate_pixels() {
            assert!(
                palette.contains(&pixel.0) && pixel == image.get_pixel(x / 3 * 3, y / 3 * 3),
                "({x}, {y})"
            );
        }
        let dust = studio.part(effect, "dust");
        let columns = studio.pool(dust).columns();
        let ahead = if seconds < 2.0 { 1.0 } else { -1.0 };
        assert!(
            (0..columns.key.len()).all(
                |it| columns.scale_of(it).x == ahead && columns.position_of(it).x * ahead < 0.0
            )
        );
        let hide = |studio: &mut Studio, visibility| {
            for name in ["dust", "trees"] {
                let part = studio.part(effect, name);
                studio.change(part, visibility);
            }
        };
        hide(&mut studio, Visibility::Hidden);
        let runner = image::imageops::crop_imm(&studio.shoot(&view).0, 216, 159, 48, 45).to_image();
        hide(&mut studio, Visibility::Inherited);
        runner
    });
    assert!(
        runners[0] != runners[1] && runners[0] == image::imageops::flip_horizontal(&runners[1])
    );
}
