//! The same effect looks the same on both back ends.

use bevy::core_pipeline::prepass::DepthPrepass;
use bevy_motes::{preview::Viewpoint, scenes::Scene};

use super::*;
use crate::drawing::{Shot, View};

impl Studio {
    /// Plays an effect alone up to a moment, and takes its picture.
    fn portray(
        &mut self,
        view: &View,
        backend: Backend,
        text: &str,
        seconds: f64,
    ) -> (Entity, Shot) {
        self.clear();
        let effect = self.play_on(backend, text);
        self.edit::<Playback>(effect).pause();
        self.edit::<Playback>(effect).seek(seconds);
        self.start();
        self.run(0.1);
        (effect, self.snap(view))
    }
}

/// Their difference may be this part of all the light in the first.
fn match_within([cpu, gpu]: [&Shot; 2], tolerance: f32) -> Result<(), String> {
    let light: f32 = cpu.0.iter().map(|&byte| f32::from(byte)).sum();
    let difference: f32 =
        cpu.0.iter().zip(gpu.0.iter()).map(|(a, b)| f32::from(a.abs_diff(*b))).sum();
    match light > 3000.0 && difference <= tolerance * light {
        true => Ok(()),
        false => Err(format!("the pictures differ by {difference}, in {light} of light")),
    }
}

#[test]
fn every_look() {
    let looks = [
        "Billboard",
        "Billboard(shape: Square, order: OldOnTop)",
        "Billboard(shape: Square, order: Depth)",
        "Billboard(shape: Triangle, blend: Opaque)",
        "Billboard(shape: Flame, blend: Add, flipbook: (random_start: true))",
        "Billboard(shape: Smoke, lit: true, soft: 0.4, near_fade: 20)",
        "Billboard(facing: Velocity(0.3))",
        "Billboard(shape: Ring, facing: Surface)",
        r#"Billboard(shader: "shaders/arcane.wgsl")"#,
        "Solid",
        "Solid(shape: Cube, tumble: true)",
        "Ribbon(width_along: [(0, 0.4), (1, 0)])",
        "Ribbon(shape: Ring, uv: Tile(2), facing: Axis(0, 1, 0))",
    ];
    let emitter = r##"name: "a", rate: 17, tilt: (50, 0, 0), lifetime: (1, 2), speed: (1, 3), size: (0.5, 1.5), spin: (-90, 90),
        color: Hues(5), color_over_life: [(0, "#fff"), (1, "#8888")], size_over_life: [(0, 0.5), (1, 1)]"##;
    let trails = r#"(parent: Along(emitter: "a", color: true), rate: 21, lifetime: 0.7, size: 0.3, look: Ribbon(blend: Add))"#;
    let files = looks.map(|look| one_emitter(&format!("{emitter}, look: {look}")));
    let others = [
        format!("(emitters: [({emitter}, look: Hidden), {trails}])"),
        one_emitter(&format!("{emitter}, space: Local, motion: [Spin(axis: (z: 1))]")),
    ];

    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.change(view.camera, DepthPrepass);
    studio.spawn(DirectionalLight::default());
    all_pass(files.into_iter().chain(others).map(|text| {
        let [cpu, gpu] =
            [Backend::Cpu, Backend::Gpu].map(|on| studio.portray(&view, on, &text, 2.5).1);
        (text, match_within([&cpu, &gpu], 0.005))
    }));
}

#[test]
fn any_number_is_sorted_for_each_camera() {
    let mut studio = Studio::new();
    let [front, back] = [(); 2].map(|()| studio.view_3d());
    studio
        .change(back.camera, Transform::from_xyz(0.0, 0.0, -20.0).looking_at(Vec3::ZERO, Vec3::Y));
    all_pass([1, 255, 256, 257, 65_537, 0].map(|count: u32| {
        // About ten lie over each pixel, and each shows, so any that is lost or out of order does too.
        let size = 25.0 / (count.max(39) as f32).sqrt();
        let text = one_emitter(&format!(
            r##"bursts: [{count}], lifetime: 9, shape: Box(8, 8, 8), size: {size}, color: Random,
            color_over_life: [(0, "#fff8")], look: Billboard(shape: Square, order: Depth)"##
        ));
        let [cpu, gpu] = [Backend::Cpu, Backend::Gpu]
            .map(|on| [studio.portray(&front, on, &text, 0.1).1, studio.snap(&back)]);
        let result = match count {
            0 => (gpu[0].lit_area() == 0.0).then_some(()).ok_or("something is drawn".into()),
            _ => (0..2).try_for_each(|side| match_within([&cpu[side], &gpu[side]], 0.002)),
        };
        (count, result)
    }));
}

/// The live count, and the middle and the spread of the particles.
fn statistics(pools: &[Particles]) -> (f32, Vec3, f32) {
    let all: Vec<Vec3> = pools.iter().flat_map(places).collect();
    let middle = Vec3::from([0, 1, 2].map(|axis| mean(all.iter().map(|at| at[axis]))));
    (all.len() as f32, middle, mean(all.iter().map(|at| at.distance(middle))))
}

#[test]
fn whole_scenes() {
    let mut studio = Studio::new();
    let [deep, flat] = [studio.view_3d(), studio.view_2d()];
    let scenes = [
        "campfire",
        "fireworks",
        "magic-missile",
        "impact",
        "rain",
        "sparks",
        "drops",
        "smoke",
        "fireflies",
        "wanderers",
        "galaxy",
    ];
    all_pass(scenes.map(|name| {
        let scene = Scene::named(name).unwrap();
        let preview = scene.load().unwrap().effect().preview.clone();
        let view = match preview.camera {
            Viewpoint::Orbit(orbit) => {
                let place = Transform::from_translation(
                    orbit.target + orbit.distance * vec3(0.0, 0.3, 1.0),
                );
                let lens = PerspectiveProjection { far: 1e5, ..default() };
                studio.change(
                    deep.camera,
                    (place.looking_at(orbit.target, Vec3::Y), Projection::from(lens)),
                );
                &deep
            }
            _ => {
                studio.change(flat.camera, Transform::from_scale(vec3(50.0, 50.0, 1.0)));
                &flat
            }
        };
        let text = scene.text().replace(r#"emission: "stars""#, "emission: 0.02");
        let [(cpu, ours), (gpu, theirs)] = [Backend::Cpu, Backend::Gpu].map(|on| {
            let (effect, shot) = studio.portray(view, on, &text, preview.moment.into());
            (statistics(&studio.read(effect)), shot)
        });
        let is_alike = (gpu.0 / cpu.0 - 1.0).abs() < 0.01
            && gpu.1.distance(cpu.1) < 0.01 * cpu.2
            && (gpu.2 / cpu.2 - 1.0).abs() < 0.01;
        (
            name,
            if is_alike {
                match_within([&ours, &theirs], 0.03)
            } else {
                Err(format!("{cpu:?} is not {gpu:?}"))
            },
        )
    }));
}
