//! A union-find forest of pools, with a tree for each island.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::effect::Order;

#[derive(Clone, Copy)]
struct Node {
    /// The root of an island is its own parent.
    parent: Entity,
    is_cloth: bool,
    order: Order,
}

#[derive(Default)]
pub(super) struct Forest(EntityHashMap<Node>);

impl Forest {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, pool: Entity) -> bool {
        self.0.contains_key(&pool)
    }

    pub fn pools(&self) -> impl Iterator<Item = Entity> {
        self.0.keys().copied()
    }

    /// Makes a pool an island of its own, unless it is in one.
    pub fn insert(&mut self, pool: Entity, is_cloth: bool, order: Order) {
        self.0.entry(pool).or_insert(Node { parent: pool, is_cloth, order });
    }

    /// The pool that stands for the island of another.
    pub fn root(&self, mut pool: Entity) -> Option<Entity> {
        loop {
            let parent = self.0.get(&pool)?.parent;
            if parent == pool {
                return Some(pool);
            }
            pool = parent;
        }
    }

    /// Finds a pool's root, and makes that the parent of every pool on the way.
    pub fn compress(&mut self, mut pool: Entity) -> Entity {
        self.insert(pool, false, Order::alone(pool));
        let root = self.root(pool).unwrap_or(pool);
        while let Some(node) = self.0.get_mut(&pool).filter(|node| node.parent != root) {
            pool = std::mem::replace(&mut node.parent, root);
        }
        root
    }

    /// Puts two pools in one island, and returns whether they were in different ones.
    ///
    /// An island's contact cache is kept under its root. So balls are preferred for that, and keep
    /// their cache when a cloth comes or goes.
    pub fn join(&mut self, a: Entity, b: Entity) -> bool {
        let mut roots = [a, b].map(|pool| self.compress(pool));
        roots.sort_unstable_by_key(|root| (self.0[root].is_cloth, self.0[root].order));
        if let Some(node) = self.0.get_mut(&roots[1]) {
            node.parent = roots[0];
        }
        roots[0] != roots[1]
    }
}
