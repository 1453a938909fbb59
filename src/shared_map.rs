//! A persistent ordered map, for the state that a checkpoint copies at every commit.
//!
//! It is an AVL tree, so no recursion here, nor in dropping one, goes deeper than 1.44 log2(n).

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::sync::Arc;
use std::{fmt, iter, mem};

/// A clone shares every node. A change copies the shared nodes on the path to its key, and no others.
#[derive(Clone)]
pub(crate) struct SharedMap<K, V> {
    root: Tree<K, V>,
    len: usize,
}

type Tree<K, V> = Option<Arc<Node<K, V>>>;

#[derive(Clone)]
struct Node<K, V> {
    key: K,
    value: V,
    left: Tree<K, V>,
    right: Tree<K, V>,
    height: u8,
}

impl<K, V> SharedMap<K, V> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// In the order of the keys.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        entries(&self.root)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    pub(crate) fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let mut node = self.root.as_ref()?;
        loop {
            node = match key.cmp(node.key.borrow()) {
                Ordering::Less => node.left.as_ref()?,
                Ordering::Equal => return Some(&node.value),
                Ordering::Greater => node.right.as_ref()?,
            };
        }
    }

    pub(crate) fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    /// The entries on either side of the point where `is_before` turns false, as in `slice::partition_point`.
    pub(crate) fn partition(&self, is_before: impl Fn(&K) -> bool) -> [Option<(&K, &V)>; 2] {
        let (mut tree, mut before, mut after) = (&self.root, None, None);
        while let Some(node) = tree {
            if is_before(&node.key) {
                (before, tree) = (Some((&node.key, &node.value)), &node.right);
            } else {
                (after, tree) = (Some((&node.key, &node.value)), &node.left);
            }
        }
        [before, after]
    }
}

impl<K: Clone + Ord, V: Clone> SharedMap<K, V> {
    /// Returns the value that it replaces.
    pub(crate) fn insert(&mut self, key: K, value: V) -> Option<V> {
        let replaced = insert(&mut self.root, key, value);
        self.len += usize::from(replaced.is_none());
        replaced
    }

    pub(crate) fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        // A miss must not copy a path.
        self.get(key)?;
        self.len -= 1;
        remove(&mut self.root, key)
    }

    pub(crate) fn pop_first(&mut self) -> Option<(K, V)> {
        pop_first(&mut self.root).inspect(|_| self.len -= 1)
    }

    pub(crate) fn get_or_insert_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        if !self.contains_key(&key) {
            self.insert(key.clone(), V::default());
        }
        let mut tree = &mut self.root;
        loop {
            // The key is there by now: this only avoids an `unwrap`.
            let node = Arc::make_mut(tree.get_or_insert_with(|| leaf(key.clone(), V::default())));
            tree = match key.cmp(&node.key) {
                Ordering::Less => &mut node.left,
                Ordering::Equal => return &mut node.value,
                Ordering::Greater => &mut node.right,
            };
        }
    }
}

fn leaf<K, V>(key: K, value: V) -> Arc<Node<K, V>> {
    Arc::new(Node { key, value, left: None, right: None, height: 1 })
}

fn height<K, V>(tree: &Tree<K, V>) -> u8 {
    tree.as_ref().map_or(0, |node| node.height)
}

fn entries<K, V>(mut tree: &Tree<K, V>) -> impl Iterator<Item = (&K, &V)> {
    let mut ancestors = Vec::new();
    iter::from_fn(move || {
        while let Some(node) = tree {
            ancestors.push(node);
            tree = &node.left;
        }
        let node = ancestors.pop()?;
        tree = &node.right;
        Some((&node.key, &node.value))
    })
}

fn insert<K: Clone + Ord, V: Clone>(tree: &mut Tree<K, V>, key: K, value: V) -> Option<V> {
    let Some(top) = tree else {
        *tree = Some(leaf(key, value));
        return None;
    };
    let node = Arc::make_mut(top);
    let replaced = match key.cmp(&node.key) {
        Ordering::Less => insert(&mut node.left, key, value),
        Ordering::Equal => Some(mem::replace(&mut node.value, value)),
        Ordering::Greater => insert(&mut node.right, key, value),
    };
    if replaced.is_none() {
        node.rebalance();
    }
    replaced
}

fn remove<K: Clone + Borrow<Q>, V: Clone, Q: Ord + ?Sized>(tree: &mut Tree<K, V>, key: &Q) -> Option<V> {
    let node = Arc::make_mut(tree.as_mut()?);
    let removed = match key.cmp(node.key.borrow()) {
        Ordering::Less => remove(&mut node.left, key),
        Ordering::Greater => remove(&mut node.right, key),
        Ordering::Equal => {
            let Some((next_key, next_value)) = pop_first(&mut node.right) else {
                let node = Arc::unwrap_or_clone(tree.take()?);
                *tree = node.left;
                return Some(node.value);
            };
            node.key = next_key;
            Some(mem::replace(&mut node.value, next_value))
        }
    };
    node.rebalance();
    removed
}

fn pop_first<K: Clone, V: Clone>(tree: &mut Tree<K, V>) -> Option<(K, V)> {
    let node = Arc::make_mut(tree.as_mut()?);
    if let Some(first) = pop_first(&mut node.left) {
        node.rebalance();
        return Some(first);
    }
    let node = Arc::unwrap_or_clone(tree.take()?);
    *tree = node.right;
    Some((node.key, node.value))
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

impl<K: Clone, V: Clone> Node<K, V> {
    /// The child on `side`, then the other.
    fn children(&mut self, side: Side) -> (&mut Tree<K, V>, &mut Tree<K, V>) {
        match side {
            Side::Left => (&mut self.left, &mut self.right),
            Side::Right => (&mut self.right, &mut self.left),
        }
    }

    fn taller_side(&self, by: u8) -> Option<Side> {
        let (left, right) = (height(&self.left), height(&self.right));
        (left.abs_diff(right) >= by).then_some(if left > right { Side::Left } else { Side::Right })
    }

    fn update_height(&mut self) {
        self.height = 1 + height(&self.left).max(height(&self.right));
    }

    fn rebalance(&mut self) {
        let Some(side) = self.taller_side(2) else { return self.update_height() };
        if let Some(child) = self.children(side).0
            && let Some(inner) = child.taller_side(1).filter(|&inner| inner != side)
        {
            Arc::make_mut(child).rotate_up(inner);
        }
        self.rotate_up(side);
    }

    /// Puts the child on `side` in this node's place.
    fn rotate_up(&mut self, side: Side) {
        let Some(mut lower) = self.children(side).0.take() else { return };
        let old_top = Arc::make_mut(&mut lower);
        mem::swap(self, old_top);
        *old_top.children(side).0 = self.children(side).1.take();
        old_top.update_height();
        *self.children(side).1 = Some(lower);
        self.update_height();
    }
}

/// Skips what the two share, so comparing a map with a changed clone costs about as much as the change did.
fn equal<K: PartialEq, V: PartialEq>(ours: &Tree<K, V>, theirs: &Tree<K, V>) -> bool {
    match (ours, theirs) {
        (Some(a), Some(b)) if Arc::ptr_eq(a, b) => true,
        (Some(a), Some(b)) if a.key == b.key => {
            a.value == b.value && equal(&a.left, &b.left) && equal(&a.right, &b.right)
        }
        _ => entries(ours).eq(entries(theirs)),
    }
}

impl<K: Eq, V: Eq> PartialEq for SharedMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && equal(&self.root, &other.root)
    }
}

impl<K: Eq, V: Eq> Eq for SharedMap<K, V> {}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self { root: None, len: 0 }
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for SharedMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: Clone + Ord, V: Clone> Extend<(K, V)> for SharedMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Clone + Ord, V: Clone> FromIterator<(K, V)> for SharedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        map.extend(entries);
        map
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    fn is_balanced(tree: &Tree<u8, u8>) -> bool {
        tree.as_ref().is_none_or(|node| {
            let (left, right) = (height(&node.left), height(&node.right));
            let fits = left.abs_diff(right) < 2 && node.height == 1 + left.max(right);
            fits && is_balanced(&node.left) && is_balanced(&node.right)
        })
    }

    proptest! {
        #[test]
        fn map_and_its_clones_agree_with_btree_map(steps in prop::collection::vec((0..9, 0..48u8, 0..2u8), 0..200)) {
            let (mut map, mut model, mut clones) = (SharedMap::default(), BTreeMap::new(), Vec::new());
            for (step, key, value) in steps {
                match step {
                    0..4 => assert_eq!(map.insert(key, value), model.insert(key, value)),
                    4 | 5 => assert_eq!(map.remove(&key), model.remove(&key)),
                    6 => assert_eq!(map.pop_first(), model.pop_first()),
                    7 => assert_eq!(
                        mem::replace(map.get_or_insert_default(key), value),
                        mem::replace(model.entry(key).or_default(), value)
                    ),
                    _ => clones.push((map.clone(), model.clone())),
                }
                assert!(is_balanced(&map.root));
                assert_eq!((map.len(), map.get(&value)), (model.len(), model.get(&value)));
                assert_eq!(map.partition(|&it| it < key), [model.range(..key).next_back(), model.range(key..).next()]);
            }
            assert_eq!(map, model.clone().into_iter().rev().collect());
            for (clone, its_model) in clones {
                assert!(clone.iter().eq(&its_model));
                assert_eq!(clone == map, its_model == model);
            }
        }
    }
}
