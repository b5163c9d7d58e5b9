//! The trees of boxes in which each particle finds the colliders and force fields that are near it.
//!
//! The CPU does not know where a pool's particles are, so it cannot list those for the pool. It writes
//! one tree for the scene, and one for each effect that has things of its own, which leads on to the
//! scene's.

use bevy::{
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};
use motes_core::collision::Proxy;

use crate::{
    commands::PassBuilder,
    layout::{Node, Words},
};

/// Up to this many items are tested one after another, in the order in which they were written.
const FEW: usize = 8;
const EVERYWHERE: Aabb3d = Aabb3d { min: Vec3A::NEG_INFINITY, max: Vec3A::INFINITY };

/// A tree that has been written.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tree {
    root: Option<u32>,
    /// The layers that have an item, and those that have more than one.
    layers: u32,
    crowded_layers: u32,
}

impl Tree {
    /// The address of its first node, if it has anything on these layers.
    pub fn root_for(&self, layers: u32) -> Option<u32> {
        self.root.filter(|_| self.layers & layers != 0)
    }

    /// Whether it may have more than one item on these layers.
    pub fn has_several_for(&self, layers: u32) -> bool {
        self.crowded_layers & layers != 0 || (self.layers & layers).count_ones() > 1
    }
}

/// The items of the next tree, each as the address of its record.
#[derive(Default)]
pub(super) struct TreeBuilder {
    items: Vec<(u32, Proxy)>,
    nodes: Vec<Node>,
}

impl TreeBuilder {
    pub fn add(&mut self, address: u32, proxy: Proxy) {
        self.items.push((address, proxy));
    }

    /// Writes a tree of the items that have been added, after which a search goes on to `rest`.
    pub fn finish(&mut self, pass: &mut PassBuilder, rest: Tree) -> Tree {
        if self.items.is_empty() {
            return rest;
        }
        let mut tree = rest;
        for (_, proxy) in &self.items {
            tree.crowded_layers |= tree.layers & proxy.scope.layers;
            tree.layers |= proxy.scope.layers;
        }
        let is_few = self.items.len() <= FEW;
        let is_boxed = |proxy: &Proxy| proxy.aabb.is_some() && !is_few;
        self.items.sort_unstable_by_key(|(address, proxy)| (is_boxed(proxy), *address));
        let first_boxed = self.items.partition_point(|(_, proxy)| !is_boxed(proxy));
        let (listed, boxed) = self.items.split_at_mut(first_boxed);
        add_leaves(&mut self.nodes, listed);
        add_subtree(&mut self.nodes, boxed);
        self.items.clear();

        let (start, count) = (pass.reserve::<Node>(0), self.nodes.len() as u32);
        let address_of = |index: u32| {
            if index < count { Some(start + index * Node::COUNT as u32) } else { rest.root }
        };
        pass.list(self.nodes.drain(..).map(|it| Node { next: it.next.and_then(address_of), ..it }));
        Tree { root: Some(start), ..tree }
    }
}

/// Until the nodes are written, the `next` of each is an index among them.
fn add_leaves(nodes: &mut Vec<Node>, items: &[(u32, Proxy)]) {
    for &(address, proxy) in items {
        let Aabb3d { min, max } = box_of(&proxy);
        let (layers, next) = (proxy.scope.layers, Some(nodes.len() as u32 + 1));
        nodes.push(Node { low: min.into(), high: max.into(), layers, item: Some(address), next });
    }
}

/// Splits the items at their median, along the axis on which they spread most.
fn add_subtree(nodes: &mut Vec<Node>, items: &mut [(u32, Proxy)]) {
    if items.len() <= 2 {
        return add_leaves(nodes, items);
    }
    let (mut aabb, mut layers) = (box_of(&items[0].1), 0);
    for (_, proxy) in &*items {
        aabb = aabb.merge(&box_of(proxy));
        layers |= proxy.scope.layers;
    }
    let (axis, half, own) = (aabb.half_size().max_position(), items.len() / 2, nodes.len());
    nodes.push(Node { low: aabb.min.into(), high: aabb.max.into(), layers, ..default() });
    let center = |item: &(u32, Proxy)| box_of(&item.1).center()[axis];
    items.select_nth_unstable_by(half, |a, b| center(a).total_cmp(&center(b)));
    let (first, second) = items.split_at_mut(half);
    add_subtree(nodes, first);
    add_subtree(nodes, second);
    nodes[own].next = Some(nodes.len() as u32);
}

fn box_of(proxy: &Proxy) -> Aabb3d {
    proxy.aabb.unwrap_or(EVERYWHERE)
}
