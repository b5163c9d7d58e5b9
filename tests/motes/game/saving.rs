//! An effect is saved, loaded, cloned and templated as a mesh is.

use bevy::{
    asset::uuid::Uuid,
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
    scene::ScenePlugin,
    world_serialization::serde::WorldDeserializer,
};
use bevy_motes::{EffectPart, EffectParts, MotesSettings, PlayState, Storage, prelude::*};
use serde::de::DeserializeSeed;

use crate::{
    harness::*,
    properties::{Random, effects, for_all},
};

const STREAM: &str = "(emitters: [(rate: 100, lifetime: 1)])";

/// An app with an asset server, which knows Bevy's own components.
fn game() -> Sim {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), ScenePlugin));
    let mut sim = Sim::of(app, 60.0);
    sim.register_bevy_types();
    sim
}

impl Sim {
    pub fn register_bevy_types(&mut self) {
        self.register_type::<Name>()
            .register_type::<Transform>()
            .register_type::<ChildOf>()
            .register_type::<Children>()
            .register_type::<Disabled>();
    }

    /// A handle that is the same in every app, and can be written as text.
    fn add_known(&mut self, effect: EffectAsset) -> Handle<EffectAsset> {
        let handle = Handle::from(Uuid::from_u128(14));
        let mut assets = self.world_mut().resource_mut::<Assets<EffectAsset>>();
        assets.insert(&handle, effect).unwrap();
        handle
    }

    /// Saves an entity with all its descendants.
    pub fn save(&self, root: Entity) -> DynamicWorld {
        let mut entities = vec![root];
        for nth in 0.. {
            let Some(&entity) = entities.get(nth) else { break };
            entities.extend(self.world().get::<Children>(entity).into_iter().flatten());
        }
        self.save_only(&entities)
    }

    fn save_only(&self, entities: &[Entity]) -> DynamicWorld {
        let types = self.world().resource::<AppTypeRegistry>().read();
        let builder = DynamicWorldBuilder::from_world(self.world(), &types);
        builder.extract_entities(entities.iter().copied()).build()
    }

    /// Returns the new entity of each old one.
    pub fn load(&mut self, saved: &DynamicWorld) -> EntityHashMap<Entity> {
        let mut map = default();
        saved.write_to_world(self.world_mut(), &mut map).unwrap();
        map
    }

    fn through_text(&self, saved: DynamicWorld) -> DynamicWorld {
        let types = self.world().resource::<AppTypeRegistry>().read();
        let text = saved.serialize(&types).unwrap();
        let mut server = self.world().resource::<AssetServer>();
        let loader = WorldDeserializer { type_registry: &types, load_from_path: &mut server };
        loader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap()).unwrap()
    }

    /// Another game, with all that this one has.
    fn saved_whole(&self, effect: Option<EffectAsset>) -> (Self, EntityHashMap<Entity>) {
        let mut other = game();
        effect.map(|effect| other.add_known(effect));
        let mut saved = DynamicWorld::from_world(self.world());
        // Bevy cannot write its own clocks.
        saved.resources.retain(|resource| resource.represents::<MotesSettings>());
        let saved = other.through_text(saved);
        let map = other.load(&saved);
        (other, map)
    }

    pub fn clone_of(&mut self, entity: Entity, is_linked: bool) -> Entity {
        let mut original = self.world_mut().entity_mut(entity);
        original.clone_and_spawn_with_opt_out(move |builder| _ = builder.linked_cloning(is_linked))
    }

    pub fn alive(&mut self) -> usize {
        self.all::<Particles>().into_iter().map(|pool| self.pool(pool).len()).sum()
    }

    fn count<C: Component>(&mut self) -> usize {
        self.all::<C>().len()
    }
}

fn each_load_and_each_clone_has_one_emitter(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    sim.register_bevy_types();
    let mut effect = sim.play_file(STREAM);
    for round in 0..5 {
        sim.run(1.1);
        within(sim.alive(), 99..=100);
        assert_eq!((sim.count::<Emitter>(), sim.count::<Playback>()), (1, 1), "round {round}");
        let copy = match round {
            0 | 1 => {
                let saved = sim.save(effect);
                sim.load(&saved)[&effect]
            }
            _ => sim.clone_of(effect, round % 2 == 0),
        };
        sim.world_mut().despawn(std::mem::replace(&mut effect, copy));
    }
}

#[test]
fn a_copy_carries_on_with_the_same_particles() {
    let mut sim = game();
    let handle = sim.add_known(read(one_emitter("rate: 100, speed: 2, forces: [Curl]")).unwrap());
    let effect = sim.spawn(ParticleEffect(handle.clone()));
    let seeded = sim.spawn((ParticleEffect(handle), Playback::default().with_seed(5)));
    sim.run(1.5);
    let [whole, alone] = [sim.save(effect), sim.save_only(&[effect])].map(|saved| {
        let saved = sim.through_text(saved);
        sim.load(&saved)[&effect]
    });
    let [clone, seeded_clone] = [effect, seeded].map(|original| sim.clone_of(original, true));
    sim.run(0.1);
    let hash = |effect| sim.pool(effect).state_hash();
    assert_eq!([hash(whole), hash(alone)], [hash(effect); 2]);
    assert_eq!(hash(seeded_clone), hash(seeded));
    // With no seed, a clone is another instance.
    assert_ne!(hash(clone), hash(effect));
    assert_eq!(sim.pool(clone).len(), sim.pool(effect).len());
}

#[test]
fn any_effect_plays_the_same_after_a_save_and_a_load() {
    for_all(25, (effects(), 0..40u32), |(Random(effect), frames)| {
        let asset = EffectAsset::new(effect).unwrap();
        let mut sim = game();
        let handle = sim.add_known(asset.clone());
        let effect = sim.spawn((ParticleEffect(handle), Transform::from_xyz(1.0, 2.0, 3.0)));
        (0..frames).for_each(|_| sim.frame());
        let (mut other, map) = sim.saved_whole(Some(asset));
        for sim in [&mut sim, &mut other] {
            sim.start();
            sim.run(0.1);
        }
        let counts = |sim: &mut Sim| {
            [sim.count::<Particles>(), sim.count::<Particle>(), sim.count::<Spring>(), sim.alive()]
        };
        assert_eq!(counts(&mut other), counts(&mut sim));
        for part in sim.get::<EffectParts>(effect).iter() {
            if let Some(pool) = sim.world().get::<Particles>(part) {
                let name = sim.get::<Name>(part);
                let copy = other.pool(other.part(map[&effect], name));
                assert_eq!(copy.state_hash(), pool.state_hash(), "{name}");
            }
        }
    });
}

#[test]
fn playback_and_parameters_are_saved() {
    let text = r#"(parameters: {"r": 10}, emitters: [(rate: "r", duration: 2, lifetime: 1)])"#;
    let mut sim = game();
    let handle = sim.add_known(read(text).unwrap());
    let bundle = || (ParticleEffect(handle.clone()), EffectParameters::default().with("r", 60.0));
    let finished = sim.spawn(bundle());
    sim.run(4.0);
    let [paused, stopped] = [(); 2].map(|()| sim.spawn(bundle()));
    sim.run(0.5);
    sim.edit::<Playback>(paused).pause();
    sim.edit::<Playback>(stopped).stop();
    sim.run(0.25);

    let (mut other, map) = sim.saved_whole(read(text).ok());
    other.run(0.1);
    let state = |effect| {
        let playback = other.get::<Playback>(map[&effect]);
        (playback.state(), playback.is_finished(), other.pool(map[&effect]).tally().born)
    };
    assert_eq!(state(paused), (PlayState::Paused, false, 30));
    assert_eq!(state(stopped), (PlayState::Stopped, false, 30));
    assert_eq!(state(finished), (PlayState::Playing, true, 0));
    other.edit::<Playback>(map[&finished]).play();
    other.run(0.5);
    assert_eq!(other.pool(map[&finished]).len(), 30);
}

#[test]
fn an_effect_that_has_played_for_long_replays_only_what_is_still_alive() {
    let mut sim = game();
    let effect = sim.play_file(
        r#"(emitters: [(name: "stream", rate: 60, lifetime: 8), (name: "stars", bursts: [7], lifetime: Forever), (name: "early", rate: 60, duration: 30)])"#,
    );
    sim.edit::<Playback>(effect).seek(100.0);
    sim.frame();
    let copy = sim.clone_of(effect, true);
    sim.start();
    let pool = |name| sim.pool(sim.part(copy, name));
    within(pool("stream").len(), 479..=480);
    assert_eq!([pool("stars").len(), pool("early").len()], [7, 0]);
    within(pool("stream").tally().born, 960..=962);
    near(sim.get::<Playback>(copy).time() as f32, 100.0, 0.03);
}

#[test]
fn entities_made_in_code_are_saved_once() {
    let mut sim = game();
    let emitter = Emitter { rate: 60.0, storage: Storage::Entities, ..default() };
    sim.spawn((emitter, Billboard::default()));
    let ball = sim.spawn(Particle { velocity: Vec3::X, ..default() });
    let target = sim.spawn(Transform::from_xyz(0.0, 5.0, 0.0));
    let trail = sim.spawn((Emitter { rate: 30.0, ..default() }, Follows::new(target)));
    sim.run(0.5);
    let entities = sim.count::<Transform>();

    let (mut other, map) = sim.saved_whole(None);
    crate::offscreen::advance(&mut other, default());
    assert_eq!([other.count::<EmittedBy>(), other.count::<Particle>()], [30, 31]);
    assert_eq!(other.count::<Transform>(), entities);
    other.edit::<Transform>(map[&target]).translation.y = 9.0;
    other.run(0.5);
    near3(other.get::<Particle>(map[&ball]).position, Vec3::X, 1e-4);
    near3(other.get::<Transform>(map[&trail]).translation, [0.0, 9.0, 0.0], 0.0);
}

#[test]
fn a_clone_of_an_emitter_or_a_particle_is_one_of_its_own() {
    let mut sim = Sim::new();
    let settings = Emitter { rate: 60.0, storage: Storage::Entities, ..default() };
    let emitter = sim.spawn(Emitter { lifetime: 9.0.into(), ..settings });
    sim.run(0.5);
    let particle = sim.all::<Particle>()[0];
    let [_, loose] = [emitter, particle].map(|original| sim.clone_of(original, true));
    sim.edit::<Particle>(loose).velocity = Vec3::Y;
    sim.run(0.5);
    assert_eq!([sim.count::<EmittedBy>(), sim.count::<Particle>(), sim.alive()], [120, 121, 121]);
    near(
        sim.get::<Particle>(loose).position.y - sim.get::<Particle>(particle).position.y,
        0.5,
        1e-4,
    );
}

#[test]
fn a_part_keeps_what_the_game_has_hung_on_it_and_can_be_saved_alone() {
    let mut sim = game();
    let effect = sim.play_file(STREAM);
    sim.run(0.5);
    let part = sim.emitter(effect);
    let lamp = sim.spawn((Name::new("lamp"), ChildOf(part)));
    let (whole, alone) = (sim.save(effect), sim.save_only(&[part]));
    let (map, lone) = (sim.load(&whole), sim.load(&alone)[&part]);
    sim.run(0.25);
    assert_eq!(sim.get::<ChildOf>(map[&lamp]).parent(), sim.emitter(map[&effect]));
    assert!(sim.world().get::<EffectPart>(lone).is_none());
    assert_eq!([sim.pool(map[&effect]).len(), sim.pool(lone).len()], [75, 25]);
}

#[test]
fn loading_over_the_same_entities_takes_them_back_in_time() {
    let mut sim = game();
    let effect = sim.play("rate: 60, speed: 1, lifetime: 9");
    sim.run(0.5);
    let (saved, then) = (sim.save(effect), sim.pool(effect).state_hash());
    sim.run(0.5);
    let mut same = saved.entities.iter().map(|it| (it.entity, it.entity)).collect();
    saved.write_to_world(sim.world_mut(), &mut same).unwrap();
    crate::offscreen::advance(&mut sim, default());
    assert_eq!((sim.pool(effect).state_hash(), sim.count::<Emitter>()), (then, 1));
}

#[test]
fn a_disabled_effect_is_loaded_disabled() {
    let mut sim = game();
    let effect = sim.play_file(STREAM);
    sim.run(0.5);
    sim.world_mut().entity_mut(effect).insert(Disabled);
    let saved = sim.save(effect);
    let copy = sim.load(&saved)[&effect];
    sim.run(0.5);
    assert_eq!(sim.count::<Emitter>(), 0);
    sim.world_mut().entity_mut(copy).remove::<Disabled>();
    sim.run(0.25);
    assert_eq!((sim.count::<Emitter>(), sim.alive()), (1, 75));
}

#[test]
fn an_effect_is_written_in_bsn_and_saved_by_its_path() {
    let mut sim = game();
    let scene = bsn! {
        #Missile
        Transform::from_xyz(0.0, 2.0, 0.0)
        Children [(
            ParticleEffect("effects/sparks.effect.ron")
            Playback { speed: 2.0 }
            EffectModifiers { scale: 3.0 }
            Follows { target: #Missile }
        )]
    };
    let missile = sim.world_mut().spawn_scene(scene).unwrap().id();
    let effect = sim.get::<Children>(missile)[0];
    sim.start();
    sim.run(0.25);
    assert_eq!(sim.get::<Follows>(effect).target, missile);
    assert!(sim.alive() > 0);

    let (mut other, map) = sim.saved_whole(None);
    other.start();
    assert_eq!(other.count::<Emitter>(), sim.count::<Emitter>());
    near(other.get::<Playback>(map[&effect]).time() as f32, 0.5, 1e-3);
    assert!(other.alive() > 0);
}

on_both_back_ends!(each_load_and_each_clone_has_one_emitter);
