//! Masks, erosion, distortion and refraction, and what a shader of a game's own can read.

use bevy::{
    core_pipeline::prepass::DepthPrepass, render::render_resource::AsBindGroup, shader::ShaderRef,
};
use bevy_motes::{EmitterMaterial, ParticleMaterial, ParticleMaterialPlugin};

use super::*;

on_both_back_ends!(
    a_second_texture_masks_erodes_and_distorts,
    a_shader_reads_its_look_and_the_scene_and_moves_vertices
);

/// A wall at z = -3 that shows the picture of quarters.
const BACKDROP: &str = r#"keep_alive: 1, lifetime: Forever, size: 10, position: (0, 0, -3),
    look: Billboard(shape: Texture("quarters.png"), blend: Opaque)"#;

fn a_second_texture_masks_erodes_and_distorts(backend: Backend) {
    let mut shop = Workshop::on(backend);
    shop.paint("right.png", 4, |_, _| [255, 128, 0, 255]);
    for look in ["Billboard(shape: Square,", "Solid(shape: Quad, lit: false, blend: Alpha,"] {
        let masked =
            shop.draw(&format!(r#"look: {look} mask: (texture: "ramp.png", scroll: (0.25, 0)))"#));
        shows(masked.at(1.95, 0.0), [0.494; 3]);
        // Half way through its life, the half that is darker than a half has gone.
        let eroded =
            shop.draw(&format!(r#"look: {look} erosion: (texture: "ramp.png", softness: 0))"#));
        eroded.has_quarters([BLACK, WHITE, BLACK, WHITE]);
        near(eroded.lit_area(), 32.0, 1.7);
    }
    let shifted = shop.draw(r#"look: Billboard(shape: Texture("quarters.png"), distortion: (texture: "right.png", strength: 0.125))"#);
    shows(shifted.at(0.7, 2.0), RED);
    shows(shifted.at(1.3, 2.0), GREEN);

    let haze = r#"keep_alive: 1, lifetime: Forever, size: 4, position: (0, 2, 0),
        look: Billboard(shape: Square, refraction: 1, distortion: (texture: "right.png", strength: 0))"#;
    shop.stage(&[BACKDROP, haze]);
    let shot = shop.look();
    shows(shot.at(0.7, 2.0), RED);
    shows(shot.at(1.3, 2.0), GREEN);
    shows(shot.at(0.7, 4.5), GREEN);
}

fn a_shader_reads_its_look_and_the_scene_and_moves_vertices(backend: Backend) {
    let mut shop = Workshop::on(backend);
    let camera = shop.view.camera;
    shop.change(camera, DepthPrepass);
    let cases = [
        ("sample_texture(1u, sprite.uv)", "", [RED, GREEN, BLUE, WHITE]),
        (
            "vec4(sprite.values[1], sprite.colors[0].g, sprite.attributes[0], 1.0)",
            "",
            [[0.25, 1.0, 0.5]; 4],
        ),
        ("vec4(scene_color(1.0 - sprite.screen), 1.0)", "", [WHITE, BLUE, GREEN, RED]),
        ("vec4(vec3(0.1 * (scene_depth(sprite.screen) - sprite.depth)), 1.0)", "", [[0.3; 3]; 4]),
        (
            "vec4(0.0, 0.0, 0.0, 1.0)",
            "fn move_vertex(sprite: Sprite) -> vec3f { return sprite.position + vec3(4.0, 0.0, 0.0); }",
            [RED, BLACK, BLUE, BLACK],
        ),
    ];
    for (nth, (color, more, colors)) in cases.into_iter().enumerate() {
        shop.write(
            &format!("{nth}.wgsl"),
            format!("fn shade(sprite: Sprite) -> vec4f {{ return {color}; }}\n{more}"),
        );
        for look in ["Billboard(shape: Square,", "Solid(shape: Quad, lit: false, blend: Alpha,"] {
            let shaded = format!(
                r#"{ONE}, size: 8, attributes: {{"heat": 0.5}}, look: {look} shader: "{nth}.wgsl",
                textures: ["ramp.png", "quarters.png"], values: [0, 0.25], colors: ["lime"])"#
            );
            shop.stage(&[BACKDROP, &shaded]);
            shop.look().has_quarters(colors);
        }
    }
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Dye {
    #[uniform(0)]
    color: LinearRgba,
}

const DYE: Handle<Shader> = bevy::asset::uuid_handle!("5f0c3a52-6d0e-4c0b-9f57-0a8e2d7b41c9");

impl ParticleMaterial for Dye {
    fn shader() -> ShaderRef {
        DYE.into()
    }
}

#[test]
fn a_games_material_has_bindings_of_its_own() {
    let mut app = Studio::bare(offscreen::plugins());
    app.add_plugins(ParticleMaterialPlugin::<Dye>::default());
    let mut studio = Studio(Sim::of(app, 60.0));
    let source = "@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> dye: vec4f;
        fn shade(sprite: Sprite) -> vec4f { return dye; }";
    let mut shaders = studio.world_mut().resource_mut::<Assets<Shader>>();
    shaders.insert(&DYE, Shader::from_wgsl(source, "dye.wgsl")).unwrap();
    let views = [studio.view_2d(), studio.view_3d()];
    let dyes = [(Backend::Cpu, -2.0), (Backend::Gpu, 2.0)].map(|(backend, x)| {
        let dye = studio.world_mut().add_asset(Dye { color: LinearRgba::RED });
        let emitter =
            Emitter { keep_alive: 1.into(), lifetime: 99.0.into(), size: 3.0.into(), ..default() };
        let look = (Billboard::default(), EmitterMaterial(dye.clone()));
        studio.spawn((emitter, look, backend, Transform::from_xyz(x, 0.0, 0.0)));
        dye
    });
    studio.start();
    shows(studio.shoot(&views[0]).at(2.0, 0.0), RED);
    studio.world_mut().resource_mut::<Assets<Dye>>().get_mut(&dyes[1]).unwrap().color =
        LinearRgba::BLUE;
    for shot in views.each_ref().map(|view| studio.shoot(view)) {
        shows(shot.at(-2.0, 0.0), RED);
        shows(shot.at(2.0, 0.0), BLUE);
    }
}

#[test]
fn the_scenes_that_use_them_draw_within_webgl2s_limits() {
    let mut studios = [Studio::new(), Studio::webgl2()];
    let lens = (Camera3d::default(), Transform::from_xyz(0.0, 1.5, 7.0));
    let views = studios.each_mut().map(|studio| studio.view(lens.clone()));
    for (scene, seconds) in
        [("explosion", 0.3), ("slash", 1.82), ("heat-haze", 1.0), ("waterfall", 1.0)]
    {
        let [full, limited] = [0, 1].map(|nth| {
            studios[nth].clear();
            let effect = studios[nth].play_scene(scene, &[]);
            studios[nth].hold_at(effect, seconds);
            studios[nth].shoot(&views[nth])
        });
        assert!(
            full.lit_area() > 0.5 && full.differences(&limited, 12) < 40,
            "{scene}: {}",
            full.differences(&limited, 12)
        );
    }
}
