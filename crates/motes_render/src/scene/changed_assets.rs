//! Lists the assets that have changed.

use bevy::{ecs::system::SystemParam, prelude::*};

/// The assets that have arrived or changed since a system last looked.
#[derive(SystemParam)]
pub(crate) struct ChangedAssets<'w, 's, A: Asset> {
    events: MessageReader<'w, 's, AssetEvent<A>>,
    list: Local<'s, Vec<AssetId<A>>>,
}

impl<A: Asset> ChangedAssets<'_, '_, A> {
    pub fn read(&mut self) -> &[AssetId<A>] {
        self.list.clear();
        self.list.extend(self.events.read().filter_map(|event| match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
            _ => None,
        }));
        &self.list
    }
}
