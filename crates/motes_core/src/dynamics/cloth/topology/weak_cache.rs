//! A cache that keeps nothing alive.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash},
    sync::{Arc, Weak},
};

/// Finds shared values again for as long as something else owns them.
#[derive(Debug)]
pub(super) struct WeakCache<T> {
    /// The values, by the hash of the key that they were inserted with.
    buckets: HashMap<u64, Vec<Weak<T>>>,
}

impl<T> Default for WeakCache<T> {
    fn default() -> Self {
        Self { buckets: HashMap::new() }
    }
}

impl<T> WeakCache<T> {
    /// Returns the live value with this key that `is_match` accepts, or else builds one.
    ///
    /// Only the key's hash is stored, so that a key holds no memory either. It narrows the search,
    /// and `is_match` decides.
    pub fn get_or_insert_with(
        &mut self,
        key: impl Hash,
        is_match: impl Fn(&T) -> bool,
        build: impl FnOnce() -> T,
    ) -> Arc<T> {
        // Sweeping only when the map would grow costs a constant time for each insertion.
        if self.buckets.len() == self.buckets.capacity() {
            self.buckets.retain(|_, bucket| bucket.iter().any(|value| value.strong_count() > 0));
            self.buckets.reserve(self.buckets.len());
        }
        let hash = self.buckets.hasher().hash_one(key);
        let bucket = self.buckets.entry(hash).or_default();
        bucket.retain(|value| value.strong_count() > 0);
        if let Some(found) = bucket.iter().filter_map(Weak::upgrade).find(|value| is_match(value)) {
            return found;
        }
        let value = Arc::new(build());
        bucket.push(Arc::downgrade(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dead_entries_do_not_pile_up_and_live_ones_are_kept() {
        let mut cache = WeakCache::default();
        let kept = cache.get_or_insert_with(0, |_| true, || 0);
        for key in 1..10_000 {
            assert_eq!(*cache.get_or_insert_with(key, |&value| value == key, || key), key);
        }
        assert!(cache.buckets.len() < 16);
        assert!(Arc::ptr_eq(&kept, &cache.get_or_insert_with(0, |_| true, || 0)));
    }
}
