//! A steady fountain: life about 2 s (±10%), gravity, drag, and size and colour over life.

use bevy::prelude::*;

use bevy_motes::{DrawStats, MotesPlugin, Particles, Storage};

use crate::{
    app::{MainWorld, Reach},
    measure::Side,
    offscreen,
};

pub const LIFE: f32 = 2.0;
pub const SPEED: f32 = 10.0;
pub const GRAVITY: f32 = 9.81;
pub const DRAG: f32 = 0.3;
pub const COLORS: [LinearRgba; 2] =
    [LinearRgba::new(1.0, 0.6, 0.2, 1.0), LinearRgba::new(1.0, 0.0, 0.0, 0.0)];
pub const SIZES: [f32; 2] = [1.0, 0.2];
pub const WARM_UP: f32 = 1.5 * LIFE;

#[derive(Clone, Copy)]
pub struct Fountains {
    pub count: u32,
    /// The live particles of each.
    pub live: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    /// As many, with an eighth of the life.
    Sparks,
    /// With curl noise and a floor.
    Turbulent,
    /// With the built-in `Vortex`.
    Vortex,
    /// With the same force, written as a formula.
    Formula,
    Entities,
}

/// The count, the memory and the hash of all that Motes has on the CPU.
pub fn census(world: &mut World) -> String {
    let mut pools = world.query::<&Particles>();
    let (live, bytes, hash) = pools.iter(world).fold((0, 0, 0), |(live, bytes, hash), pool| {
        (live + pool.len(), bytes + pool.memory(), hash ^ pool.state_hash())
    });
    assert!(live > 0, "nothing is alive");
    format!("{live} live, {:.1} bytes each, hash {hash:016x}", bytes as f32 / live as f32)
}

fn add_camera(world: &mut World, reach: Reach) {
    if reach == Reach::Extraction {
        let target = offscreen::target(world, UVec2::splat(64));
        world.spawn((Camera2d, target));
    }
}

impl Fountains {
    pub fn rate(self) -> f32 {
        self.live as f32 / LIFE
    }

    /// A square grid, about the origin.
    pub fn places(self) -> impl Iterator<Item = Transform> {
        let side = (self.count as f32).sqrt().ceil() as u32;
        (0..self.count).map(move |nth| {
            let at = (uvec2(nth % side, nth / side).as_vec2() + 0.5) / side as f32 - 0.5;
            Transform::from_xyz(20.0 * at.x, 0.0, 8.0 * at.y)
        })
    }

    pub fn emitter(self) -> bevy_motes::Emitter {
        use bevy_motes::prelude::*;
        Emitter {
            rate: self.rate(),
            capacity: self.live + self.live / 2,
            lifetime: (0.9 * LIFE..1.1 * LIFE).into(),
            shape: shape::Cone { angle: 15.0, ..default() }.into(),
            speed: (0.8 * SPEED..1.2 * SPEED).into(),
            size_over_life: OverLife::linear(SIZES[0], SIZES[1]),
            color_over_life: OverLife::linear(COLORS[0].into(), COLORS[1].into()),
            forces: vec![
                force::Gravity { acceleration: Vec3::NEG_Y * GRAVITY }.into(),
                force::Drag { rate: DRAG }.into(),
            ],
            ..default()
        }
    }

    pub fn motes(self, plugin: MotesPlugin, kind: Kind, reach: Reach) -> Box<dyn Side> {
        use bevy_motes::prelude::*;
        let mut emitter = self.emitter();
        match kind {
            Kind::Plain => {}
            Kind::Sparks => {
                emitter.rate *= 8.0;
                emitter.lifetime = (0.9 * LIFE / 8.0..1.1 * LIFE / 8.0).into();
            }
            Kind::Turbulent => emitter.forces.push(Force::Curl(default())),
            Kind::Vortex => emitter.forces.push(Force::Vortex(default())),
            Kind::Formula => {
                emitter.forces.push(Force::Wind(default()));
                emitter.drivers.set("forces[2].x", "10 * normalize(position.xz).y");
                emitter.drivers.set("forces[2].z", "-10 * normalize(position.xz).x");
            }
            Kind::Entities => emitter.storage = Storage::Entities,
        }
        let setup = |app: &mut App| {
            let world = app.add_plugins(plugin).world_mut();
            add_camera(world, reach);
            for place in self.places() {
                world.spawn((emitter.clone(), Billboard::default(), place));
            }
            if kind == Kind::Turbulent {
                world
                    .spawn((ParticleCollider::default(), Transform::from_xyz(0.0, -SIZES[0], 0.0)));
            }
        };
        let evidence = |app: &mut App| {
            let census = census(app.world_mut());
            (0..2).for_each(|_| app.update());
            format!("{census}, {} packed", app.world().resource::<DrawStats>().uploaded)
        };
        Box::new(MainWorld::new("bevy_motes", WARM_UP, setup, evidence).reaching(reach))
    }

    pub fn enoki(self, reach: Reach) -> Box<dyn Side> {
        use bevy_enoki::prelude::*;
        let effect = Particle2dEffect {
            // The seconds between batches. Just under a frame gives one batch every frame.
            spawn_rate: 0.016,
            spawn_amount: (self.rate() / 60.0) as u32,
            lifetime: Rval(LIFE, 0.1),
            linear_speed: Some(Rval(SPEED, 0.2)),
            direction: Some(Rval(Vec2::Y, 0.1)),
            gravity_direction: Some(Rval(Vec2::NEG_Y, 0.0)),
            gravity_speed: Some(Rval(GRAVITY, 0.0)),
            linear_damp: Some(Rval(DRAG, 0.0)),
            scale_curve: Some(
                MultiCurve::new().with_point(SIZES[0], 0.0, None).with_point(SIZES[1], 1.0, None),
            ),
            color_curve: Some(
                MultiCurve::new().with_point(COLORS[0], 0.0, None).with_point(COLORS[1], 1.0, None),
            ),
            ..default()
        };
        let setup = |app: &mut App| {
            let world = app.add_plugins(EnokiPlugin).world_mut();
            add_camera(world, reach);
            let handle = world.resource_mut::<Assets<Particle2dEffect>>().add(effect);
            for place in self.places() {
                world.spawn((
                    ParticleSpawner::default(),
                    ParticleEffectHandle(handle.clone()),
                    place,
                ));
            }
        };
        let evidence = |app: &mut App| {
            let world = app.world_mut();
            let mut stores = world.query::<(&ParticleStore, &ViewVisibility)>();
            let (live, seen) = stores.iter(world).fold((0, 0), |(live, seen), (store, view)| {
                (live + store.len(), seen + store.len() * usize::from(view.get()))
            });
            format!("{live} live, {seen} packed")
        };
        Box::new(MainWorld::new("bevy_enoki", WARM_UP, setup, evidence).reaching(reach))
    }

    pub fn firework(self) -> Box<dyn Side> {
        use bevy_firework::{core::*, curve::*, plugin::ParticleSystemPlugin};
        use bevy_utilitarian::prelude::{RandF32, RandVec3};
        let spawner = ParticleSpawner {
            particle_settings: vec![ParticleSettings {
                lifetime: RandF32 { min: 0.9 * LIFE, max: 1.1 * LIFE },
                scale_curve: FireworkCurve::even_samples(SIZES),
                base_color: FireworkGradient::even_samples(COLORS),
                acceleration: Vec3::NEG_Y * GRAVITY,
                linear_drag: DRAG,
                ..default()
            }],
            emission_settings: vec![EmissionSettings {
                emission_pacing: EmissionPacing::rate(self.rate()),
                initial_velocity: RandVec3 {
                    magnitude: RandF32 { min: 0.8 * SPEED, max: 1.2 * SPEED },
                    direction: Vec3::Y,
                    spread: 15f32.to_radians(),
                },
                ..default()
            }],
            ..default()
        };
        let setup = |app: &mut App| {
            _ = app.add_plugins(ParticleSystemPlugin::default()).world_mut().spawn(spawner)
        };
        Box::new(MainWorld::new("bevy_firework", WARM_UP, setup, |app| {
            let world = app.world_mut();
            let mut spawners = world.query::<&ParticleSpawnerData>();
            format!(
                "{} live",
                spawners.iter(world).flat_map(|data| &data.particles).map(Vec::len).sum::<usize>()
            )
        }))
    }
}
