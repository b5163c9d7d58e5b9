//! Frees unused effects in an app that has no `AssetPlugin`.
//!
//! Bevy's systems for that are private, and need an `AssetServer`. One in the game's world would
//! change what other plugins do. So they run in a small world of their own, which borrows the assets.

use std::sync::Arc;

use bevy::{
    asset::{AssetServerMode, UnapprovedPathMode, io::AssetSourceBuilders},
    ecs::schedule::SingleThreadedExecutor,
    prelude::*,
};

use super::effect_asset::EffectAsset;

#[derive(Resource)]
struct Upkeep(World);

pub(super) fn register(app: &mut App) {
    let mut sources = AssetSourceBuilders::default();
    sources.init_default_source("", None);
    let sources = Arc::new(sources.build_sources(false, false));
    let mode = AssetServerMode::Unprocessed;
    let mut own = App::empty();
    own.init_resource::<AppTypeRegistry>()
        .insert_resource(AssetServer::new(sources, mode, false, UnapprovedPathMode::Forbid))
        .init_asset::<EffectAsset>();
    let mut world = std::mem::take(own.world_mut());
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.init_resource::<Assets<EffectAsset>>()
        .insert_resource(Upkeep(world))
        .add_systems(Last, free_unused.run_if(not(resource_exists::<AssetServer>)));
}

fn free_unused(mut upkeep: ResMut<Upkeep>, mut assets: ResMut<Assets<EffectAsset>>) {
    let (world, assets) = (&mut upkeep.0, assets.bypass_change_detection());
    std::mem::swap(assets, &mut world.resource_mut());
    world.run_schedule(PreUpdate);
    world.run_schedule(PostUpdate);
    std::mem::swap(assets, &mut world.resource_mut());
    world.resource_mut::<Messages<AssetEvent<EffectAsset>>>().clear();
}
