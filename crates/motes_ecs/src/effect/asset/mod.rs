//! Effects as assets.

mod bundle;
mod effect_asset;
mod loader;
mod paths;
mod processor;
mod upkeep;
#[cfg(all(feature = "hot_reload", not(target_family = "wasm")))]
mod watch;

use bevy::prelude::*;

pub use self::effect_asset::EffectAsset;

#[derive(Resource)]
struct Registered;

/// Registers the asset and its loader, if there is an asset server. Without one, effects can
/// still be added to `Assets` by hand.
pub(crate) fn register_asset(app: &mut App) {
    if app.world().contains_resource::<Registered>() {
        return;
    }
    if !app.world().contains_resource::<AssetServer>() {
        if !app.world().contains_resource::<Assets<EffectAsset>>() {
            upkeep::register(app);
        }
        return;
    }
    let loader = loader::EffectLoader {
        last_good: default(),
        #[cfg(all(feature = "hot_reload", not(target_family = "wasm")))]
        watcher: watch::register(app),
    };
    app.insert_resource(Registered).init_asset::<EffectAsset>().register_asset_loader(loader);
}

/// Does what needs the game's other plugins. `AssetPlugin` may have been added after this one.
pub(crate) fn finish_asset(app: &mut App) {
    register_asset(app);
    processor::register(app);
}
