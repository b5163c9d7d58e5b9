//! What is drawn follows what is alive.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::RenderLayers,
    prelude::*,
    render::{RenderPlugin, render_resource::*},
};
use bevy_motes::{ParticleMesh, ParticleTexture, prelude::*};

use super::*;

fn square(size: f32) -> (Emitter, Billboard) {
    let emitter =
        Emitter { keep_alive: 1.into(), lifetime: 99.0.into(), size: size.into(), ..default() };
    (emitter, Billboard { shape: SpriteShape::Square, ..default() })
}

fn a_despawned_or_hidden_effect_leaves_the_empty_scene(backend: Backend) {
    let mut studio = Studio::on(backend);
    studio.insert_resource(ClearColor(Color::srgb(0.3, 0.3, 0.3)));
    let views = [studio.view_2d(), studio.view_3d()];
    let empty = studio.shoot(&views[0]);
    let sprites = ["Opaque", "Alpha", "Add", "Premultiplied", "Multiply"]
        .map(|blend| format!("Billboard(blend: {blend})"));
    for look in sprites.into_iter().chain(["Solid".into()]) {
        let effect =
            studio.play(&format!(r##"rate: 600, speed: 9, size: 2, color: "#f00", look: {look}"##));
        assert!(views.iter().all(|view| studio.shoot(view) != empty), "{look} is not drawn");
        studio.change(effect, Visibility::Hidden);
        let born = studio.pool(effect).tally().born;
        assert!(studio.shoot(&views[1]) == empty && studio.pool(effect).tally().born > born);
        studio.change(effect, Visibility::Inherited);
        studio.frame();
        studio.clear();
        assert!(views.iter().all(|view| studio.shoot(view) == empty), "{look} is still drawn");
    }
}

fn effects_may_be_spawned_from_anywhere(backend: Backend) {
    #[derive(Event)]
    struct Go;
    #[derive(Resource)]
    struct Handy(Handle<EffectAsset>);
    fn spawn(mut commands: Commands, handle: Res<Handy>) {
        commands.spawn(ParticleEffect(handle.0.clone()));
        commands.spawn(ParticleEffect(handle.0.clone())).despawn();
    }
    let mut studio = Studio::on(backend);
    let view = studio.view_3d();
    let handle = studio.add(read(one_emitter("rate: 600")).unwrap());
    studio.spawn(ParticleEffect(handle.clone()));
    studio.shoot(&view);
    studio.insert_resource(Handy(handle));
    studio.add_systems(First, spawn.run_if(run_once));
    studio.add_systems(
        Update,
        (spawn, |mut commands: Commands| commands.trigger(Go)).run_if(run_once),
    );
    studio.add_systems(FixedUpdate, spawn.run_if(run_once));
    studio.add_systems(PostUpdate, spawn.run_if(run_once));
    studio.add_systems(Last, spawn.run_if(run_once));
    studio
        .add_observer(|_: On<Go>, commands: Commands, handle: Res<Handy>| spawn(commands, handle));
    studio.frame();
    studio.frame();
    let effects = studio.all::<ParticleEffect>();
    assert_eq!(effects.len(), 7);
    assert!(effects.iter().all(|&effect| !studio.pool(effect).is_empty()));
}

fn effects_that_differ_only_in_texture_keep_their_own(backend: Backend) {
    let mut studio = Studio::on(backend);
    let view = studio.view_3d();
    let colors = [(-3.0, [255, 0, 0]), (0.0, [0, 255, 0]), (3.0, [0, 0, 255])];
    for (x, [r, g, b]) in colors {
        let format = TextureFormat::Rgba8UnormSrgb;
        let image = Image::new_fill(
            default(),
            TextureDimension::D2,
            &[r, g, b, 255],
            format,
            RenderAssetUsages::all(),
        );
        let texture =
            ParticleTexture(studio.world_mut().resource_mut::<Assets<Image>>().add(image));
        studio.spawn((square(2.0), texture, Transform::from_xyz(x, 0.0, 0.0)));
    }
    let shot = studio.shoot(&view);
    colors.iter().for_each(|(x, color)| assert_eq!(shot.at(*x, 0.0), *color));
}

fn a_short_burst_in_a_cold_app_is_seen_whole(backend: Backend) {
    // Pipelines compile in the background here, as in a game.
    let mut studio = Studio(
        Sim::of(Studio::bare(offscreen::plugins().set(RenderPlugin::default())), 60.0)
            .using(backend),
    );
    let view = studio.view_3d();
    let effect = studio
        .play("bursts: [500], lifetime: 0.2, shape: Box(8, 8, 0), look: Billboard(shape: Square)");
    studio.frame();
    while studio.pool(effect).tally().born == 0 {
        studio.frame();
        std::thread::sleep(Duration::from_millis(2));
    }
    // Each covers one pixel of 6,400, so about 19 land on one that is lit already.
    within(studio.snap(&view).lit_area(), 4.65..=5.0);
}

fn bounds_follow_the_particles_and_their_size(backend: Backend) {
    let mut studio = Studio::on(backend);
    let view = studio.view_3d();
    let straddling = studio.spawn((square(10.0), Transform::from_xyz(7.0, 0.0, 0.0)));
    near(studio.shoot(&view).lit_area(), 30.0, 0.1);

    // Its particle stays behind in the world, and so does the box.
    studio.change(straddling, Transform::from_xyz(500.0, 0.0, 0.0).with_scale(Vec3::ZERO));
    near(studio.shoot(&view).lit_area(), 30.0, 0.1);

    studio.clear();
    let unseen = studio.play("bursts: [9], lifetime: 1, position: (90, 0, 90)");
    studio.shoot(&view);
    assert_eq!(studio.stats().uploaded, 0);
    let left = 1.0 - studio.get::<Playback>(unseen).time();
    studio.run(left - 1.0 / 60.0);
    assert!(!studio.get::<Playback>(unseen).is_finished());
    // The GPU's news is a little late.
    studio.run(if backend == Backend::Cpu { 1.0 } else { 4.0 } / 60.0);
    assert!(studio.get::<Playback>(unseen).is_finished());
}

#[test]
fn instances_of_one_look_share_a_draw_call_and_finished_ones_cost_none() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    for blend in [Blend::Add, Blend::Alpha, Blend::Opaque] {
        studio.clear();
        for index in 0..2000 {
            let (emitter, sprite) = square(0.1);
            let at = vec3(
                (index % 50) as f32 * 0.2 - 4.95,
                (index / 50) as f32 * 0.2 - 4.95,
                (index % 7) as f32,
            );
            studio.spawn((
                Emitter { lifetime: 0.5.into(), duration: 0.1, ..emitter },
                Billboard { blend, ..sprite },
                Transform::from_translation(at),
            ));
        }
        near(studio.shoot(&view).lit_area(), 20.0, 0.0);
        let stats = studio.stats();
        assert_eq!((stats.draw_calls, stats.uploaded), (1, 2000), "{blend:?}");
    }
    studio.run(0.5);
    assert_eq!(studio.stats(), DrawStats::default());
}

fn layers_choose_cameras_and_each_sees_a_full_quad(backend: Backend) {
    let mut studio = Studio::on(backend);
    let [front, side, blind] = [(); 3].map(|()| studio.view_3d());
    studio.change(front.camera, RenderLayers::layer(2));
    let from_side = Transform::from_xyz(20.0, 0.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y);
    studio.change(side.camera, (RenderLayers::from_layers(&[1, 2]), from_side));
    let effect = studio.play(&format!("{ONE}, size: 4, look: Billboard(shape: Square)"));
    studio.change(effect, RenderLayers::layer(2));
    assert_eq!([front, side, blind].map(|view| studio.shoot(&view).lit_area()), [16.0, 16.0, 0.0]);
    assert_eq!(studio.pool(effect).tally().born, 1);
}

fn a_blended_mesh_hides_what_is_behind_it_and_not_what_is_in_front(backend: Backend) {
    let mut studio = Studio::on(backend);
    let view = studio.view_3d();
    let glass = StandardMaterial {
        base_color: Color::BLACK,
        alpha_mode: AlphaMode::Blend,
        unlit: true,
        ..default()
    };
    let glass = studio.world_mut().resource_mut::<Assets<StandardMaterial>>().add(glass);
    let pane = studio.world_mut().resource_mut::<Assets<Mesh>>().add(Rectangle::new(10.0, 10.0));
    studio.spawn((Mesh3d(pane), MeshMaterial3d(glass)));
    for offset in [-2.0, 2.0] {
        studio.spawn((square(2.0), Transform::from_xyz(offset, 0.0, offset)));
    }
    let shot = studio.shoot(&view);
    assert_eq!([shot.at(-2.0, 0.0), shot.at(2.0, 0.0)], [[0; 3], [255; 3]]);
}

#[test]
fn in_2d_effects_are_layered_among_sprites_by_z_and_then_by_file_order() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    studio.spawn((
        Sprite::from_color(Color::srgb(0.0, 0.0, 1.0), vec2(10.0, 1.0)),
        Transform::from_xyz(0.0, 0.0, 1.0),
    ));
    studio.play_file(&format!(
        r##"(emitters: [({ONE}, size: 8, color: "#f00", look: Billboard(Square)), ({ONE}, size: 6, color: "#0f0", look: Billboard(Disc))])"##
    ));
    studio.spawn((square(0.5), Transform::from_xyz(0.0, 0.0, 2.0)));
    let shot = studio.shoot(&view);
    let expected = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]];
    assert_eq!(
        [shot.at(3.5, 3.5), shot.at(0.0, 2.0), shot.at(2.0, 0.0), shot.at(0.0, 0.0)],
        expected
    );
}

fn nothing_is_drawn_beneath_a_thin_slab(backend: Backend) {
    let mut studio = Studio(Sim::of(Studio::bare(offscreen::plugins()), 144.0).using(backend));
    let view = studio.view_3d();
    studio.spawn(ParticleCollider::new(ColliderShape::Box(vec3(99.0, 0.01, 99.0))));
    studio.play(
        "position: (0, 7, 0), shape: Box(8, 12, 0), bursts: [10000], lifetime: 9, velocity: (y: -100), \
        collision: (restitution: 0.1), look: Billboard(Square)",
    );
    studio.run(2.0 / 144.0);
    for _ in 0..20 {
        studio.frame();
        let shot = studio.snap(&view);
        let mut below = shot.0.enumerate_pixels().filter(|(_, y, _)| *y >= 50);
        assert!(shot.lit_area() > 1.0 && below.all(|(.., pixel)| pixel.0 == [0; 3]));
    }
}

on_both_back_ends!(
    a_despawned_or_hidden_effect_leaves_the_empty_scene,
    effects_may_be_spawned_from_anywhere,
    effects_that_differ_only_in_texture_keep_their_own,
    a_short_burst_in_a_cold_app_is_seen_whole,
    bounds_follow_the_particles_and_their_size,
    layers_choose_cameras_and_each_sees_a_full_quad,
    a_blended_mesh_hides_what_is_behind_it_and_not_what_is_in_front,
    nothing_is_drawn_beneath_a_thin_slab,
);

#[test]
fn an_entity_has_the_first_of_its_looks_and_keeps_the_last_valid_one() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let emitter = studio.spawn(square(4.0));
    let area = |studio: &mut Studio| studio.shoot(&view).lit_area();
    near(area(&mut studio), 16.0, 0.1);

    // The sphere's smoothed edge adds about half a pixel to its radius.
    let disc = std::f32::consts::PI * 2.05 * 2.05;
    studio.change(emitter, Solid { shadows: false, ..default() });
    near(area(&mut studio), disc, 0.4);
    let cube = studio.world_mut().add_asset(Cuboid::from_length(0.5));
    studio.change(emitter, ParticleMesh(cube));
    near(area(&mut studio), 4.0, 0.1);
    studio.world_mut().entity_mut(emitter).remove::<ParticleMesh>();
    near(area(&mut studio), disc, 0.4);
    studio.edit::<Solid>(emitter).roughness = -1.0;
    near(area(&mut studio), disc, 0.4);

    // A change to a look that is not in use shows when the other is taken away.
    studio.edit::<Billboard>(emitter).aspect = 0.5;
    studio.frame();
    studio.world_mut().entity_mut(emitter).remove::<Solid>();
    near(area(&mut studio), 8.0, 0.1);
    studio.world_mut().entity_mut(emitter).remove::<Billboard>();
    near(area(&mut studio), 0.0, 0.0);
}

#[test]
fn opaque_looks_on_both_back_ends_are_all_drawn() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    for (y, backend) in [(-2.0, Backend::Cpu), (2.0, Backend::Gpu)] {
        for x in [-3.0, 0.0, 3.0] {
            let (emitter, sprite) = square(1.0);
            let sprite = Billboard { blend: Blend::Opaque, ..sprite };
            studio.spawn((emitter, sprite, backend, Transform::from_xyz(x, y, 0.0)));
        }
    }
    studio.start();
    near(studio.shoot(&view).lit_area(), 6.0, 0.1);
    assert_eq!(studio.stats().draw_calls, 2);
}
