//! The springs of an island and the bodies that they join, as a system that is integrated alone.

use bevy_math::Vec3A;

use crate::{dynamics::solver::bodies::Bodies, effect::SpringSettings};

/// A step is cut into at most this many parts for the springs' sake.
const MAX_PARTS: u32 = 256;
/// The radians that an undamped vibration may advance in one part. Its energy ripples by 0.25%.
const UNDAMPED_PHASE: f32 = 0.1;
/// The same for a damped one, whose ripple dies with it.
const DAMPED_PHASE: f32 = 0.25;
/// A spring that would advance by more than this, even in the shortest part, is a rod.
const ROD_PHASE: f32 = 0.4;
/// The strain that a rod may take from the weight of all that is joined to it.
const ROD_STRAIN: f32 = 0.005;

/// A body that springs act on.
#[derive(Debug, Clone, Copy, Default)]
struct Node {
    /// How far it has moved since the start of the step.
    position: Vec3A,
    velocity: Vec3A,
    /// The sum of its springs' forces.
    force: Vec3A,
    /// The velocity that other forces add in each substep.
    velocity_gain: Vec3A,
    inverse_mass: f32,
    body: usize,
    /// How many springs it has.
    degree: u32,
    /// Its parent in a union-find forest of the nodes that are joined.
    parent: usize,
    /// In a root of that forest, the weight of its tree, as an impulse in each substep.
    weight: f32,
}

#[derive(Debug, Clone, Copy)]
struct Link {
    ends: [usize; 2],
    /// The vector from the first end to the second at the start of the step.
    start_offset: Vec3A,
    /// The direction of that vector now.
    direction: Vec3A,
    rest_length: f32,
    stiffness: f32,
    /// The damping that is applied with the force, from the velocity before it.
    explicit_damping: f32,
    /// The rest, which is applied from the velocity after it, and is stable however great.
    implicit_damping: f32,
}

impl Link {
    fn offset(&self, nodes: &[Node]) -> Vec3A {
        let [a, b] = self.ends;
        self.start_offset + (nodes[b].position - nodes[a].position)
    }

    /// The inverse masses of its ends, each shared among its springs. By Gershgorin's theorem no
    /// vibration of the network has an ω² above the greatest of these times its stiffness.
    fn mobility(&self, nodes: &[Node]) -> f32 {
        self.ends.iter().map(|&end| nodes[end].inverse_mass * nodes[end].degree as f32).sum()
    }

    fn is_rod(&self, nodes: &[Node], shortest_part: f32) -> bool {
        (self.stiffness * self.mobility(nodes)).sqrt() * shortest_part > ROD_PHASE
    }
}

#[derive(Debug, Default)]
pub(super) struct Network {
    nodes: Vec<Node>,
    links: Vec<Link>,
    /// For each body, its node.
    node_of_body: Vec<Option<u32>>,
    /// How many parts each substep is cut into.
    parts: u32,
}

impl Network {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.links.clear();
        self.node_of_body.clear();
    }

    /// The node of a body, which is added if it is new. `response` multiplies its inverse mass.
    pub fn node_of(&mut self, body: usize, bodies: &Bodies, response: f32) -> usize {
        self.node_of_body.resize(bodies.all.len(), None);
        let node = self.node_of_body[body].get_or_insert_with(|| {
            self.nodes.push(Node {
                position: bodies.all[body].delta_position,
                velocity: bodies.all[body].velocity,
                velocity_gain: bodies.balls.get(body).map_or(Vec3A::ZERO, |it| it.velocity_gain),
                inverse_mass: bodies.all[body].inverse_mass * response,
                body,
                parent: self.nodes.len(),
                ..Node::default()
            });
            self.nodes.len() as u32 - 1
        });
        *node as usize
    }

    /// Adds a spring between two nodes, which are `start_offset` apart.
    pub fn join(
        &mut self,
        ends: [usize; 2],
        start_offset: Vec3A,
        rest_length: f32,
        settings: &SpringSettings,
    ) {
        for end in ends {
            self.nodes[end].degree += 1;
        }
        let [a, b] = ends.map(|end| self.root_of(end));
        self.nodes[a.max(b)].parent = a.min(b);
        self.links.push(Link {
            ends,
            start_offset,
            direction: Vec3A::ZERO,
            rest_length,
            stiffness: settings.stiffness,
            explicit_damping: 0.0,
            implicit_damping: settings.damping,
        });
    }

    fn root_of(&mut self, mut node: usize) -> usize {
        while self.nodes[node].parent != node {
            let grandparent = self.nodes[self.nodes[node].parent].parent;
            self.nodes[node].parent = grandparent;
            node = grandparent;
        }
        node
    }

    /// Chooses how finely to cut substeps of `h` seconds, and each spring's coefficients for that.
    ///
    /// With mobility w, Verlet is stable while w (k h² + 2 c h) < 4. A rod takes k = 1 / (w h²)
    /// and c = 1 / (w h), which bring one alone to its length and to rest in two parts. That damps
    /// only its length, so a swing keeps its energy.
    pub fn prepare(&mut self, h: f32, substeps: u32) {
        let max_parts = (MAX_PARTS / substeps).max(1);
        let shortest_part = h / max_parts as f32;
        self.parts =
            ((self.parts_a_second(h, shortest_part) * h).ceil() as u32).clamp(1, max_parts);
        let part = h / self.parts as f32;
        for link in &mut self.links {
            let critical_damping = 1.0 / (link.mobility(&self.nodes) * part);
            if critical_damping.is_infinite() {
                (link.stiffness, link.implicit_damping) = (0.0, 0.0);
            } else if link.is_rod(&self.nodes, shortest_part) {
                link.stiffness = link.stiffness.min(critical_damping / part);
                link.explicit_damping = link.stiffness * part;
            } else {
                // Half of each is the trapezoid rule, which is of second order.
                link.explicit_damping = 0.5 * link.implicit_damping.min(critical_damping);
                link.implicit_damping -= link.explicit_damping;
            }
        }
        self.sum_forces();
    }

    /// The most parts a second that any spring needs.
    fn parts_a_second(&mut self, h: f32, shortest_part: f32) -> f32 {
        for index in 0..self.nodes.len() {
            let Node { inverse_mass, velocity_gain, .. } = self.nodes[index];
            if inverse_mass > 0.0 {
                let root = self.root_of(index);
                self.nodes[root].weight += velocity_gain.length() / inverse_mass;
            }
        }
        let mut most = 0.0f32;
        for index in 0..self.links.len() {
            let link = self.links[index];
            let mobility = link.mobility(&self.nodes);
            if !link.is_rod(&self.nodes, shortest_part) {
                let phase = if link.implicit_damping > 0.0 { DAMPED_PHASE } else { UNDAMPED_PHASE };
                most = most.max((link.stiffness * mobility).sqrt() / phase);
            } else if link.rest_length > 0.0 {
                let root = self.root_of(link.ends[0]);
                let enough = self.nodes[root].weight / (h * ROD_STRAIN * link.rest_length);
                most = most.max((link.stiffness.min(enough) * mobility).sqrt());
            }
        }
        most
    }

    /// Notes where the bodies are.
    pub fn read_positions(&mut self, bodies: &Bodies) {
        for node in &mut self.nodes {
            node.position = bodies.all[node.body].delta_position;
        }
    }

    /// Takes the nodes through the substep that the bodies have just taken, this time with the
    /// springs, and gives the bodies the difference.
    pub fn advance(&mut self, bodies: &mut Bodies, h: f32) {
        let part = h / self.parts as f32;
        for node in &mut self.nodes {
            let body = &mut bodies.all[node.body];
            let mean_velocity = (body.delta_position - node.position) / h;
            node.velocity = mean_velocity - node.velocity_gain * 0.5;
            body.velocity -= node.velocity + node.velocity_gain;
        }
        for _ in 0..self.parts {
            self.kick(0.5 * part, h);
            self.damp(part);
            for node in &mut self.nodes {
                node.position += node.velocity * part;
            }
            self.sum_forces();
            self.kick(0.5 * part, h);
        }
        for node in &self.nodes {
            let body = &mut bodies.all[node.body];
            body.delta_position = node.position;
            body.velocity += node.velocity;
        }
    }

    /// Applies all forces for `time` seconds of a substep of `h`.
    fn kick(&mut self, time: f32, h: f32) {
        let share = time / h;
        for node in &mut self.nodes {
            node.velocity += node.force * (node.inverse_mass * time) + node.velocity_gain * share;
        }
    }

    /// Takes a backward Euler step of each damper: v' = v / (1 + c w h).
    fn damp(&mut self, time: f32) {
        for link in self.links.iter().filter(|link| link.implicit_damping > 0.0) {
            let [a, b] = link.ends;
            let (wa, wb) = (self.nodes[a].inverse_mass, self.nodes[b].inverse_mass);
            let speed = (self.nodes[b].velocity - self.nodes[a].velocity).dot(link.direction);
            let damper = link.implicit_damping * time;
            let impulse = link.direction * (speed * damper / (1.0 + damper * (wa + wb)));
            self.nodes[a].velocity += impulse * wa;
            self.nodes[b].velocity -= impulse * wb;
        }
    }

    fn sum_forces(&mut self) {
        for node in &mut self.nodes {
            node.force = Vec3A::ZERO;
        }
        for link in &mut self.links {
            let [a, b] = link.ends;
            let offset = link.offset(&self.nodes);
            let length = offset.length();
            link.direction = offset / length.max(1e-20);
            let speed = (self.nodes[b].velocity - self.nodes[a].velocity).dot(link.direction);
            let tension =
                link.stiffness * (length - link.rest_length) + link.explicit_damping * speed;
            self.nodes[a].force += link.direction * tension;
            self.nodes[b].force -= link.direction * tension;
        }
    }

    /// The length of each spring, in the order that they were joined.
    pub fn lengths(&self) -> impl Iterator<Item = f32> {
        self.links.iter().map(|link| link.offset(&self.nodes).length())
    }

    pub fn validate(&self, bodies: &Bodies) {
        for node in &self.nodes {
            assert!(node.body < bodies.all.len(), "a spring joins bodies that exist");
        }
    }
}
