//! Where particles are born. Expected means are those of the uniform distribution on each shape.

use bevy::prelude::*;
use bevy_motes::{Picture, Rgba8, prelude::*};

use crate::harness::*;

/// Birthplaces and headings.
fn births(fields: &str) -> Vec<(Vec3, Vec3)> {
    let mut sim = Sim::new();
    let effect = sim.play(&format!("bursts: [30000], speed: 1, {fields}"));
    sim.frame();
    let pairs = sim.positions(effect).into_iter().zip(sim.velocities(effect));
    pairs.map(|(at, heading)| (at - heading / 60.0, heading)).collect()
}

fn average(births: &[(Vec3, Vec3)], of: impl Fn(Vec3, Vec3) -> f32) -> f32 {
    mean(births.iter().map(|&(at, heading)| of(at, heading)))
}

#[test]
fn a_point_emits_evenly_in_all_directions() {
    let births = births("shape: Point");
    for axis in 0..3 {
        near(average(&births, |_, heading| heading[axis]), 0.0, 0.015);
        near(average(&births, |_, heading| heading[axis].powi(2)), 1.0 / 3.0, 0.01);
    }
}

#[test]
fn a_line_is_filled_evenly() {
    let births = births("shape: Line(from: (0, 0, 0), to: (4, 0, 2))");
    births.iter().for_each(|(at, _)| near(at.x, 2.0 * at.z, 1e-5));
    let (middle, sd) = spread(births.iter().map(|(at, _)| at.x));
    near(middle, 2.0, 0.03);
    near(sd, 4.0 / 12f32.sqrt(), 0.02);
}

#[test]
fn circles_and_spheres_fill_their_volume_or_their_surface() {
    for (shape, mean_radius) in [("Circle", 2.0), ("Sphere", 2.25)] {
        near(
            average(&births(&format!("shape: {shape}(3)")), |at, _| at.length()),
            mean_radius,
            0.02,
        );
        for (at, heading) in births(&format!("shape: {shape}(radius: 3, fill: Surface)")) {
            near3(at, heading * 3.0, 1e-4);
        }
    }
    assert!(births("shape: Circle(normal: (0, 1, 0))").iter().all(|(at, _)| at.y.abs() < 1e-5));
    let fan = births("shape: Circle(radius: 0, arc: 60)");
    near(
        fan.iter()
            .map(|(_, heading)| heading.angle_between(Vec3::Y))
            .fold(0.0, f32::max)
            .to_degrees(),
        30.0,
        0.1,
    );
}

#[test]
fn a_box_shares_its_surface_among_faces_by_area() {
    near(average(&births("shape: Box(2, 4, 6)"), |at, _| at.z * at.z), 3.0, 0.06);
    let skin = births("shape: Box(size: (2, 4, 6), fill: Surface)");
    for (axis, half, share) in [(0, 1.0, 24.0), (1, 2.0, 12.0), (2, 3.0, 8.0)] {
        near(average(&skin, |at, _| f32::from(at[axis].abs() > half - 1e-4)), share / 44.0, 0.012);
    }
}

#[test]
fn a_cone_fills_its_solid_angle_and_its_volume() {
    let solid = births("shape: Cone(angle: 60, length: 4)");
    near(average(&solid, |_, heading| heading.y), 0.75, 0.005);
    near(average(&solid, |at, _| at.length()), 3.0, 0.02);
    for (at, heading) in births("shape: Cone(angle: 60, radius: 2, fill: Surface)") {
        near(heading.y, 0.5, 1e-5);
        near(at.length(), 2.0, 1e-4);
    }
}

fn a_tilted_cone_emits_at_its_tilt_in_both_spaces(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    for space in ["World", "Local"] {
        let effect = sim.play(&format!(
            "bursts: [1], speed: 1, shape: Cone(0), tilt: (0, 0, 45), space: {space}"
        ));
        sim.frame();
        near3(sim.velocities(effect)[0], [-0.5f32.sqrt(), 0.5f32.sqrt(), 0.0], 1e-5);
    }
}

#[test]
fn every_cell_of_a_picture_emits_its_colour_unless_it_is_transparent() {
    let pixels = [[255, 0, 0, 255], [9, 9, 9, 0], [0, 255, 0, 128], [0, 0, 255, 255]];
    let picture = Picture::from_rgba(2, 2, pixels.concat()).unwrap();
    let cells = shape::Cells { picture, fit: Vec2::new(9.0, 4.0), cell: 2.0, scatter: 0.0 };
    let mut sim = Sim::new();
    let emitter = sim.spawn(Emitter { shape: cells.into(), bursts: vec![1.into()], ..default() });
    sim.frame();
    assert_eq!(
        sim.positions(emitter),
        [vec3(-1.0, 1.0, 0.0), vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0)]
    );
    assert_eq!(sim.pool(emitter).columns().color, [0, 2, 3].map(|index| Rgba8(pixels[index])));
}

#[test]
fn a_mesh_emits_evenly_by_area_and_out_of_its_faces() {
    // A triangle of area 0.5 that faces +z, and one of area 4.5 that faces +y.
    let mut sim = Sim::new();
    let effect = sim.play(
        "bursts: [20000], speed: 1e-6, shape: Mesh(indices: [0, 1, 2, 3, 4, 5],
         positions: [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 5, 0), (0, 5, 3), (3, 5, 0)])",
    );
    sim.frame();
    let births = sim.positions(effect).into_iter().zip(sim.velocities(effect));
    let (high, low): (Vec<_>, Vec<_>) = births.partition(|(at, _)| at.y > 4.0);
    near(high.len() as f32 / 20_000.0, 0.9, 0.01);
    near3(
        high.iter().map(|birth| birth.0).sum::<Vec3>() / high.len() as f32,
        [1.0, 5.0, 1.0],
        0.03,
    );
    assert!(high.iter().all(|(at, velocity)| at.x + at.z <= 3.0001 && velocity.y > 0.0));
    assert!(low.iter().all(|(at, velocity)| at.x + at.y <= 1.0001 && velocity.z > 0.0));
}

/// Reads any `.cube` file as a cube whose side is the file's length.
#[derive(TypePath)]
struct CubeLoader;

impl bevy::asset::AssetLoader for CubeLoader {
    type Asset = Mesh;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn bevy::asset::io::Reader,
        _: &(),
        _: &mut bevy::asset::LoadContext<'_>,
    ) -> std::io::Result<Mesh> {
        Ok(Cuboid::from_length(reader.read_to_end(&mut Vec::new()).await? as f32).into())
    }

    fn extensions(&self) -> &[&str] {
        &["cube"]
    }
}

#[test]
fn a_mesh_asset_is_named_by_the_file_or_given_by_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| std::fs::write(folder.path().join(path), text).unwrap();
    std::fs::create_dir(folder.path().join("fx")).unwrap();
    write("fx/crate.cube", "four");
    write(
        "fx/a.effect.ron",
        &one_emitter("bursts: [50], lifetime: Forever, shape: Model(\"crate.cube\")"),
    );
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    app.add_plugins((MinimalPlugins, assets))
        .init_asset::<Mesh>()
        .register_asset_loader(CubeLoader);
    let mut sim = Sim::of(app, 60.0);

    let effect = ParticleEffect(sim.world().load_asset("fx/a.effect.ron"));
    let large = bevy_motes::ShapeMesh(sim.world_mut().add_asset::<Mesh>(Cuboid::from_length(10.0)));
    let alone = Emitter { bursts: vec![50.into()], lifetime: 1e9.into(), ..default() };
    let players =
        [sim.spawn(effect.clone()), sim.spawn((effect, large.clone())), sim.spawn((alone, large))];
    let start = std::time::Instant::now();
    while players.iter().any(|&player| sim.get::<Playback>(player).time() == 0.0) {
        assert!(start.elapsed().as_secs() < 60, "the effects never started");
        sim.frame();
    }
    for (player, half) in players.into_iter().zip([2.0, 5.0, 5.0]) {
        assert_eq!(sim.pool(player).len(), 50);
        sim.positions(player).into_iter().for_each(|at| near(at.abs().max_element(), half, 1e-5));
    }
}

on_both_back_ends!(a_tilted_cone_emits_at_its_tilt_in_both_spaces,);
