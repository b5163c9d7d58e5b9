//! Every kind of camera draws particles.

use bevy::{
    camera::Hdr,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
    prelude::*,
};

use super::*;

/// A red sprite, an opaque one, a sphere and a cube, one in each quarter of the view.
fn red_things(studio: &mut Studio) {
    let looks = [
        "Billboard(Square)",
        "Billboard(shape: Disc, blend: Opaque)",
        "Solid(emissive: 1)",
        "Solid(shape: Cube, emissive: 1)",
    ];
    for (look, (x, y)) in looks.iter().zip(QUARTERS) {
        studio.play(&format!(
            r##"{ONE}, position: ({x}, {y}, 0), size: 3, color: "#f00", look: {look}"##
        ));
    }
}

const QUARTERS: [(f32, f32); 4] = [(-2.5, 2.5), (2.5, 2.5), (-2.5, -2.5), (2.5, -2.5)];

#[track_caller]
fn all_red(studio: &mut Studio, view: &View, case: impl std::fmt::Debug) {
    let shot = studio.shoot(view);
    let pixels = QUARTERS.map(|(x, y)| shot.at(x, y));
    assert!(pixels.into_iter().all(is_red) && shot.at(0.0, 0.0)[0] < 20, "{case:?}: {pixels:?}");
}

fn perspective(studio: &mut Studio) -> View {
    studio.view((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 12.0)))
}

fn all_16_mixes_of_hdr_msaa_prepass_and_tonemapping(backend: Backend) {
    let mut studio = Studio::on(backend);
    red_things(&mut studio);
    // One camera, changed while it runs.
    let view = perspective(&mut studio);
    for mix in 0..16 {
        let [hdr, msaa, prepass, tonemapping] = [1, 2, 4, 8].map(|bit| mix & bit != 0);
        let mut camera = studio.world_mut().entity_mut(view.camera);
        camera.remove::<(Hdr, DepthPrepass)>();
        if hdr {
            camera.insert(Hdr);
        }
        if prepass {
            camera.insert(DepthPrepass);
        }
        camera.insert(if msaa { Msaa::Sample4 } else { Msaa::Off });
        camera.insert(if tonemapping { Tonemapping::TonyMcMapface } else { Tonemapping::None });
        all_red(&mut studio, &view, (hdr, msaa, prepass, tonemapping));
    }
}

#[test]
fn every_prepass() {
    let mut studio = Studio::new();
    red_things(&mut studio);
    let view = studio.view_3d();
    studio.change(view.camera, (DepthPrepass, MotionVectorPrepass));
    all_red(&mut studio, &view, "motion vectors");
    studio.change(view.camera, NormalPrepass);
    all_red(&mut studio, &view, "normals");
    studio.change(view.camera, DeferredPrepass);
    all_red(&mut studio, &view, "deferred");
}

#[test]
fn a_2d_camera_with_hdr_msaa_and_tonemapping() {
    let mut studio = Studio::new();
    red_things(&mut studio);
    let view = studio.view_2d();
    all_red(&mut studio, &view, "plain");
    studio.change(view.camera, (Msaa::Sample4, Tonemapping::TonyMcMapface));
    all_red(&mut studio, &view, "tonemapped");
    studio.change(view.camera, Hdr);
    all_red(&mut studio, &view, "HDR");
}

fn fog_veils_particles_and_only_dims_those_that_add_light(backend: Backend) {
    let mut studio = Studio::on(backend);
    let view = studio.view_3d();
    let falloff = FogFalloff::Linear { start: 0.0, end: 80.0 };
    studio.change(
        view.camera,
        DistanceFog { color: Color::srgb(0.0, 0.0, 1.0), falloff, ..default() },
    );
    studio.insert_resource(GlobalAmbientLight::NONE);
    let cases = [
        ("Billboard(Square)", 0.25),
        ("Solid(emissive: 1)", 0.25),
        ("Billboard(shape: Square, blend: Add)", 0.0),
    ];
    for (look, blue) in cases {
        studio.clear();
        studio.play(&format!(r##"{ONE}, size: 0.5, color: "#f00", look: {look}"##));
        shows(studio.shoot(&view).at(0.0, 0.0), [0.75, 0.0, blue]);
    }
}

#[test]
fn within_the_limits_of_webgl2() {
    let mut studio = Studio::webgl2();
    red_things(&mut studio);
    for view in [studio.view_2d(), perspective(&mut studio)] {
        all_red(&mut studio, &view, "WebGL2");
    }
}

on_both_back_ends!(
    all_16_mixes_of_hdr_msaa_prepass_and_tonemapping,
    fog_veils_particles_and_only_dims_those_that_add_light,
);
