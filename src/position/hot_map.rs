//! A map whose latest entry is cheap to change.

use std::hash::{Hash, Hasher};

use crate::shared_map::SharedMap;

/// Keeps the entry that was set last inline, where changing it touches no node that a clone may share.
#[derive(Clone)]
pub(super) struct HotMap<K, V> {
    /// Has the hot entry's key too, with a value that may be out of date.
    map: SharedMap<K, V>,
    hot: Option<(K, V)>,
}

impl<K: Copy + Ord, V: Copy> HotMap<K, V> {
    pub(super) fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    #[inline]
    pub(super) fn hot_mut(&mut self) -> Option<(&K, &mut V)> {
        self.hot.as_mut().map(|(key, value)| (&*key, value))
    }

    fn current(&self, (&key, &value): (&K, &V)) -> (K, V) {
        self.hot.filter(|hot| hot.0 == key).unwrap_or((key, value))
    }

    pub(super) fn get(&self, key: K) -> Option<V> {
        self.map.get(&key).map(|value| self.current((&key, value)).1)
    }

    /// The last entry at or before `key`, and the first after it.
    pub(super) fn around(&self, key: K) -> [Option<(K, V)>; 2] {
        self.map.partition(|other| *other <= key).map(|entry| Some(self.current(entry?)))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (K, V)> {
        self.map.iter().map(|entry| self.current(entry))
    }

    /// The entry becomes the hot one.
    pub(super) fn insert(&mut self, key: K, value: V) {
        self.map.extend(self.hot.replace((key, value)));
        if !self.map.contains_key(&key) {
            self.map.insert(key, value);
        }
    }

    pub(super) fn remove(&mut self, key: K) {
        self.hot.take_if(|hot| hot.0 == key);
        self.map.remove(&key);
    }
}

impl<K, V> Default for HotMap<K, V> {
    fn default() -> Self {
        Self { map: SharedMap::default(), hot: None }
    }
}

impl<K: Copy + Ord, V: Copy + Eq> PartialEq for HotMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<K: Copy + Ord, V: Copy + Eq> Eq for HotMap<K, V> {}

impl<K: Copy + Ord + Hash, V: Copy + Hash> Hash for HotMap<K, V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.map.len().hash(state);
        self.iter().for_each(|entry| entry.hash(state));
    }
}
