//! Custom fragment shaders, and every mix of look and camera.

use std::{fs, time::Instant};

use bevy::{
    camera::Hdr,
    core_pipeline::prepass::{DepthPrepass, NormalPrepass},
};
use bevy_motes::{Wgsl, WgslError};

use super::*;

fn returning(color: &str) -> String {
    format!("fn shade(sprite: Sprite) -> vec4f {{\n    return {color};\n}}")
}

#[test]
fn a_shader_is_given_the_pixel_and_the_particle() {
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    for (color, light) in [
        ("vec4(sprite.uv, sprite.position.x / 4.0, 1.0)", [0.75625, 0.25625, 0.5125]),
        ("vec4(sprite.life, sprite.age / 2.0, sprite.time / 4.0, 1.0)", [0.25, 0.5, 0.25]),
        (
            "sprite.color * sprite.texel * texture_at(sprite.uv) * ceil(noise_at(sprite.position))",
            [0.0, 1.0, 0.0],
        ),
    ] {
        studio.clear();
        let green = Color::srgb(0.0, 1.0, 0.0).into();
        let one = Emitter {
            bursts: vec![1.into()],
            lifetime: 4.0.into(),
            size: 8.0.into(),
            color: green,
            ..default()
        };
        let shader = Wgsl::new(&returning(color)).unwrap();
        let effect =
            studio.spawn((one, Billboard { shape: SpriteShape::Square, shader, ..default() }));
        studio.hold_at(effect, 1.0);
        views.iter().for_each(|view| shows(studio.shoot(view).at(2.0, 2.0), light));
    }
}

#[test]
fn a_shader_that_could_not_run_is_refused_with_its_cause() {
    let line_of = |source: &str| match Wgsl::new(source) {
        Err(WgslError::Invalid { line, .. }) => line,
        other => panic!("{other:?}"),
    };
    assert_eq!(line_of(&returning("sprite.colour")), 2);
    assert_eq!(line_of(&returning("1.0 +")), 2);
    assert_eq!(line_of(&returning("sprite.uv")), 2);
    for source in [
        "",
        "fn shade() -> vec4f { return vec4(1.0); }",
        "fn shade(s: Sprite) -> f32 { return 1.0; }",
    ] {
        assert_eq!(Wgsl::new(source), Err(WgslError::NoShade), "{source}");
    }
    let bound = format!("@group(0) @binding(7) var<uniform> mine: vec4f;\n{}", returning("mine"));
    assert_eq!(Wgsl::new(&bound), Err(WgslError::Declares("mine".into())));
}

#[test]
fn a_shader_reloads_and_a_broken_one_leaves_the_last_playing() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("live.wgsl", &returning("vec4(1.0, 0.0, 0.0, 1.0)"));
    write(
        "a.effect.ron",
        &one_emitter(&format!("{ONE}, size: 4, look: Billboard(shader: \"live.wgsl\")")),
    );
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    let mut studio = Studio::with(offscreen::plugins().set(assets));
    let view = studio.view_3d();
    let effect = ParticleEffect(studio.world().load_asset("a.effect.ron"));
    studio.spawn(effect);
    let mut until = |done: &dyn Fn([u8; 3]) -> bool| {
        let start = Instant::now();
        while !done(studio.shoot(&view).at(0.0, 0.0)) {
            assert!(start.elapsed().as_secs() < 60, "the picture never changed");
        }
    };
    until(&|pixel| pixel == [255, 0, 0]);
    write("live.wgsl", &returning("nonsense"));
    until(&|pixel| {
        assert_eq!(pixel, [255, 0, 0]);
        !logged("live.wgsl").is_empty()
    });
    let [error] = &logged("live.wgsl")[..] else { panic!("expected one error") };
    assert!(error.contains("line 2") && error.contains("nonsense"), "{error}");
    write("live.wgsl", &returning("vec4(0.0, 0.0, 1.0, 1.0) * 1.0"));
    until(&|pixel| pixel == [0, 0, 255]);
}

#[test]
fn every_new_look_shows_under_every_kind_of_camera() {
    let mut studio = Studio::new();
    studio.insert_resource(GlobalAmbientLight { brightness: 1500.0, ..default() });
    let lens = (Camera3d::default(), Transform::from_xyz(0.0, 0.0, 12.0));
    let fog = DistanceFog {
        color: Color::BLACK,
        falloff: FogFalloff::Exponential { density: 0.01 },
        ..default()
    };
    let views = [
        studio.view_2d(),
        studio.view((lens.clone(), Hdr, Msaa::Sample4, DepthPrepass, fog)),
        studio.view((lens, Tonemapping::Reinhard, DepthPrepass, NormalPrepass)),
    ];
    let all = "lit: true, soft: 1, near_fade: 1";
    for look in [
        format!("Billboard(shape: Smoke, order: Depth, {all})"),
        format!("Billboard(shape: Flame, blend: Opaque, facing: Velocity(0.1), {all})"),
        format!("Billboard(shape: Disc, blend: Premultiplied, facing: Surface, {all})"),
        format!("Ribbon(shape: Disc, blend: Opaque, facing: Axis(0, 1, 0), {all})"),
        format!("Ribbon(blend: Add, brightness: 9, shader: \"shaders/arcane.wgsl\", {all})"),
    ] {
        studio.clear();
        let effect = studio.play(&format!(
            "position: (-2, 0, 0), tilt: (90, 0, 0), rate: 10, velocity: (4, 0, 0), lifetime: 9, size: 3, color: \"#f00\", look: {look}"
        ));
        studio.hold_at(effect, 1.0);
        for (nth, view) in views.iter().enumerate() {
            assert!(
                studio.shoot(view).0.pixels().filter(|pixel| is_red(pixel.0)).count() > 50,
                "{look} in view {nth}"
            );
        }
    }
}
