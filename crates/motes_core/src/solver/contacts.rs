//! A step's contacts, of balls with each other and with obstacles. `search` finds them, and
//! `impulses` solves them.

use std::sync::{Mutex, PoisonError};

use bevy_math::{Vec3, Vec3A};

use super::{
    BallPool, Bodies, Body, Share,
    bounces::Springy,
    impulses::Place,
    memory::{Ledger, Memory},
    neighbours::Neighbours,
    search::{Find, Finds, Probe, Search, WALL, measure_reaches},
};
use crate::{
    contact::{Frame, Hit, resting_speed},
    effect::Response,
};

/// However hard it is pressed, a ball ends a step at most this many radii inside an obstacle.
const DEEPEST: f32 = 0.1;
/// The balls in one job of the search.
const RANGE: usize = 256;
/// Searching round a ball costs about as much as a simple pass over this many particles.
const SEARCH_COST: usize = 64;

/// A plane between two bodies that they must not cross. It is fixed for the step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contact {
    /// From `a` to `b`.
    pub normal: Vec3,
    pub a: u32,
    pub b: u32,
    /// Between their surfaces, at the start of the step.
    pub gap: f32,
    /// The reduced mass.
    pub mass: f32,
    pub friction: f32,
}

impl Contact {
    pub fn gap_now(&self, bodies: &[Body]) -> f32 {
        self.gap
            + (bodies[self.b as usize].moved - bodies[self.a as usize].moved)
                .dot(self.normal.into())
    }
}

#[derive(Debug, Default)]
pub(super) struct Contacts {
    pub ledger: Ledger,
    pub springy: Vec<Springy>,
    memory: Memory,
    walls: Vec<Contact>,
    /// Hits to report, each with its pool, if their contact turns out to push.
    expected: Vec<(Place, u32, Hit)>,
    neighbours: Neighbours,
    reaches: Vec<f32>,
    probes: Vec<Probe>,
    frames: Vec<Vec<[Frame; 2]>>,
    /// For each range of balls.
    finds: Vec<Mutex<Finds>>,
}

impl Contacts {
    pub fn find(
        &mut self,
        bodies: &mut Bodies,
        pools: &[BallPool],
        (dt, h): (f32, f32),
        share: Share,
    ) {
        let Self { ledger, memory, neighbours, reaches, probes, frames, finds, .. } = self;
        let same_balls = memory.turn_over(ledger, &bodies.ids);
        let handed = measure_reaches(reaches, bodies, pools, (dt, h));
        neighbours.update(bodies, reaches, same_balls);
        frames.resize_with(pools.len(), Vec::new);
        for (frames, pool) in frames.iter_mut().zip(pools) {
            let bounces = pool.settings.collision.response == Response::Bounce;
            let walls = pool.obstacles.iter().filter(|_| bounces);
            frames.clear();
            frames.extend(walls.map(|obstacle| [obstacle.frame(0.0), obstacle.frame(1.0)]));
        }
        probes.clear();
        probes.extend(bodies.balls.iter().zip(&bodies.all).map(Probe::new));
        let count = bodies.balls.len();
        finds.resize_with(count.div_ceil(RANGE), Mutex::default);
        let search =
            Search { bodies, pools, neighbours, memory, frames, reaches, probes, handed, dt, h };
        share(count * SEARCH_COST, finds.len(), &|nth| {
            let mut finds = finds[nth].lock().unwrap_or_else(PoisonError::into_inner);
            search.run(nth * RANGE..count.min((nth + 1) * RANGE), &mut finds);
        });
        self.enter(bodies, dt / h);
    }

    /// Enters what the search found in the ledger, in order.
    fn enter(&mut self, bodies: &mut Bodies, substeps: f32) {
        let Self {
            ledger: Ledger { impulses, entries, starts },
            springy,
            walls,
            expected,
            finds,
            ..
        } = self;
        impulses.clear(bodies.add_driven(Vec3A::ZERO));
        springy.clear();
        walls.clear();
        expected.clear();
        for finds in
            finds.iter_mut().map(|it| &*it.get_mut().unwrap_or_else(PoisonError::into_inner))
        {
            let mut its_walls = finds.walls.iter();
            for &Find { mut contact, impulse, inverse_masses, restitution } in &finds.all {
                let (index, other) = (contact.a as usize, contact.b);
                let wall = if other & WALL == 0 { None } else { its_walls.next() };
                if let Some(wall) = wall {
                    contact.b = bodies.add_driven(wall.velocity);
                    walls.push(contact);
                } else if !impulses.has_room_for(&contact) {
                    continue;
                }
                let place = impulses.add(&contact, impulse, inverse_masses);
                while starts.len() <= index {
                    starts.push(entries.len() as u32);
                }
                entries.push((other, place));
                if restitution > 0.0 {
                    let slowest = resting_speed(bodies.balls[index].gained, substeps);
                    springy.push(Springy { contact, place, restitution, slowest });
                }
                if let Some(hit) = wall.and_then(|wall| wall.hit) {
                    expected.push((place, bodies.balls[index].pool, hit));
                }
            }
        }
        starts.resize(bodies.balls.len() + 1, entries.len() as u32);
    }

    pub fn finish(&self, bodies: &mut Bodies, pools: &[BallPool]) {
        for contact in &self.walls {
            let beyond =
                contact.gap_now(&bodies.all) + DEEPEST * bodies.balls[contact.a as usize].radius;
            bodies.all[contact.a as usize].moved += contact.normal.to_vec3a() * beyond.min(0.0);
        }
        for &(_, pool, hit) in
            self.expected.iter().filter(|it| self.ledger.impulses.has_touched(it.0))
        {
            pools[pool as usize].hits.into_iter().for_each(|hits| hits.push(hit));
        }
    }
}
