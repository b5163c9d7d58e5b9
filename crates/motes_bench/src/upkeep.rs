//! What the plugin costs beyond its particles: effects that come and go, and no effects at all.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_motes::{prelude::*, scenes::Scene};

use crate::{
    app::{FRAME, MainWorld, start},
    fountain::census,
    measure::{Side, milliseconds},
    offscreen,
};

/// An effect is despawned so many frames after it is spawned.
const STAY: usize = 10;

pub fn churn(plugin: MotesPlugin, count: u32) -> Box<dyn Side> {
    let setup = |app: &mut App| {
        let effect =
            Scene::named("impact").and_then(|scene| scene.load().ok()).expect("it is built in");
        let handle = app.add_plugins(plugin).world_mut().add_asset(effect);
        app.add_systems(
            Update,
            move |mut commands: Commands, mut live: Local<VecDeque<Entity>>| {
                live.extend(
                    (0..count).map(|_| commands.spawn(ParticleEffect(handle.clone())).id()),
                );
                let old = live.len().saturating_sub(STAY * count as usize);
                live.drain(..old).for_each(|effect| commands.entity(effect).despawn());
            },
        );
    };
    Box::new(MainWorld::new("bevy_motes", 1.0, setup, |app| census(app.world_mut())))
}

struct Idle(App, &'static str);

pub fn idle(plugin: Option<MotesPlugin>) -> Box<dyn Side> {
    let name = if plugin.is_some() { "bevy_motes" } else { "no plugin" };
    let app = start(|app| {
        plugin.into_iter().for_each(|plugin| _ = app.add_plugins(plugin));
        let target = offscreen::target(app.world_mut(), UVec2::splat(16));
        app.world_mut().spawn((Camera3d::default(), target, Msaa::Off));
    });
    Box::new(Idle(app, name))
}

impl Side for Idle {
    fn name(&self) -> &'static str {
        self.1
    }

    fn frame(&mut self) -> f64 {
        milliseconds(|| offscreen::advance(&mut self.0, FRAME))
    }

    fn evidence(&mut self) -> String {
        "one camera of 16×16".into()
    }
}
