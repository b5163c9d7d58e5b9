//! Shares what is worked out from meshes among the instances of a model.

use std::sync::{Arc, Weak};

use bevy::prelude::*;
use bevy_mesh::Mesh;

/// Each is freed with the last instance that uses it. `K` is all that it depends on beside its meshes.
pub(crate) struct Shared<K, T>(Vec<(Vec<AssetId<Mesh>>, K, Weak<T>)>);

impl<K, T> Default for Shared<K, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, T> Shared<K, T> {
    pub fn forget(&mut self, changed: &[AssetId<Mesh>]) {
        self.0.retain(|(meshes, _, made)| {
            made.strong_count() > 0 && !meshes.iter().any(|it| changed.contains(it))
        });
    }

    pub fn get_or_make<E>(
        &mut self,
        meshes: Vec<AssetId<Mesh>>,
        key: K,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let known =
            self.0.iter().filter(|it| it.0 == meshes && it.1 == key).find_map(|it| it.2.upgrade());
        if let Some(known) = known {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        self.0.push((meshes, key, Arc::downgrade(&made)));
        Ok(made)
    }
}
