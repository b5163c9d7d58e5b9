//! The broad phase: finds the few colliders, force fields or pools that are near a place and on its layers.

use bevy_ecs::component::Component;
use bevy_math::{
    Vec3A,
    bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
};
use parry3d::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};
use smallvec::SmallVec;

use crate::pose::Pose;

/// Up to this many things, testing each is faster than searching a tree.
pub(super) const FEW: usize = 16;

/// The indices of the proxies that a query found, in order.
pub type Found = SmallVec<[u32; FEW]>;

/// Whose particles something acts on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scope {
    /// A bit for each of its layers.
    pub layers: u32,
    /// The one effect that it is for, if it is not for the whole scene.
    pub only_for: Option<u64>,
    /// Those of a physics engine's collider.
    pub physics: Option<PhysicsLayers>,
}

/// A physics engine's collision layers. Two things meet if each is a member of one in the other's filters.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct PhysicsLayers {
    /// A bit for each layer that it is on.
    pub memberships: u32,
    /// A bit for each layer that it meets.
    pub filters: u32,
}

impl Default for PhysicsLayers {
    fn default() -> Self {
        Self { memberships: 1, filters: u32::MAX }
    }
}

impl PhysicsLayers {
    fn meet(self, other: Self) -> bool {
        self.memberships & other.filters != 0 && other.memberships & self.filters != 0
    }
}

/// Whose particles a query is for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Filter {
    /// A bit for each of the pool's layers.
    pub layers: u32,
    /// The pool's effect.
    pub effect: u64,
    /// What a physics engine's colliders take it for.
    pub physics: PhysicsLayers,
}

impl Scope {
    /// Whether it acts on a pool.
    pub fn covers(&self, filter: Filter) -> bool {
        self.layers & filter.layers != 0
            && self.only_for.is_none_or(|only| only == filter.effect)
            && self.physics.is_none_or(|own| own.meet(filter.physics))
    }
}

/// What stands for one thing in the broad phase.
#[derive(Debug, Clone, Copy)]
pub struct Proxy {
    /// Its box in the world. `None` if it is endless.
    pub aabb: Option<Aabb3d>,
    /// Whose particles it acts on.
    pub scope: Scope,
}

/// Where a query looks.
#[derive(Debug, Clone, Copy)]
pub enum Search {
    /// Only for what every query of the pool finds: see [`BroadPhase`].
    Nowhere,
    /// In a box of the world.
    Within(Aabb3d),
    /// For all that can act on the pool.
    Everywhere,
}

/// Proxies, sorted so that a pool pays only for those that are near it.
///
/// Two kinds are found wherever a query looks: what is endless, and an effect's own few things,
/// which are made to be near its particles. The others are found by their boxes. Those are kept
/// fat, as in Box2D, so that the tree is rebuilt only when something has left its box.
#[derive(Debug, Default)]
pub struct BroadPhase {
    proxies: Vec<Proxy>,
    /// Those that are found anywhere, in order of the effect that each is for.
    constant: Vec<(Option<u64>, u32)>,
    /// Likewise those that are found by their boxes.
    boxed: Vec<(Option<u64>, u32)>,
    /// Of `boxed`, if they are more than a few.
    tree: Bvh,
}

impl BroadPhase {
    /// Follows the proxies into a new step. Each is known by its place among them.
    pub fn update(&mut self, proxies: impl ExactSizeIterator<Item = Proxy> + Clone) {
        let holds = |(kept, new): (&Proxy, Proxy)| {
            kept.scope == new.scope
                && match (kept.aabb, new.aabb) {
                    (Some(fat), Some(tight)) => fat.contains(&tight),
                    (fat, tight) => fat.is_none() && tight.is_none(),
                }
        };
        let count = proxies.len();
        if self.proxies.len() == count && self.proxies.iter().zip(proxies.clone()).all(holds) {
            return;
        }
        self.proxies.clear();
        self.proxies.extend(proxies.map(|proxy| Proxy { aabb: proxy.aabb.map(fatten), ..proxy }));
        self.rebuild();
    }

    fn rebuild(&mut self) {
        let Self { proxies, constant, boxed, tree } = self;
        constant.clear();
        constant.extend(proxies.iter().map(|proxy| proxy.scope.only_for).zip(0..));
        constant.sort_unstable();
        boxed.clear();
        for group in constant.chunk_by(|a, b| a.0 == b.0) {
            let is_shared = group[0].0.is_none();
            if is_shared || group.len() > FEW {
                boxed.extend(
                    group.iter().filter(|(_, index)| proxies[*index as usize].aabb.is_some()),
                );
            }
        }
        constant.retain(|entry| boxed.binary_search(entry).is_err());
        if boxed.len() > FEW {
            let leaf = |&(_, index): &(_, u32)| {
                Some((index as usize, to_parry(proxies[index as usize].aabb?)))
            };
            *tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxed.iter().filter_map(leaf));
        }
    }

    /// Whether it has no proxies.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.proxies.is_empty()
    }

    /// Whether what a pool finds may depend on where it looks.
    pub fn depends_on_place(&self, filter: Filter) -> bool {
        for_effect(&self.boxed, filter).next().is_some()
    }

    /// The proxies that are for one effect alone, or with `None` those for the whole scene.
    pub fn owned_by(&self, effect: Option<u64>) -> impl Iterator<Item = (u32, Proxy)> {
        let indices = group(&self.constant, effect).chain(group(&self.boxed, effect));
        indices.map(|index| (index, self.proxies[index as usize]))
    }

    /// The proxies that act on a pool, and may reach into the place that is searched.
    pub fn query(&self, filter: Filter, search: Search) -> Found {
        let mut found = Found::new();
        let mut add = |index: u32| {
            if self.proxies[index as usize].scope.covers(filter) {
                found.push(index);
            }
        };
        for_effect(&self.constant, filter).for_each(&mut add);
        match search {
            Search::Nowhere => {}
            Search::Everywhere => for_effect(&self.boxed, filter).for_each(add),
            Search::Within(aabb) if self.boxed.len() > FEW => {
                self.tree.intersect_aabb(&to_parry(aabb)).for_each(add);
            }
            Search::Within(aabb) => {
                let is_near = |&index: &u32| {
                    self.proxies[index as usize].aabb.is_some_and(|own| own.intersects(&aabb))
                };
                for_effect(&self.boxed, filter).filter(is_near).for_each(add);
            }
        }
        found.sort_unstable();
        found
    }
}

/// The entries of a sorted list that are for the whole scene, or for the filter's effect.
fn for_effect(entries: &[(Option<u64>, u32)], filter: Filter) -> impl Iterator<Item = u32> {
    group(entries, None).chain(group(entries, Some(filter.effect)))
}

fn group(entries: &[(Option<u64>, u32)], effect: Option<u64>) -> impl Iterator<Item = u32> {
    let rest = &entries[entries.partition_point(|entry| entry.0 < effect)..];
    rest[..rest.partition_point(|entry| entry.0 == effect)].iter().map(|&(_, index)| index)
}

/// Room for a thing to move by a tenth of its least width before the tree must know.
fn fatten(aabb: Aabb3d) -> Aabb3d {
    aabb.grow(Vec3A::splat(0.2 * aabb.half_size().min_element() + 0.01))
}

fn to_parry(aabb: Aabb3d) -> Aabb {
    Aabb::new(aabb.min.into(), aabb.max.into())
}

/// The box in the world that holds a box of a pose's frame.
pub fn world_box(pose: &Pose, min: Vec3A, max: Vec3A) -> Aabb3d {
    if *pose == Pose::IDENTITY {
        return Aabb3d { min, max };
    }
    let to_world = pose.to_world();
    let center = to_world.transform_point3a(min.midpoint(max));
    let half = to_world.matrix3.abs() * ((max - min) / 2.0);
    Aabb3d { min: center - half, max: center + half }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Channel, Rng, mix};

    fn random_box(seed: u32) -> Aabb3d {
        let rng = Rng::new(0, seed);
        Aabb3d::new(
            rng.on_sphere(Channel::Shape) * 10.0,
            Vec3A::splat(2.0 * rng.unit(Channel::Size, 0)),
        )
    }

    #[test]
    fn a_query_finds_all_that_touch_it_and_none_that_is_far_or_for_others() {
        let mut broad_phase = BroadPhase::default();
        for count in [0, 3, 40, 400] {
            let proxy = |nth: u32| Proxy {
                aabb: (!nth.is_multiple_of(11)).then_some(random_box(nth + count)),
                scope: Scope {
                    physics: None,
                    layers: 1 << (mix(nth) % 2),
                    only_for: [None, None, Some(1), Some(2)][nth as usize % 4],
                },
            };
            broad_phase.update((0..count).map(proxy));
            let (filter, place) =
                (Filter { layers: 1, effect: 1, ..Filter::default() }, random_box(9999));
            let found = broad_phase.query(filter, Search::Within(place));
            assert!(found.is_sorted());
            for nth in 0..count {
                let Proxy { aabb, scope } = proxy(nth);
                let within =
                    |margin| aabb.is_none_or(|it| it.grow(Vec3A::splat(margin)).intersects(&place));
                if scope.covers(filter) && within(0.0) {
                    assert!(found.contains(&nth), "{nth} of {count}");
                } else if !scope.covers(filter) || (scope.only_for.is_none() && !within(0.5)) {
                    assert!(!found.contains(&nth), "{nth} of {count}");
                }
            }
        }
    }
}
