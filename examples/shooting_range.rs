//! A shooting range. Bullets and missiles are particles, and each hit message plays an impact in
//! the colour of what it struck. Aim with the pointer, and click to fire a missile.

use bevy::{core_pipeline::prepass::DepthPrepass, post_process::bloom::Bloom, prelude::*};
use bevy_motes::{Facing, Response, prelude::*};

/// What bullets and missiles do at a collider.
fn strike() -> Collision {
    Collision { response: Response::Kill, radius: 0.0, report_hits: true, ..default() }
}

#[derive(Resource)]
struct Effects {
    /// One entity plays every impact.
    impacts: Entity,
    missile: Handle<EffectAsset>,
}

#[derive(Component)]
struct Gun;

/// The colour of the dust that a hit knocks off.
#[derive(Component)]
struct Dust(Color);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.03, 0.04, 0.06)))
        .add_systems(Startup, (build_range, arm))
        .add_systems(Update, (aim, launch, show_hits).chain())
        .run();
}

fn build_range(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let eye = Transform::from_xyz(0.0, 1.7, 5.0).looking_at(vec3(0.0, 1.0, -2.0), Vec3::Y);
    // The depth prepass lets the dust meet the walls softly.
    commands.spawn((Camera3d::default(), Bloom::NATURAL, DepthPrepass, eye));
    let sun = DirectionalLight { illuminance: 900.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::IDENTITY.looking_to(vec3(0.5, -1.0, -0.7), Vec3::Y)));

    let mut block = |size: Vec3, place: Transform, color: Color| {
        commands.spawn((
            ParticleCollider::new(ColliderShape::Box(size)),
            Dust(color),
            Mesh3d(meshes.add(Cuboid::from_size(size))),
            MeshMaterial3d(materials.add(color)),
            place,
        ));
    };
    block(vec3(30.0, 0.2, 20.0), Transform::from_xyz(0.0, -0.1, 0.0), Color::srgb(0.4, 0.4, 0.42));
    block(vec3(30.0, 6.0, 0.2), Transform::from_xyz(0.0, 3.0, -5.0), Color::srgb(0.5, 0.48, 0.45));
    for (x, hue) in [(-2.4, 10.0), (0.0, 130.0), (2.4, 215.0)] {
        let place = Transform::from_xyz(x, 0.9, -2.0).with_rotation(Quat::from_rotation_y(0.2 * x));
        block(vec3(1.3, 1.8, 0.4), place, Color::hsl(hue, 0.6, 0.55));
    }
}

fn arm(mut commands: Commands, assets: Res<AssetServer>) {
    let impact = ParticleEffect(assets.load("effects/impact.effect.ron"));
    let impacts = commands.spawn((impact, Playback::on_demand())).id();
    let missile = assets.load("effects/magic-missile.effect.ron");
    // An idle instance has the missile's shaders compiled before the first shot.
    commands.spawn((ParticleEffect(missile.clone()), Playback::on_demand()));
    commands.insert_resource(Effects { impacts, missile });
    commands.spawn((
        Gun,
        Emitter {
            rate: 7.0,
            velocity: bevy_motes::Value3::new(-1.0..1.0, -1.0..1.0, -60.0),
            size: 0.025.into(),
            color: Color::srgb(1.0, 0.7, 0.3).into(),
            collision: strike(),
            ..default()
        },
        Billboard {
            blend: Blend::Add,
            brightness: 12.0,
            facing: Facing::Velocity(0.03),
            ..default()
        },
        Transform::from_xyz(0.6, 1.2, 4.0),
    ));
}

/// With the pointer outside the window, the gun sweeps the targets.
fn aim(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut gun: Single<&mut Transform, With<Gun>>,
    time: Res<Time>,
) {
    let (camera, eye) = *camera;
    let ray = window.cursor_position().and_then(|at| camera.viewport_to_world(eye, at).ok());
    let sweep = vec3(3.2 * (0.7 * time.elapsed_secs()).sin(), 1.0, -2.0);
    gun.look_at(ray.map_or(sweep, |ray| ray.get_point(7.0)), Vec3::Y);
}

fn launch(
    buttons: Res<ButtonInput<MouseButton>>,
    gun: Single<&Transform, With<Gun>>,
    effects: Res<Effects>,
    mut commands: Commands,
) {
    if buttons.just_pressed(MouseButton::Left) {
        let flight = Particle { velocity: gun.forward() * 7.0, lifetime: 4.0, ..default() };
        let missile = commands.spawn((flight, strike(), **gun)).id();
        // The missile is despawned when it hits, and its trail plays out.
        commands.spawn((
            ParticleEffect(effects.missile.clone()),
            EffectParameters::default().with("circle", 0.0).with("turning", 0.0),
            EffectModifiers { scale: 0.6, ..default() },
            Follows::new(missile),
        ));
    }
}

fn show_hits(
    mut hits: MessageReader<ParticleHit>,
    mut bursts: MessageWriter<EffectBurst>,
    (surfaces, guns): (Query<&Dust>, Query<(), With<Gun>>),
    effects: Res<Effects>,
) {
    for hit in hits.read() {
        let burst = EffectBurst::new(effects.impacts, hit.position).with_normal(hit.normal);
        let tint = surfaces.get(hit.collider).map_or(Color::WHITE, |dust| dust.0);
        let scale = if guns.contains(hit.source.emitter) { 0.7 } else { 2.5 };
        bursts.write(burst.with_tint(tint).with_scale(scale));
    }
}
