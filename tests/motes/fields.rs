//! Force fields with a shape, vector fields and the speed limit.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_motes::{
    FieldShape, FieldTexture, Picture,
    force::{Drag, *},
    prelude::*,
};

use crate::harness::*;

/// The acceleration of a still particle at each place.
fn felt<const N: usize>(mut sim: Sim, field: impl Bundle, places: [Vec3; N]) -> [Vec3; N] {
    sim.spawn(field);
    let probes = places
        .map(|position| sim.spawn((Particle::default(), Transform::from_translation(position))));
    sim.frame();
    probes.map(|probe| sim.get::<Particle>(probe).velocity * 60.0)
}

#[test]
fn a_field_acts_within_its_shape_and_rises_over_its_falloff() {
    let capsule = FieldShape::Capsule(bevy_motes::Capsule { radius: 4.0, length: 10.0 });
    for shape in [FieldShape::Sphere(4.0), FieldShape::Box(vec3(8.0, 20.0, 20.0)), capsule] {
        let field = ForceField::new(Wind { z: 8.0, ..default() }).within(shape, 2.0);
        let places = [0.0, 2.0, 3.0, -3.5, 4.1].map(|x| vec3(100.0 + x, 0.0, 0.0));
        let felt = felt(Sim::new(), (field, Transform::from_xyz(100.0, 0.0, 0.0)), places);
        // Smoothstep of the depth over the falloff: 3t² - 2t³.
        for (felt, weight) in felt.into_iter().zip([1.0, 1.0, 0.5, 0.15625, 0.0]) {
            near3(felt, [0.0, 0.0, 8.0 * weight], 1e-3);
        }
    }
}

#[test]
fn drag_in_a_shape_slows_only_what_is_inside() {
    let mut sim = Sim::new();
    sim.spawn(ForceField::new(Drag { rate: 2.0 }).within(FieldShape::Sphere(10.0), 0.0));
    let [inside, outside] = [0, 50].map(|x| {
        sim.play(&format!("position: ({x}, 0, 0), bursts: [1], velocity: (0, 1, 0), lifetime: 9"))
    });
    sim.run(1.0);
    near(sim.velocities(inside)[0].y, (-2.0f32).exp(), 1e-4);
    near(sim.velocities(outside)[0].y, 1.0, 0.0);
}

#[test]
fn a_vector_field_interpolates_its_cells_and_turns_with_its_entity() {
    // A linear field, which trilinear interpolation gives back exactly.
    let linear = |at: Vec3| vec3(at.y, -at.x, 2.0 * at.z);
    let field =
        VectorField::from_fn(uvec3(4, 6, 8), |cell| linear(cell.as_vec3() - vec3(1.5, 2.5, 3.5)))
            .unwrap();
    let field = VectorField { size: vec3(4.0, 6.0, 8.0), ..field };
    let turn = Quat::from_rotation_y(0.7);
    let places = [vec3(0.3, -1.2, 2.2), vec3(-1.4, 2.0, -3.0), vec3(4.3, -1.2, 2.2)];
    for tiling in [false, true] {
        let force = ForceField::new(VectorField { tiling, ..field.clone() });
        let felt =
            felt(Sim::new(), (force, Transform::from_rotation(turn)), places.map(|at| turn * at));
        let beyond = if tiling { linear(places[0]) } else { Vec3::ZERO };
        for (felt, expected) in felt.into_iter().zip([linear(places[0]), linear(places[1]), beyond])
        {
            near3(felt, turn * expected, 0.05);
        }
    }
}

#[test]
fn a_vector_field_reads_slices_from_a_picture_and_from_a_3d_image() {
    // Two slices side by side, each one cell wide and two high.
    let texels = [[255, 128, 128, 255], [128, 128, 255, 255], [128, 1, 128, 255], [128; 4]];
    let picture = Picture::from_rgba(2, 2, texels.concat()).unwrap();
    let field =
        VectorField { picture, columns: 2, strength: 3.0, size: Vec3::splat(2.0), ..default() };
    let places = [vec3(0.0, 0.5, -0.5), vec3(0.0, 0.5, 0.5), vec3(0.0, -0.5, -0.5)];
    let expected = [Vec3::X, Vec3::Z, Vec3::NEG_Y];
    let from_picture = felt(Sim::new(), ForceField::new(field.clone()), places);

    let mut sim = Sim::new();
    let floats =
        [Vec3::NEG_Y, Vec3::X, Vec3::ZERO, Vec3::Z].map(|v| (v * 7.0).extend(1.0).to_array());
    let bytes = floats.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    let size = Extent3d { width: 1, height: 2, depth_or_array_layers: 2 };
    let image = Image::new(
        size,
        TextureDimension::D3,
        bytes,
        TextureFormat::Rgba32Float,
        RenderAssetUsages::all(),
    );
    let mut images = Assets::<Image>::default();
    let texture = FieldTexture(images.add(image));
    sim.insert_resource(images).add_message::<AssetEvent<Image>>();
    let blank = VectorField { picture: default(), ..field };
    let from_image = felt(sim, (ForceField::new(blank), texture), places);
    for nth in 0..3 {
        near3(from_picture[nth], 3.0 * expected[nth], 1e-4);
        near3(from_image[nth], 3.0 * expected[nth], 1e-4);
    }

    let uneven = one_emitter(r#"forces: [VectorField(picture: "pictures/puff.png", columns: 3)]"#);
    assert!(
        read(uneven)
            .unwrap_err()
            .to_string()
            .contains("3 columns and 1 rows, found one of 128×128")
    );
}

#[test]
fn nothing_exceeds_the_speed_limit() {
    let mut sim = Sim::new();
    let effect = sim
        .play("rate: 100, speed: (0, 20), lifetime: 2, max_speed: 5, forces: [Gravity(0, -50, 0)]");
    sim.watch(1.5, |sim| sim.velocities(effect).iter().for_each(|v| assert!(v.length() < 5.0001)));
    near3(sim.velocities(effect)[0], [0.0, -5.0, 0.0], 1e-2);
}
