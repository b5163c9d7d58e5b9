//! Finds a step's contacts, of balls with each other and with obstacles. `impulses` solves them.

use bevy_math::Vec3A;

use super::{BallPool, Bodies, neighbours::Neighbours};
use crate::{
    contact::{Hit, Touch, resting_speed},
    effect::Response,
    random::{Channel, Dice, mix},
};

/// Balls this many radii apart, beyond what their speed covers, count as in contact.
const MARGIN: f32 = 0.03;
/// However hard it is pressed, a ball ends a step at most this many radii inside an obstacle.
const DEEPEST: f32 = 0.1;
/// Balls feel at most this many radii of an overlap, so a deep one opens without a blast.
const FELT: f32 = 0.2;
/// Marks a contact's `other` as an obstacle's piece.
const WALL: u32 = 1 << 31;
const NEW: u32 = u32::MAX;

/// A plane between two bodies that they must not cross. It is fixed for the step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contact {
    /// From `a` to `b`.
    pub normal: Vec3A,
    /// The friction impulse on `b` in the last substep.
    pub grip: Vec3A,
    pub a: u32,
    pub b: u32,
    /// Finds this contact again in the next step: `b`, or a hash of an obstacle's piece.
    other: u32,
    /// Between their surfaces, at the start of the step.
    pub gap: f32,
    /// The normal impulse in the last substep.
    pub push: f32,
    /// The reduced mass.
    pub mass: f32,
    pub friction: f32,
    /// Whether it has pushed at all in this step.
    pub touched: bool,
}

/// A contact that may bounce.
#[derive(Debug, Clone, Copy)]
pub(super) struct Springy {
    pub contact: u32,
    pub restitution: f32,
    pub slowest: f32,
}

#[derive(Debug, Default)]
pub(super) struct Contacts {
    /// In order of `a`.
    pub list: Vec<Contact>,
    pub springy: Vec<Springy>,
    /// Where each ball's contacts start.
    starts: Vec<u32>,
    last: Last,
    neighbours: Neighbours,
    reaches: Vec<f32>,
    /// Hits to report if their contact turns out to push.
    expected: Vec<(u32, Hit)>,
}

/// The last step's contacts.
#[derive(Debug, Default)]
struct Last {
    list: Vec<Contact>,
    starts: Vec<u32>,
    ids: Vec<u64>,
    /// The index that each of this step's balls had then.
    indices: Vec<u32>,
}

impl Last {
    fn renumber(&mut self, ids: &[u64]) {
        let mut old = (0..).zip(&self.ids).peekable();
        self.indices.clear();
        self.indices.extend(ids.iter().map(|id| {
            while old.next_if(|(_, old)| *old < id).is_some() {}
            old.next_if(|(_, old)| *old == id).map_or(NEW, |(index, _)| index)
        }));
        self.ids.clear();
        self.ids.extend(ids);
    }

    /// Starts a contact from the impulses that it had.
    fn warm(&self, contact: &mut Contact) {
        let find = |a: u32, other: u32| {
            let range = self.starts.get(a as usize..a as usize + 2).filter(|_| other != NEW)?;
            self.list[range[0] as usize..range[1] as usize].iter().find(|old| old.other == other)
        };
        let a = self.indices[contact.a as usize];
        let other = self.indices.get(contact.other as usize).copied().unwrap_or(contact.other);
        let same = find(a, other).map(|old| (old.push, old.grip));
        if let Some((push, grip)) = same.or_else(|| find(other, a).map(|old| (old.push, -old.grip)))
        {
            (contact.push, contact.grip) = (push, grip - contact.normal * grip.dot(contact.normal));
        }
    }
}

impl Contacts {
    pub fn find(&mut self, bodies: &mut Bodies, pools: &[BallPool], dt: f32, h: f32) {
        std::mem::swap(&mut self.list, &mut self.last.list);
        std::mem::swap(&mut self.starts, &mut self.last.starts);
        let same_balls = self.last.ids == bodies.ids;
        self.last.renumber(&bodies.ids);
        self.list.clear();
        self.starts.clear();
        self.springy.clear();
        self.expected.clear();

        // A bounce can hand any ball the speed of the fastest.
        let travel = |index: usize| {
            (bodies.all[index].velocity.length() + bodies.balls[index].gained.length() * dt / h)
                * dt
        };
        let count = bodies.balls.len();
        let liveliest =
            pools.iter().map(|pool| pool.settings.collision.restitution).fold(0.0, f32::max);
        let handed = if liveliest > 0.0 {
            liveliest * liveliest * (0..count).map(travel).fold(0.0, f32::max)
        } else {
            0.0
        };
        self.reaches.clear();
        self.reaches.extend(bodies.balls.iter().enumerate().map(|(index, ball)| {
            ball.radius * (1.0 + MARGIN)
                + travel(index).min(8.0 * ball.radius)
                + handed.min(ball.radius)
        }));
        self.neighbours.update(bodies, &self.reaches, same_balls);

        for index in 0..count {
            self.starts.push(self.list.len() as u32);
            self.find_balls(index, bodies, pools, handed, (dt, h));
            self.find_walls(index, bodies, pools, (dt, h));
        }
        self.starts.push(self.list.len() as u32);
    }

    fn find_balls(
        &mut self,
        a: usize,
        bodies: &Bodies,
        pools: &[BallPool],
        handed: f32,
        (dt, h): (f32, f32),
    ) {
        let (ball, body) = (&bodies.balls[a], &bodies.all[a]);
        let rule = &pools[ball.pool as usize].settings.collision;
        for nth in 0..self.neighbours.of(a).len() {
            let b = self.neighbours.of(a)[nth];
            let (other, other_body) = (&bodies.balls[b as usize], &bodies.all[b as usize]);
            let (offset, radii) = (other.start - ball.start, ball.radius + other.radius);
            let path = (other_body.velocity - body.velocity) * dt;
            let reach = radii * (1.0 + MARGIN) + path.length() + handed.min(radii);
            let inverse_mass = body.inverse_mass + other_body.inverse_mass;
            if offset.length_squared() >= reach * reach
                || ball.layers & other.layers == 0
                || inverse_mass == 0.0
            {
                continue;
            }
            // Balls at one point part as if each stood a little aside, so that a crowd of them
            // agrees on who goes where. That is in the x-y plane, and a 2D effect stays flat.
            let aside = |ball: u32| {
                let dice = Dice::new(0, ball);
                Vec3A::new(dice.unit(Channel::Shape, 0), dice.unit(Channel::Shape, 1), 0.0)
            };
            let normal = (meeting(offset, path, radii).try_normalize())
                .unwrap_or_else(|| (aside(b) - aside(a as u32)).normalize_or(Vec3A::X));
            let gap = (offset.dot(normal) - radii).max(-FELT * ball.radius.min(other.radius));
            let other_rule = &pools[other.pool as usize].settings.collision;
            let friction = rule.friction.midpoint(other_rule.friction);
            let contact = Contact::new([a as u32, b, b], normal, gap, inverse_mass, friction);
            self.add(
                contact,
                rule.restitution.midpoint(other_rule.restitution),
                ball.gained / h,
                dt,
            );
        }
    }

    fn find_walls(
        &mut self,
        a: usize,
        bodies: &mut Bodies,
        pools: &[BallPool],
        (dt, h): (f32, f32),
    ) {
        let (ball, body) = (bodies.balls[a], bodies.all[a]);
        let pool = &pools[ball.pool as usize];
        let rule = &pool.settings.collision;
        if rule.response != Response::Bounce || body.inverse_mass == 0.0 {
            return;
        }
        let reach = self.reaches[a] + 0.25 * ball.radius + body.velocity.length() * dt;
        for obstacle in pool.obstacles.iter() {
            obstacle.near(
                &[obstacle.frame(0.0), obstacle.frame(1.0)],
                ball.start,
                reach,
                |touch| {
                    let Touch { piece, distance, normal, carried } = touch;
                    let speed = (carried / dt - body.velocity).dot(normal);
                    if pool.hits.is_some() && speed > resting_speed(ball.gained / h, dt).max(1e-4) {
                        let position = (ball.start - normal * distance).into();
                        let hit = Hit {
                            key: bodies.ids[a] as u32,
                            obstacle: obstacle.id,
                            position,
                            normal: normal.into(),
                            speed,
                            leaving: (body.velocity + normal * 2.0 * speed).into(),
                        };
                        self.expected.push((self.list.len() as u32, hit));
                    }
                    let ends = [
                        a as u32,
                        bodies.add_driven(carried / dt),
                        WALL | mix(mix(obstacle.id as u32) ^ piece) >> 2,
                    ];
                    let contact = Contact::new(
                        ends,
                        -normal,
                        distance - ball.radius,
                        body.inverse_mass,
                        rule.friction,
                    );
                    self.add(contact, rule.restitution, ball.gained / h, dt);
                },
            );
        }
    }

    fn add(&mut self, mut contact: Contact, restitution: f32, acceleration: Vec3A, dt: f32) {
        self.last.warm(&mut contact);
        if restitution > 0.0 {
            let slowest = resting_speed(acceleration, dt);
            self.springy.push(Springy { contact: self.list.len() as u32, restitution, slowest });
        }
        self.list.push(contact);
    }

    pub fn finish(&self, bodies: &mut Bodies, pools: &[BallPool]) {
        for contact in self.list.iter().filter(|contact| contact.other & WALL != 0) {
            let beyond =
                contact.gap_now(&bodies.all) + DEEPEST * bodies.balls[contact.a as usize].radius;
            bodies.all[contact.a as usize].moved += contact.normal * beyond.min(0.0);
        }
        for (index, hit) in &self.expected {
            let contact = &self.list[*index as usize];
            if let Some(hits) = pools[bodies.balls[contact.a as usize].pool as usize]
                .hits
                .filter(|_| contact.touched)
            {
                hits.push(*hit);
            }
        }
    }
}

impl Contact {
    fn new(
        [a, b, other]: [u32; 3],
        normal: Vec3A,
        gap: f32,
        inverse_mass: f32,
        friction: f32,
    ) -> Self {
        let mass = 1.0 / inverse_mass;
        Self {
            normal,
            grip: Vec3A::ZERO,
            a,
            b,
            other,
            gap,
            push: 0.0,
            mass,
            friction,
            touched: false,
        }
    }
}

/// The offset between two balls when they touch in this step, or else when they are nearest. A
/// plane there stops them only if they really meet, and bounces them the right way.
fn meeting(offset: Vec3A, path: Vec3A, radii: f32) -> Vec3A {
    let (closing, apart) = (-offset.dot(path), offset.length_squared() - radii * radii);
    if closing <= 1e-3 * radii * radii || apart <= 0.0 {
        return offset;
    }
    let squared = path.length_squared();
    let early = (closing * closing - squared * apart).max(0.0).sqrt();
    offset + path * ((closing - early) / squared).min(1.0)
}
