//! Tests of what cloths share, and of what a change of settings computes again.

use std::sync::Arc;

use bevy_math::{Mat3A, Vec3};

use super::{
    changes::Changes,
    instance::ClothInstance,
    topology::{
        cache::TopologyCache,
        geometry::EdgeKinds,
        pin_paths::{PathMetric, PathsToGroup},
        shared::Topology,
    },
};
use crate::{
    dynamics::solver::forces::SubstepForces,
    effect::{Cloth, ClothGrid, ClothMass, ClothShape, MeshData, Rope, Selection},
    modules::UniformForces,
    particles::Particles,
    pose::Pose,
};

fn grid(columns: u32, rows: u32) -> ClothShape {
    ClothShape::Grid(ClothGrid { columns, rows, ..ClothGrid::default() })
}

/// A fan of triangles round one vertex, which has an edge to each of the others.
fn fan(triangles: u32) -> ClothShape {
    let rim = (0..=triangles).map(|n| Vec3::new(n as f32, 10.0, 0.0));
    let positions = [Vec3::ZERO].into_iter().chain(rim).collect();
    let indices = (1..=triangles).flat_map(|n| [0, n, n + 1]).collect();
    ClothShape::Mesh(MeshData { positions, indices, ..MeshData::default() }.into())
}

/// A cloth with its pool.
#[derive(Default)]
struct Running {
    cloth: ClothInstance,
    pool: Particles,
}

impl Running {
    fn new(settings: &Cloth, cache: &mut TopologyCache) -> Self {
        let mut running = Self::default();
        running.update(settings, cache);
        running
    }

    fn update(&mut self, settings: &Cloth, cache: &mut TopologyCache) {
        self.cloth.update(settings, &mut self.pool, &Pose::IDENTITY, cache);
        self.cloth.validate();
    }

    fn topology(&self) -> &Arc<Topology> {
        &self.cloth.model.topology
    }

    /// Pulls the first particle far away, and tears the edges that are then too long.
    fn tear_off_first_particle(&mut self) {
        self.pool.columns_mut().set_position(0, Vec3::splat(9.0));
        let ClothInstance { model, particles, .. } = &mut self.cloth;
        let forces = SubstepForces::new(&UniformForces::default(), 1.0, 1.0);
        particles.gather(&self.pool, &model.topology, &model.masses, forces, 1.0);
        self.cloth.tear_overstretched(&mut self.pool);
        self.cloth.validate();
    }
}

#[test]
fn every_kind_of_shape_gives_a_valid_topology() {
    let grids = [(2, 2), (3, 40), (9, 9), (31, 17), (100, 100)].map(|(i, j)| grid(i, j));
    let ropes = [2, 500].map(|count| ClothShape::Line(Rope { count, ..Rope::default() }));
    // The centre of the larger fan has more edges than there are colours.
    for shape in grids.into_iter().chain(ropes).chain([fan(3), fan(100)]) {
        for (shear, bend) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
            let kinds = EdgeKinds::of(&Cloth { shear, bend, ..Cloth::default() });
            Topology::new(&shape, kinds).validate();
        }
    }
}

#[test]
fn cloths_of_one_shape_share_a_topology_until_the_last_is_dropped() {
    let mut cache = TopologyCache::default();
    let pinned = |shape| Cloth { shape, pins: vec![Selection::Top.into()], ..Cloth::default() };
    // Each call of `fan` makes a separate copy of the mesh.
    for shape in [|| grid(5, 5), || fan(8)] {
        let first = Running::new(&pinned(shape()), &mut cache);
        let heavier = Cloth { mass: ClothMass::Total(9.0), bend: 7.0, ..pinned(shape()) };
        let second = Running::new(&heavier, &mut cache);
        assert!(Arc::ptr_eq(first.topology(), second.topology()));
        assert!(Arc::ptr_eq(&first.cloth.model.pins.selection, &second.cloth.model.pins.selection));

        for different in [Cloth { bend: 0.0, ..pinned(shape()) }, pinned(grid(5, 6))] {
            assert!(!Arc::ptr_eq(
                first.topology(),
                Running::new(&different, &mut cache).topology()
            ));
        }

        let topology = Arc::downgrade(first.topology());
        drop(first);
        assert!(topology.upgrade().is_some());
        drop(second);
        assert!(topology.upgrade().is_none());
    }
}

#[test]
fn tearing_one_cloth_leaves_another_with_its_topology_whole() {
    let mut cache = TopologyCache::default();
    let settings = Cloth { shape: grid(3, 3), tear_strain: 0.5, ..Cloth::default() };
    let mut torn = Running::new(&settings, &mut cache);
    let whole = Running::new(&settings, &mut cache);
    let counts = |it: &Running| (it.cloth.faces().len(), it.cloth.springs().count());
    let revision = torn.cloth.revision();

    // Four squares have 8 faces and 12 sides. A corner has one of the faces and two of the sides.
    torn.tear_off_first_particle();
    assert!(Arc::ptr_eq(torn.topology(), whole.topology()));
    assert_eq!((counts(&torn), counts(&whole)), ((7, 10), (8, 12)));
    assert_ne!(torn.cloth.revision(), revision);
    assert_eq!(counts(&Running::new(&settings, &mut cache)), (8, 12));

    // The tear outlasts a change of topology that keeps the shape, and a new layout mends it.
    torn.update(&Cloth { bend: 0.0, ..settings.clone() }, &mut cache);
    assert_eq!(counts(&torn), (7, 10));
    torn.pool.clear();
    torn.update(&settings, &mut cache);
    assert_eq!(counts(&torn), (8, 12));
}

#[test]
fn ropes_share_paths_that_measure_the_way_to_each_group_of_pins() {
    let settings = Cloth {
        shape: ClothShape::Line(Rope { along: Vec3::X * 4.0, count: 5 }),
        pins: vec![Selection::Top.into(), Selection::Bottom.into()],
        ..Cloth::default()
    };
    let mut cache = TopologyCache::default();
    let ropes = [(); 2].map(|()| Running::new(&settings, &mut cache));
    let paths = |rope: &Running, max_groups| {
        let metric = PathMetric { proportions: Mat3A::IDENTITY, max_groups };
        rope.cloth.model.pins.selection.shared_paths(metric)
    };
    let lengths = |group: &PathsToGroup| {
        let vertices = ropes[0].cloth.vertices().iter().flatten();
        Vec::from_iter(vertices.map(|vertex| group.lengths[vertex.slot as usize]))
    };
    let (nearest, both) = (paths(&ropes[0], 1), paths(&ropes[0], 4));
    assert!(Arc::ptr_eq(&nearest, &paths(&ropes[1], 1)));
    assert_eq!(lengths(&nearest.groups[0]), [0.0, 1.0, 2.0, 1.0, 0.0]);
    assert_eq!(lengths(&both.groups[1]), [4.0, 3.0, 2.0, 1.0, 0.0]);
}

#[test]
fn an_update_does_only_what_it_must_and_ends_as_a_new_cloth_starts() {
    let none = Changes::default();
    let cases: [(fn(&mut Cloth), Changes); 11] = [
        (|cloth| cloth.air.wind.x = 3.0, none),
        (|cloth| (cloth.damping, cloth.friction, cloth.tether) = (2.0, 0.9, 1.5), none),
        (|cloth| cloth.forces.clear(), none),
        (|cloth| cloth.shape = fan(8), none),
        (|cloth| cloth.size = 1.0, Changes { size: true, ..none }),
        (|cloth| cloth.mass = ClothMass::Total(2.0), Changes { masses: true, ..none }),
        (|it| it.mass = ClothMass::Each(2.0), Changes { masses: true, stiffness: true, ..none }),
        (|cloth| cloth.stretch = 50.0, Changes { stiffness: true, ..none }),
        (|cloth| cloth.rest_length = 0.5, Changes { rest_lengths: true, ..none }),
        (|cloth| cloth.pins.push(Selection::Left.into()), Changes { pins: true, ..none }),
        (|cloth| cloth.bend = 0.0, Changes { topology: true, stiffness: true, ..none }),
    ];
    for (index, (edit, expected)) in cases.into_iter().enumerate() {
        let old = Cloth { shape: fan(8), ..Cloth::default() };
        let mut new = old.clone();
        edit(&mut new);
        assert_eq!(Changes::between(&old, &new), expected, "case {index}");

        let mut cache = TopologyCache::default();
        let mut updated = Running::new(&old, &mut cache);
        let revision = updated.cloth.revision();
        updated.update(&new, &mut cache);
        // A cloth counts its edits, so this one is given an edit that changes nothing.
        let mut fresh = Running::new(&new, &mut cache);
        fresh.update(&new, &mut cache);
        let state = |it: &Running| (format!("{:?}", it.cloth), it.pool.state_hash());
        assert!(state(&updated) == state(&fresh), "case {index}");
        assert_eq!(updated.cloth.revision(), revision, "case {index}");
    }
}
