//! Cloth that a character wears.

use bevy::camera::visibility::{SetViewVisibility, VisibilitySystems};
use bevy_motes::{BodyCollider, CharacterMesh, ClothShape, FittedBody, Selection, Skinning};
use motes_ecs::ClothState;

use super::*;

/// With no camera, a cloth's mesh would be left as it is.
pub(super) fn see_everything(sim: &mut Sim) {
    let see =
        |mut all: Query<&mut ViewVisibility>| all.iter_mut().for_each(|mut it| it.set_visible());
    sim.add_systems(PostUpdate, see.in_set(VisibilitySystems::CheckVisibility));
}

/// A mesh that is cloth, measured against what it would be if it were only skinned.
pub(super) struct Fitting {
    pub cloth: Entity,
    entity: Entity,
    original: Mesh,
    /// For each vertex, the least distance to a pinned one along the mesh's edges, and its normal away from the body.
    pub paths: Vec<f32>,
    normals: Vec<Vec3>,
    bones: Vec<(Entity, BodyCollider)>,
}

/// How far the worst vertex has gone past each limit, and how far any has gone from its skinned place.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Excess {
    pub distance: f32,
    pub back_stop: f32,
    pub body: f32,
    pub farthest: f32,
}

impl Fitting {
    /// The mesh must hang from its top, which is along its own +y, and have normals that point away from the body.
    pub fn new(sim: &mut Sim, model: Entity, name: &str, settings: Cloth) -> Self {
        let entity = sim.mesh_of(model, name);
        let original = sim.asset(&sim.get::<Mesh3d>(entity).0).unwrap().clone();
        let cloth = sim.spawn((settings, ChildOf(model)));
        sim.until(|sim| sim.world().get::<FittedBody>(cloth).is_some());
        let bones = sim
            .get::<FittedBody>(cloth)
            .iter()
            .map(|it| (sim.node(model, &it.bone), it.clone()))
            .collect();

        let (rest, faces) = (positions_of(&original), faces_of(&original));
        let (low, high) = rest
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at.y), high.max(at.y)));
        let mut paths: Vec<_> = rest
            .iter()
            .map(|at| if at.y >= high - 0.1 * (high - low) { 0.0 } else { f32::INFINITY })
            .collect();
        let first_at =
            |index: usize| rest.iter().position(|at| at.distance(rest[index]) < 1e-5).unwrap();
        let (mut normals, welded) = (
            vec![Vec3::ZERO; rest.len()],
            faces.iter().map(|it| it.map(first_at)).collect::<Vec<_>>(),
        );
        for &[a, b, c] in &welded {
            [a, b, c]
                .iter()
                .for_each(|&it| normals[it] += (rest[b] - rest[a]).cross(rest[c] - rest[a]));
        }
        for _ in 0..rest.len().isqrt() * 3 {
            for (from, to) in welded
                .iter()
                .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a), (b, a), (c, b), (a, c)])
            {
                paths[to] = paths[to].min(paths[from] + rest[from].distance(rest[to]));
            }
        }
        let (paths, normals) =
            (0..rest.len()).map(|it| (paths[first_at(it)], normals[first_at(it)])).unzip();
        Self { cloth, entity, original, paths, normals, bones }
    }

    pub fn skinned(&self, sim: &Sim) -> Vec<Vec3> {
        let maps = sim.vertex_maps(self.entity, &self.original);
        maps.iter()
            .zip(positions_of(&self.original))
            .map(|(map, at)| map.transform_point3(at))
            .collect()
    }

    pub fn offsets(&self, sim: &Sim) -> Vec<Vec3> {
        sim.drawn_vertices(self.entity)
            .into_iter()
            .zip(self.skinned(sim))
            .map(|(at, place)| at - place)
            .collect()
    }

    pub fn measure(&self, sim: &Sim, worst: &mut Excess) {
        let Skinning { max_distance, back_stop, .. } = sim.get::<Cloth>(self.cloth).skin;
        let (maps, drawn) =
            (sim.vertex_maps(self.entity, &self.original), sim.drawn_vertices(self.entity));
        for (index, offset) in self.offsets(sim).into_iter().enumerate() {
            let (limit, normal) = (
                max_distance * self.paths[index],
                maps[index].transform_vector3(self.normals[index]).normalize(),
            );
            worst.distance = worst.distance.max(offset.length() - limit);
            worst.back_stop = worst.back_stop.max(-offset.dot(normal) - back_stop * limit);
            worst.farthest = worst.farthest.max(offset.length());
        }
        for (bone, capsule) in &self.bones {
            let to_bone = sim.get::<GlobalTransform>(*bone).affine().inverse();
            let reach =
                capsule.from.distance(capsule.to) + capsule.from_radius.max(capsule.to_radius);
            for at in drawn
                .iter()
                .map(|&at| to_bone.transform_point3(at))
                .filter(|at| at.distance(capsule.from) < reach)
            {
                let depth = |t: f32| {
                    capsule.from_radius.lerp(capsule.to_radius, t)
                        - at.distance(capsule.from.lerp(capsule.to, t))
                };
                worst.body =
                    (0..=16u8).map(|nth| depth(f32::from(nth) / 16.0)).fold(worst.body, f32::max);
            }
        }
    }
}

fn dressed(fps: f64, settings: Cloth) -> (Sim, Entity, Fitting) {
    let mut sim = game_in(EFFECTS, Backend::Cpu, fps);
    see_everything(&mut sim);
    let knight = sim.spawn_model(KNIGHT, ());
    let cape = Fitting::new(&mut sim, knight, "Cape", settings);
    (sim, knight, cape)
}

fn farthest(offsets: &[Vec3]) -> f32 {
    offsets.iter().map(|it| it.length()).fold(0.0, f32::max)
}

#[test]
fn a_cape_and_a_skirt_keep_their_limits_through_a_dash_at_any_frame_rate() {
    for fps in [30.0, 60.0, 144.0] {
        let (mut sim, knight, cape) = dressed(fps, Cloth::of_mesh("Cape"));
        let skirt =
            Cloth { skin: Skinning { max_distance: 0.6, ..default() }, ..Cloth::of_mesh("Skirt") };
        let (skirt, mut worst) =
            (Fitting::new(&mut sim, knight, "Skirt", skirt), [Excess::default(); 2]);
        assert!(cape.bones.len() > 10);
        sim.play_clip(knight, "Patrol");
        sim.run(2.5);
        let mut shortest = f32::MAX;
        sim.watch(2.0, |sim| {
            cape.measure(sim, &mut worst[0]);
            skirt.measure(sim, &mut worst[1]);
            let drawn = sim.drawn_vertices(cape.entity);
            shortest = shortest.min(drawn[8].distance(drawn[drawn.len() - 9]));
        });
        for own in worst {
            assert!(
                own.distance < 1e-3
                    && own.back_stop < 1e-3
                    && own.body < 1e-2
                    && own.farthest > 0.1,
                "{fps} fps: {own:?}"
            );
        }
        assert!(shortest > 0.6, "the cape, which is 1.15 long, rolled up to {shortest}");
    }
}

#[test]
fn pins_bind_in_the_rest_pose_and_the_mesh_comes_back() {
    let mut sim = game(Backend::Cpu);
    see_everything(&mut sim);
    let knight = sim.spawn_model(KNIGHT, ());
    let (chest, mesh) = (sim.node(knight, "chest"), sim.mesh_of(knight, "Cape"));
    let original = sim.get::<Mesh3d>(mesh).clone();
    sim.edit::<Transform>(chest).rotate_x(2.0);
    let (settings, upright) =
        (Cloth { damping: 4.0, ..Cloth::of_mesh("Cape") }, sim.spawn_model(KNIGHT, ()));
    let [cape, other] =
        [knight, upright].map(|it| Fitting::new(&mut sim, it, "Cape", settings.clone()));
    sim.run(0.5);
    sim.edit::<Transform>(chest).rotation = Quat::IDENTITY;
    sim.run(3.0);
    let offsets = cape.offsets(&sim);
    near(farthest(&offsets[..17]), 0.0, 1e-4);
    assert!(farthest(&offsets) > 0.02);
    // Its folds depend on the way that it fell, and its centre of mass does not.
    let center = |all: &[Vec3]| all.iter().sum::<Vec3>() / all.len() as f32;
    near3(center(&offsets), center(&other.offsets(&sim)), 0.02);
    assert_ne!(*sim.get::<Mesh3d>(mesh), original);
    sim.world_mut().despawn(cape.cloth);
    sim.frame();
    assert_eq!(*sim.get::<Mesh3d>(mesh), original);
}

#[test]
fn a_jump_a_flip_and_a_scale_leave_it_hanging_as_it_was() {
    let (mut sim, knight, cape) = dressed(60.0, Cloth { damping: 4.0, ..Cloth::of_mesh("Cape") });
    sim.run(3.0);
    let local = |sim: &Sim| {
        let to_model = sim.get::<GlobalTransform>(knight).affine().inverse();
        sim.drawn_vertices(cape.entity).into_iter().map(move |at| to_model.transform_point3(at))
    };
    let hanging: Vec<_> = local(&sim).collect();
    let there = Transform::from_xyz(50.0, 3.0, 0.0).with_rotation(Quat::from_rotation_y(2.0));
    for place in [there, there.with_scale(vec3(-1.0, 1.0, 1.0)), there.with_scale(Vec3::splat(1.3))]
    {
        *sim.edit::<Transform>(knight) = place;
        sim.watch(0.2, |sim| {
            let moved = local(sim)
                .zip(&hanging)
                .map(|(at, &before)| at.distance(before))
                .fold(0.0, f32::max);
            assert!(moved < 0.03, "{place:?}: {moved}");
        });
    }
    sim.edit::<Transform>(knight).scale = Vec3::ZERO;
    sim.run(0.1);
    sim.edit::<Transform>(knight).scale = Vec3::ONE;
    sim.run(3.0);
    assert!(local(&sim).zip(&hanging).all(|(at, &before)| at.distance(before) < 0.05));
}

#[test]
fn it_feels_no_more_than_its_limits_of_speed_and_acceleration() {
    // In the frame of a character that speeds up evenly, a cloth hangs along the sum of gravity and that acceleration.
    for (limit, felt) in [(f32::INFINITY, 9.81), (4.0, 4.0 * 1.1)] {
        let skin = Skinning {
            max_acceleration: limit,
            max_speed: f32::INFINITY,
            max_distance: 2.0,
            fit_body: false,
            ..default()
        };
        let air = bevy_motes::Air { density: 0.0, ..default() };
        let (mut sim, knight, cape) =
            dressed(60.0, Cloth { skin, air, damping: 0.0, bend: 0.0, ..Cloth::of_mesh("Cape") });
        let (mut time, mut slope) = (0.0, Vec3::ZERO);
        sim.watch(5.0, |sim| {
            let drawn = sim.drawn_vertices(cape.entity);
            slope += drawn[drawn.len() - 9] - drawn[2 * 17 + 8];
            time += 1.0 / 60.0;
            sim.edit::<Transform>(knight).translation.z = 0.5 * 9.81 * time * time;
        });
        near(slope.z.atan2(-slope.y), -(felt / 9.81f32).atan(), 0.1);
    }
}

#[test]
fn a_coarse_cloth_drives_a_fine_mesh() {
    let shape =
        ClothShape::Character(CharacterMesh { mesh: "Cape".into(), particles: 60, ..default() });
    let (mut sim, knight, cape) = dressed(60.0, Cloth { shape, forces: Vec::new(), ..default() });
    sim.run(0.2);
    within(sim.pool(cape.cloth).len(), 30..=60);
    near(farthest(&cape.offsets(&sim)), 0.0, 0.01);
    sim.play_clip(knight, "Patrol");
    sim.run(1.5);
    let (drawn, rest) = (sim.drawn_vertices(cape.entity), positions_of(&cape.original));
    assert!(farthest(&cape.offsets(&sim)) > 0.2);
    let strains = faces_of(&cape.original)
        .into_iter()
        .map(|[a, b, _]| (drawn[a].distance(drawn[b]) / rest[a].distance(rest[b]) - 1.0).abs());
    assert!(mean(strains) < 0.1);
    assert!(
        sim.get::<ClothState>(cape.cloth)
            .drawn
            .iter()
            .all(|at| drawn.iter().any(|it| it.distance(*at) < 1e-3))
    );
}

#[test]
fn vertex_colours_paint_its_pins_and_limits_and_a_proxy_is_hidden() {
    let mut sim = game(Backend::Cpu);
    see_everything(&mut sim);
    // A level sheet 2 long, with no red along z = -1 and a tenth elsewhere.
    let mut coarse = Plane3d::new(Vec3::Y, Vec2::ONE).mesh().subdivisions(3).build();
    let paint = positions_of(&coarse)
        .into_iter()
        .map(|at| [if at.z == -1.0 { 0.0 } else { 0.1 }, 0.0, 0.0, 1.0]);
    coarse.insert_attribute(Mesh::ATTRIBUTE_COLOR, paint.collect::<Vec<_>>());
    let fine = Plane3d::new(Vec3::Y, Vec2::ONE).mesh().subdivisions(15).build();
    let model = sim.spawn((Transform::default(), Visibility::default()));
    let [proxy, awning] = [("Rough", coarse), ("Awning", fine)].map(|(name, mesh)| {
        let mesh = Mesh3d(sim.world_mut().add_asset(mesh));
        sim.spawn((Name::new(name), mesh, ChildOf(model)))
    });
    let effect = sim.play_on_model(model, r#"(cloths: [(shape: Character(mesh: "Awning", proxy: "Rough", painted: true), skin: (back_stop: 1), damping: 5)])"#);
    sim.run(2.0);
    let drawn = sim.drawn_vertices(awning);
    assert_eq!((drawn.len(), sim.get::<Visibility>(proxy)), (17 * 17, &Visibility::Hidden));
    drawn[..17].iter().for_each(|at| near(at.y, 0.0, 1e-4));
    drawn[16 * 17..].iter().for_each(|at| near(at.y, -0.1 * 2.0, 0.01));
    sim.world_mut().despawn(effect);
    sim.frame();
    assert_eq!(sim.get::<Visibility>(proxy), &Visibility::Inherited);
}

#[test]
fn a_capsule_in_the_file_pushes_it_and_mistakes_are_named() {
    let mut sim = game(Backend::Cpu);
    let knight = sim.spawn_model(KNIGHT, ());
    let worn = |fields: &str| format!(r#"(cloths: [(name: "worn", {fields})])"#);
    let pack = r#"skin: (body: [(bone: "hips", from: (-0.5, 0, -0.2), to: (0.5, 0, -0.2), from_radius: 0.1, to_radius: 0.3)])"#;
    let effect = sim
        .play_on_model(knight, &worn(&format!(r#"shape: Character("Cape"), damping: 5, {pack}"#)));
    sim.run(2.0);
    let across =
        sim.positions(sim.part(effect, "worn")).into_iter().filter(|at| (at.y - 0.98).abs() < 0.03);
    // It is outside the capsule all the way across, and rests on it somewhere.
    within(
        across.map(|at| -0.2 - at.z - (0.2 + 0.2 * at.x)).fold(f32::MAX, f32::min),
        -0.005..=0.03,
    );

    let ball = Mesh3d(sim.world_mut().add_asset(Sphere::new(1.0)));
    sim.spawn((Name::new("Boulder"), ball, ChildOf(knight)));
    for (fields, words) in [
        (r#"shape: Character("Kape")"#, "no mesh named `Kape` (the nearest are `Cape`"),
        (r#"shape: Bones("plume0")"#, "no bone named `plume0` (the nearest are `plume.0`"),
        (
            r#"shape: Character("Skirt"), skin: (body: [(bone: "thig.l")])"#,
            "no bone named `thig.l` (the nearest are `thigh.l`",
        ),
        (r#"shape: Character("Boulder")"#, "`Boulder` cannot be cloth: it is a closed solid"),
        (
            r#"shape: Character(mesh: "Skirt", painted: true)"#,
            "none of its vertex colours is without red",
        ),
        (r#"shape: Character("Skirt"), pins: [Indices([9999])]"#, "`pins[0]` selects none"),
    ] {
        let effect = sim.play_on_model(knight, &worn(fields));
        sim.run(0.1);
        assert_eq!(
            (logged(words).len(), sim.pool(sim.part(effect, "worn")).len()),
            (1, 0),
            "{fields}"
        );
    }
    let all = Selection::Region(bevy_motes::Region { size: Vec3::splat(9.0), ..default() });
    sim.spawn((Cloth { pins: vec![all.into()], ..Cloth::of_mesh("Skirt") }, ChildOf(knight)));
    sim.frame();
    assert_eq!(logged("`Skirt` cannot be cloth: all of it is pinned").len(), 1);
}

#[test]
fn a_dab_pins_or_limits_what_it_covers() {
    let dab =
        |y: f32, distance| bevy_motes::Dab { center: vec3(0.0, y, -0.3), radius: 0.2, distance };
    let shape = ClothShape::Character(CharacterMesh {
        dabs: vec![dab(0.5, 0.02), dab(1.0, 0.0)],
        ..default()
    });
    let (mut sim, knight, cape) = dressed(
        60.0,
        Cloth { shape, skin: Skinning { fit_body: false, ..default() }, ..default() },
    );
    // A dab is placed in the whole model's rest pose.
    let at_rest = *sim.get::<GlobalTransform>(cape.entity);
    sim.play_clip(knight, "Patrol");
    sim.run(1.5);
    let offsets = cape.offsets(&sim);
    let under = |y| {
        positions_of(&cape.original)
            .iter()
            .zip(&offsets)
            .filter(|it| at_rest.transform_point(*it.0).distance(dab(y, 0.0).center) < 0.19)
            .map(|it| it.1.length())
            .reduce(f32::max)
    };
    near(under(1.0).unwrap(), 0.0, 1e-4);
    within(under(0.5).unwrap(), 0.005..=0.02 * 1.2);
}
