//! Lists the assets that have changed.

use bevy::{
    ecs::{message::MessageCursor, system::SystemParam},
    prelude::*,
};

/// The assets that have arrived or changed since a system last looked.
#[derive(SystemParam)]
pub struct ChangedAssets<'w, 's, A: Asset> {
    events: Option<Res<'w, Messages<AssetEvent<A>>>>,
    cursor: Local<'s, MessageCursor<AssetEvent<A>>>,
    list: Local<'s, Vec<AssetId<A>>>,
}

impl<A: Asset> ChangedAssets<'_, '_, A> {
    /// Their ids. There are none in an app that has no such assets.
    pub fn read(&mut self) -> &[AssetId<A>] {
        self.list.clear();
        let events = self.events.as_ref().map(|events| self.cursor.read(events));
        self.list.extend(events.into_iter().flatten().filter_map(|event| match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
            _ => None,
        }));
        &self.list
    }
}
