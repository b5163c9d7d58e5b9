//! Drawing under Bevy's own mechanisms: saving, cloning, disabling, threads and a lost device.

use std::{any::type_name, thread::sleep, time::Instant};

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    ecs::entity_disabling::Disabled,
    reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer},
    render::{
        error_handler::{RenderErrorHandler, RenderErrorPolicy},
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::PollType,
        renderer::RenderDevice,
    },
};
use bevy_motes::{
    FieldTexture, ParticleLights, ParticleMesh, ParticleTexture, Picture, ShapeMesh, Wgsl,
};
use serde::de::DeserializeSeed;

use super::*;

const LOOKS: [(f32, &str); 3] = [
    (-3.0, "Billboard(Smoke)"),
    (0.0, "Solid(shape: Cube, emissive: 1)"),
    (3.0, "Billboard(Square)"),
];

fn play_red_things(studio: &mut Studio, backend: Backend, y: f32) -> [Entity; 3] {
    LOOKS.map(|(x, look)| {
        let red = format!(r##"position: ({x}, {y}, 0), size: 2.5, color: "#f00", look: {look}"##);
        studio.play_using(backend, &format!("rate: 60, lifetime: 0.2, {red}"))
    })
}

/// Takes pictures until the things at some heights all show.
fn wait_for_red_things(studio: &mut Studio, view: &View, heights: &[f32]) {
    let began = Instant::now();
    loop {
        studio.run(0.1);
        let shot = offscreen::capture(studio, &view.target, Duration::ZERO).map(Shot);
        let all_at = |shot: &Shot, y| LOOKS.iter().all(|&(x, _)| is_red(shot.at(x, y)));
        if shot.is_some_and(|shot| heights.iter().all(|&y| all_at(&shot, y))) {
            return assert!(studio.should_exit().is_none());
        }
        assert!(began.elapsed().as_secs() < 200, "they were never drawn");
        sleep(Duration::from_millis(50));
    }
}

#[test]
fn drawing_works_on_a_thread_of_its_own_with_pipelines_compiled_in_the_background() {
    let plugins = offscreen::plugins().set(RenderPlugin::default());
    let mut studio = Studio::with(plugins.enable::<PipelinedRenderingPlugin>());
    let view = studio.view_3d();
    let burst = studio.play("bursts: [1], lifetime: 0.1, size: 1, look: Billboard(Disc)");
    while !studio.get::<Playback>(burst).has_started() {
        studio.frame();
        sleep(Duration::from_millis(2));
    }
    studio.frame();
    assert_eq!(studio.snap(&view).at(0.0, 0.0), [255; 3]);

    play_red_things(&mut studio, Backend::Cpu, 2.5);
    play_red_things(&mut studio, Backend::Gpu, -2.5);
    wait_for_red_things(&mut studio, &view, &[2.5, -2.5]);
    studio.clear();
    assert_eq!(studio.shoot(&view).lit_area(), 0.0);
}

#[test]
fn a_disabled_effect_and_its_lights_are_dark() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    let effects = play_red_things(&mut studio, Backend::Cpu, 0.0);
    let lamp = format!("{ONE}, position: (0, 4, -2), look: Hidden, lights: (count: 1, range: 2)");
    let lamp = studio.play(&lamp);
    studio.insert_resource(GlobalAmbientLight::NONE);
    let white = MeshMaterial3d(studio.world_mut().add_asset::<StandardMaterial>(Color::WHITE));
    let wall = Mesh3d(studio.world_mut().add_asset(Rectangle::from_length(20.0)));
    studio.spawn((wall, white, Transform::from_xyz(0.0, 0.0, -3.0)));
    wait_for_red_things(&mut studio, &view, &[0.0]);
    let shines = |studio: &mut Studio| studio.snap(&view).at(0.0, 4.0)[1] > 100;
    assert!(shines(&mut studio));

    // An effect as a whole, or only its emitter.
    let emitters = [effects[0], effects[1], effects[2], lamp].map(|it| studio.emitter(it));
    for disabled in [[effects[0], effects[1], effects[2], lamp], emitters] {
        disabled.into_iter().for_each(|entity| studio.change(entity, Disabled));
        studio.frame();
        assert_eq!(studio.snap(&view).lit_area(), 0.0);
        for entity in disabled {
            studio.world_mut().entity_mut(entity).remove::<Disabled>();
        }
        wait_for_red_things(&mut studio, &view, &[0.0]);
        assert!(shines(&mut studio));
    }
}

/// The scene has no `Mesh3d`, since Bevy's preprocessing of one keeps a bind group of the lost device.
#[test]
fn drawing_outlives_a_lost_device() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    play_red_things(&mut studio, Backend::Cpu, 2.5);
    play_red_things(&mut studio, Backend::Gpu, -2.5);
    wait_for_red_things(&mut studio, &view, &[2.5, -2.5]);

    #[derive(Resource)]
    struct WasLost;
    studio.insert_resource(RenderErrorHandler(|_, main_world, _| {
        main_world.insert_resource(WasLost);
        RenderErrorPolicy::Recover(default())
    }));
    let lost = studio.world().resource::<RenderDevice>().clone();
    lost.wgpu_device().destroy();
    // The loss is reported by a poll. Bevy's own systems panic in a frame that starts before that.
    _ = lost.poll(PollType::wait_indefinitely());
    studio.run(0.1);
    assert!(studio.world().contains_resource::<WasLost>());
    wait_for_red_things(&mut studio, &view, &[2.5, -2.5]);
}

#[test]
fn a_flash_that_is_shorter_than_a_frame_has_its_light_for_one() {
    for lifetime in [0.004, 0.016] {
        let mut sim = headless();
        sim.spawn(Camera3d::default());
        let flash = format!("bursts: [1], lifetime: {lifetime}");
        sim.play(&format!("{flash}, look: Hidden, lights: (count: 1)"));
        let mut lit_frames = 0;
        sim.watch(0.3, |sim| {
            for light in sim.all::<PointLight>() {
                lit_frames += usize::from(*sim.get::<Visibility>(light) != Visibility::Hidden);
            }
        });
        assert_eq!(lit_frames, 1, "a life of {lifetime}");
    }
}

/// An app with assets and no renderer.
fn headless() -> Sim {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), bevy::scene::ScenePlugin));
    app.init_asset::<Mesh>().init_asset::<Image>();
    Sim::of(app, 60.0)
}

#[test]
fn lights_are_not_doubled_by_a_saved_world_or_a_clone() {
    let mut sim = headless();
    sim.register_bevy_types();
    sim.register_type::<PointLight>();
    let emitter = Emitter { keep_alive: 5.into(), ..default() };
    let original = sim.spawn((emitter, ParticleLights { count: 2, ..default() }));
    let own = sim.spawn((PointLight::default(), ChildOf(original)));
    sim.run(0.1);
    assert_eq!(sim.all::<PointLight>().len(), 3);

    let saved = sim.save(original);
    sim.load(&saved);
    sim.clone_of(original, true);
    sim.run(0.1);
    assert!(sim.exists(own));
    assert_eq!((sim.all::<Emitter>().len(), sim.all::<PointLight>().len()), (3, 9));
}

#[test]
fn looks_are_serialized_and_their_handles_work_in_scenes() {
    fn round_trip<T: FromReflect + TypePath + PartialEq + std::fmt::Debug>(sim: &Sim, value: T) {
        let registry = sim.world().resource::<AppTypeRegistry>().read();
        let text = ron::to_string(&TypedReflectSerializer::new(&value, &registry)).unwrap();
        let registration = registry
            .get_with_type_path(T::type_path())
            .unwrap_or_else(|| panic!("{}", type_name::<T>()));
        let read = TypedReflectDeserializer::new(registration, &registry)
            .deserialize(&mut ron::Deserializer::from_str(&text).unwrap());
        assert_eq!(T::from_reflect(&*read.unwrap()), Some(value));
    }
    let mut sim = headless();
    let shape = SpriteShape::Texture(Picture::from_rgba(2, 1, (1..=8).collect()).unwrap());
    let shader = Wgsl::new("fn shade(sprite: Sprite) -> vec4f { return sprite.color; }").unwrap();
    round_trip(&sim, Billboard::default());
    round_trip(&sim, Billboard { shape: shape.clone(), shader, ..default() });
    round_trip(&sim, Ribbon { shape, ..default() });
    round_trip(&sim, Solid { shape: SolidShape::Model("rock.glb".into()), ..default() });
    round_trip(&sim, ParticleLights::default());

    let scene = bsn! {
        Billboard { brightness: 2.0 }
        ParticleTexture("spark.png")
        FieldTexture("wind.ktx2")
        ParticleMesh("rock.glb")
        ShapeMesh("floor.glb")
    };
    let entity = sim.world_mut().spawn_scene(scene).unwrap().clone_and_spawn();
    let paths = [
        sim.get::<ParticleTexture>(entity).0.path(),
        sim.get::<FieldTexture>(entity).0.path(),
        sim.get::<ParticleMesh>(entity).0.path(),
        sim.get::<ShapeMesh>(entity).0.path(),
    ];
    let expected = ["spark.png", "wind.ktx2", "rock.glb", "floor.glb"];
    assert_eq!(paths.map(|path| path.unwrap().to_string()), expected);
    assert_eq!(sim.get::<Billboard>(entity).brightness, 2.0);
}

#[test]
fn a_collider_or_a_cloth_that_is_inserted_again_keeps_its_mesh() {
    let mut sim = headless();
    let floor = ShapeMesh(sim.world_mut().add_asset(Plane3d::default().mesh().size(40.0, 40.0)));
    let small = || ParticleCollider::new(ColliderShape::Box(Vec3::splat(0.1)));
    let collider = sim.spawn(floor.clone());
    let cloth = sim.spawn((Cloth::default(), floor, Transform::from_xyz(0.0, 90.0, 0.0)));
    sim.frame();
    for _ in 0..2 {
        sim.world_mut().entity_mut(collider).insert(small());
        sim.world_mut().entity_mut(cloth).insert(Cloth::default());
        let drop = sim.play("position: (9, 1, 0), bursts: [1], lifetime: 9, forces: [Gravity]");
        sim.run(1.5);
        assert!(sim.positions(drop)[0].y > -0.01);
        assert_eq!(sim.pool(cloth).len(), 4);
    }

    // With its mesh taken away before that has loaded, a collider has its own shape.
    let waiting = sim.spawn((small(), ShapeMesh(default()), Transform::from_xyz(0.0, 5.0, 0.0)));
    sim.frame();
    sim.world_mut().entity_mut(waiting).remove::<ShapeMesh>();
    let drop = sim.play("position: (0, 5.2, 0), bursts: [1], lifetime: 9, forces: [Gravity]");
    sim.run(1.0);
    assert!(sim.positions(drop)[0].y > 5.0);
}

#[test]
fn a_component_that_has_no_effect_is_said_once() {
    let mut sim = headless();
    let effect = ParticleEffect(sim.add(read(one_emitter("rate: 1")).unwrap()));
    let (texture, mesh) = (ParticleTexture(default()), ParticleMesh(default()));
    let (sprite, solid) = (Billboard::default(), Solid::default());
    let material = MeshMaterial3d::<StandardMaterial>::default();
    let emitter = |name| (Name::new(name), Emitter { rate: 1.0, ..default() });
    for _ in 0..2 {
        sim.spawn((emitter("idle texture"), texture.clone()));
        sim.spawn((emitter("idle mesh"), sprite.clone(), mesh.clone()));
        sim.spawn((emitter("idle sprite"), sprite.clone(), Ribbon::default()));
        sim.spawn((emitter("idle material"), sprite.clone(), material.clone()));
        sim.spawn((Name::new("idle on root"), effect.clone(), texture.clone()));
        sim.spawn((Name::new("idle lights"), effect.clone(), ParticleLights::default()));
        sim.spawn((emitter("busy texture"), sprite.clone(), texture.clone()));
        sim.spawn((emitter("busy mesh"), solid.clone(), mesh.clone()));
        sim.run(0.1);
    }
    for (name, component) in [
        ("idle texture", "ParticleTexture"),
        ("idle mesh", "ParticleMesh"),
        ("idle sprite", "Billboard"),
        ("idle material", "MeshMaterial3d"),
        ("idle on root", "ParticleTexture"),
        ("idle lights", "ParticleLights"),
    ] {
        let lines = logged(name);
        assert!(matches!(&lines[..], [line] if line.contains(component)), "{name}: {lines:?}");
    }
    sim.spawn(Camera3d::default());
    sim.spawn((emitter("idle softness"), Billboard { soft: 1.0, ..default() }));
    sim.run(3.0);
    assert!(matches!(&logged("idle softness")[..], [line] if line.contains("DepthPrepass")));
    assert_eq!([logged("busy texture"), logged("busy mesh")].concat(), [""; 0]);
}

/// Reads any `.cube` file as a cube.
#[derive(TypePath)]
struct CubeLoader;

impl AssetLoader for CubeLoader {
    type Asset = Mesh;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<Mesh> {
        Ok(Cuboid::default().into())
    }

    fn extensions(&self) -> &[&str] {
        &["cube"]
    }
}

#[test]
fn a_model_is_freed_when_nothing_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["a.cube", "b.cube", "c.cube"];
    names.iter().for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    let mut studio = Studio::with(offscreen::plugins().set(assets));
    studio.register_asset_loader(CubeLoader);
    let held = |studio: &mut Studio| {
        studio.run(0.1);
        names.map(|name| studio.world().resource::<AssetServer>().get_path_id(name).is_some())
    };
    let model = |path: &str| Solid { shape: SolidShape::Model(path.into()), ..default() };

    let emitter = studio.spawn((Emitter { rate: 1.0, ..default() }, model("a.cube")));
    assert_eq!(held(&mut studio), [true, false, false]);
    studio.change(emitter, model("b.cube"));
    assert_eq!(held(&mut studio), [false, true, false]);
    studio.clear();

    // An effect's asset keeps its model, so that each explosion does not load it again.
    let effect = studio.add(read(one_emitter(r#"rate: 1, look: Solid(Model("c.cube"))"#)).unwrap());
    studio.spawn(ParticleEffect(effect.clone()));
    studio.run(0.1);
    studio.clear();
    assert_eq!(held(&mut studio), [false, false, true]);
    drop(effect);
    assert_eq!(held(&mut studio), [false; 3]);
}
