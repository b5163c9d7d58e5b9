//! Bevy can save, load, clone and template every setting.

use std::{any::TypeId, collections::HashSet, fmt::Debug};

use bevy::{
    prelude::*,
    reflect::{GetTypeRegistration, TypeRegistry},
    scene::ScenePlugin,
    world_serialization::serde::WorldDeserializer,
};
use bevy_motes::{
    ClothShape, Effect, MeshData, ParticleLights, Picture, Print, Structure, TriangleMesh, Value,
    Wgsl, prelude::*, scenes::Scene,
};
use serde::de::DeserializeSeed;

/// Saves an entity to RON, loads it into another world, and compares the two.
#[track_caller]
fn survives<C>(assets: &AssetServer, component: C)
where
    C: Component + Reflect + GetTypeRegistration + Clone + PartialEq + Debug,
{
    let types = AppTypeRegistry::default();
    types.write().register::<C>();
    let (mut world, mut other) = (World::new(), World::new());
    let entity = world.spawn(component.clone()).id();
    let saved =
        DynamicWorldBuilder::from_world(&world, &types.read()).extract_entity(entity).build();
    let text = saved.serialize(&types.read()).unwrap();

    let loader =
        WorldDeserializer { type_registry: &types.read(), load_from_path: &mut assets.clone() };
    let loaded = loader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap()).unwrap();
    loaded.write_to_world_with(&mut other, &mut default(), &types.read()).unwrap();
    assert_eq!(other.query::<&C>().single(&other).unwrap(), &component);
    assert_eq!(component.reflect_clone().unwrap().downcast_ref(), Some(&component));
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), ScenePlugin));
    app
}

#[test]
fn every_component_is_equal_after_a_save_and_a_load() {
    let assets = &app().world().resource::<AssetServer>().clone();
    survives(assets, Emitter::default());
    survives(assets, Billboard::default());
    survives(assets, Ribbon::default());
    survives(assets, Solid::default());
    survives(assets, Cloth::default());
    survives(assets, ClothSurface::default());
    survives(assets, Collision::default());
    survives(assets, ForceField::default());
    survives(assets, ParticleCollider::default());
    survives(assets, ParticleLights::default());
    survives(assets, SpringLook::default());
    survives(assets, Structure::default());
    survives(assets, Backend::Gpu);
    survives(assets, MotesLayers::layer(3).with(31));

    let picture = Picture::from_rgba(2, 1, vec![1, 2, 3, 0, 250, 251, 252, 128]).unwrap();
    let shader =
        Wgsl::new("fn shade(sprite: Sprite) -> vec4f {\n    return sprite.color;\n}").unwrap();
    let mesh = TriangleMesh::from(MeshData {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::splat(0.1)],
        indices: vec![0, 1, 2],
        uvs: vec![Vec2::ZERO, Vec2::X, Vec2::Y],
        colors: vec![Color::WHITE, Color::hsl(20.0, 0.3, 0.7), Color::srgb(0.1, 0.2, 0.3)],
    });
    survives(
        assets,
        Billboard { shape: SpriteShape::Texture(picture.clone()), shader, ..default() },
    );
    survives(assets, Billboard { shape: SpriteShape::Text("\"π\"".into()), ..default() });
    survives(assets, ClothSurface { print: Print::Texture(picture), ..default() });
    survives(assets, Cloth { shape: ClothShape::Mesh(mesh.clone()), ..default() });
    survives(assets, ParticleCollider::new(ColliderShape::Mesh(mesh)));
    survives(assets, Emitter { lifetime: Value::FOREVER, ..default() });
}

#[derive(Component, Reflect, Clone, PartialEq, Debug)]
#[reflect(Component)]
struct Whole(Effect);

#[test]
fn every_built_in_scene_is_equal_after_a_save_and_a_load() {
    let assets = &app().world().resource::<AssetServer>().clone();
    for scene in Scene::all() {
        survives(assets, Whole(scene.load().unwrap().effect().clone()));
    }
}

#[test]
fn every_settings_type_reflects_its_default() {
    let mut types = TypeRegistry::empty();
    types.register::<Effect>();
    types.register::<MeshData>();
    let own = types.iter().filter(|it| it.type_info().type_path().starts_with("motes_core"));
    let mut seen = HashSet::new();
    for registration in own {
        let name = registration.type_info().type_path();
        assert!(registration.contains::<ReflectDefault>(), "{name}");
        seen.insert(registration.type_id());
    }
    assert!(seen.contains(&TypeId::of::<force::Vortex>()) && seen.contains(&TypeId::of::<Wgsl>()));
}

#[test]
fn settings_can_be_written_in_bsn() {
    let mut app = app();
    let scene = bsn! {
        Emitter { rate: 40.0, lifetime: {1.0..2.0}, collision: Collision { friction: 0.5 } }
        Billboard { blend: Blend::Add }
        Backend::Gpu
        Cloth { damping: 3.0 }
        MotesLayers::layer(2)
    };
    let entity = app.world_mut().spawn_scene(scene).unwrap();
    let collision = Collision { friction: 0.5, ..default() };
    let emitter = Emitter { rate: 40.0, lifetime: (1.0..2.0).into(), collision, ..default() };
    assert_eq!(entity.get(), Some(&emitter));
    assert_eq!(entity.get(), Some(&Billboard { blend: Blend::Add, ..default() }));
    assert_eq!(entity.get(), Some(&Backend::Gpu));
    assert_eq!(entity.get(), Some(&Cloth { damping: 3.0, ..default() }));
    assert_eq!(entity.get(), Some(&MotesLayers::layer(2)));
}
