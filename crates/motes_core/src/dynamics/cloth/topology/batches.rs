//! Sorts a cloth's edges into SIMD packets.
//!
//! The edges are first coloured, so that those of one colour, a batch, share no particle. The edges
//! of a batch can be solved in any order, so the result depends neither on how a batch is cut into
//! packets nor on the processor's vector width.

use super::geometry::Edge;

/// The number of edges in a packet. That is two vectors on most processors, so one is worked on
/// while the other waits for its square root and its division.
pub(crate) const WIDTH: usize = 16;
/// A run of fewer edges than this is not worth a packet of its own.
const MIN_RUN: usize = 5;
/// This many particles stay in a core's first-level cache from one batch to the next.
const STRIPE: u32 = 1024;

/// The slots at one end of a packet's edges.
pub(crate) type PacketSlots = [u32; WIDTH];

/// Where an edge is among the packets.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct EdgeLane {
    pub packet: u32,
    pub lane: u8,
}

/// A cloth's packets, in the order that they are solved.
///
/// An unused lane may refer to any of the [`WIDTH`] padding slots after the last particle.
#[derive(Debug, Default)]
pub(crate) struct EdgeBatches {
    /// For each packet, the slots at either end of its edges.
    pub slots: Vec<[PacketSlots; 2]>,
    /// For each packet that is a run, the first slot at either end. In a run the slots at each end
    /// are consecutive, so they load several times faster.
    pub runs: Vec<Option<[u32; 2]>>,
    /// For each edge, where it is.
    pub lanes: Vec<EdgeLane>,
    /// Whether over a quarter of the packets are not runs, as in most meshes.
    pub is_scattered: bool,
}

impl EdgeBatches {
    /// `pool_indices` gives each slot's particle. Particles near in that order are near in space.
    pub fn new(edges: &[Edge], pool_indices: &[u32]) -> Self {
        let packets = sort_into_stripes(cut_into_packets(edges, pool_indices.len()), pool_indices);
        let mut batches = Self { lanes: vec![EdgeLane::default(); edges.len()], ..Self::default() };
        for (index, packet) in (0..).zip(&packets) {
            for (lane, edge) in (0..).zip(packet.edges) {
                if let Some(edge) = edge {
                    batches.lanes[edge as usize] = EdgeLane { packet: index, lane };
                }
            }
            batches.slots.push(packet.slots);
            batches.runs.push(packet.is_run.then_some(packet.slots.map(|slots| slots[0])));
        }
        let scattered = packets.iter().filter(|packet| !packet.is_run).count();
        batches.is_scattered = 4 * scattered > packets.len();
        batches
    }

    /// Checks that no packet has a particle twice, and that each particle meets each of its edges
    /// once, in order of colour.
    #[cfg(test)]
    pub fn validate(&self, edges: &[Edge], particle_count: usize) {
        assert_eq!((self.runs.len(), self.lanes.len()), (self.slots.len(), edges.len()));
        for (ends, run) in self.slots.iter().zip(&self.runs) {
            let mut slots = ends.concat();
            assert!(slots.iter().all(|&slot| (slot as usize) < particle_count + WIDTH));
            slots.retain(|&slot| (slot as usize) < particle_count);
            slots.sort_unstable();
            assert!(slots.is_sorted_by(|a, b| a < b), "a packet has a particle twice");
            if let Some(starts) = run {
                assert_eq!(*ends, starts.map(consecutive_slots));
            }
        }
        let mut last_packets = vec![None; particle_count];
        for colored in color_edges(edges, particle_count) {
            let EdgeLane { packet, lane } = self.lanes[colored.edge as usize];
            let slots = edges[colored.edge as usize].slots;
            assert_eq!(self.slots[packet as usize].map(|end| end[lane as usize]), slots);
            for slot in slots {
                let last = last_packets[slot as usize].replace(packet);
                assert!(last < Some(packet), "a particle meets its edges out of order");
            }
        }
    }
}

/// An edge with its colour. The order of the fields sorts the edges of a run next to each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ColoredEdge {
    color: u32,
    /// Its second slot minus its first, wrapping.
    offset: u32,
    first: u32,
    /// Its index among the cloth's edges.
    edge: u32,
}

impl ColoredEdge {
    fn second(self) -> u32 {
        self.first.wrapping_add(self.offset)
    }

    /// The first slot of a run that begins with this edge. It is moved back to the start of a cache
    /// line, as far as it can be before the other end would pass slot 0.
    fn run_start(self) -> u32 {
        self.first - (self.first % WIDTH as u32).min(self.second())
    }
}

/// Up to [`WIDTH`] edges that share no particle.
struct Packet {
    /// The index of the edge in each lane.
    edges: [Option<u32>; WIDTH],
    slots: [PacketSlots; 2],
    is_run: bool,
}

impl Packet {
    fn from_run(run: &[ColoredEdge]) -> Self {
        let start = run[0].run_start();
        let mut edges = [None; WIDTH];
        for colored in run {
            edges[(colored.first - start) as usize] = Some(colored.edge);
        }
        let starts = [start, start.wrapping_add(run[0].offset)];
        Self { edges, slots: starts.map(consecutive_slots), is_run: true }
    }

    fn from_scattered(scattered: &[ColoredEdge], padding_slot: u32) -> Self {
        let mut edges = [None; WIDTH];
        let mut slots = [[padding_slot; WIDTH]; 2];
        for (lane, colored) in scattered.iter().enumerate() {
            edges[lane] = Some(colored.edge);
            slots[0][lane] = colored.first;
            slots[1][lane] = colored.second();
        }
        Self { edges, slots, is_run: false }
    }

    /// The slots of the lanes that hold an edge.
    fn used_slots(&self) -> impl Iterator<Item = usize> {
        let lanes = (0..WIDTH).filter(|&lane| self.edges[lane].is_some());
        lanes.flat_map(|lane| [self.slots[0][lane] as usize, self.slots[1][lane] as usize])
    }
}

fn consecutive_slots(start: u32) -> PacketSlots {
    std::array::from_fn(|lane| start + lane as u32)
}

/// Colours the edges greedily, and sorts them by colour. An edge whose particles have used the
/// first 64 colours gets a colour to itself.
fn color_edges(edges: &[Edge], particle_count: usize) -> Vec<ColoredEdge> {
    let mut used_colors = vec![0u64; particle_count];
    let mut colored = Vec::with_capacity(edges.len());
    for (edge, &Edge { slots: [a, b], .. }) in (0..).zip(edges) {
        let free = (used_colors[a as usize] | used_colors[b as usize]).trailing_ones();
        for slot in [a, b] {
            used_colors[slot as usize] |= 1u64.unbounded_shl(free);
        }
        let color = if free < u64::BITS { free } else { u64::BITS + edge };
        colored.push(ColoredEdge { color, offset: b.wrapping_sub(a), first: a, edge });
    }
    colored.sort_unstable();
    colored
}

/// Cuts each batch into runs, and fills further packets with the edges that are left.
fn cut_into_packets(edges: &[Edge], particle_count: usize) -> Vec<Packet> {
    let mut packets = Vec::new();
    for mut batch in color_edges(edges, particle_count).chunk_by(|a, b| a.color == b.color) {
        let mut scattered = Vec::new();
        while let Some(&first) = batch.first() {
            let length = run_length(batch);
            if length >= MIN_RUN {
                packets.push(Packet::from_run(&batch[..length]));
                batch = &batch[length..];
            } else {
                scattered.push(first);
                batch = &batch[1..];
            }
        }
        scattered.sort_unstable_by_key(|colored| colored.first);
        for chunk in scattered.chunks(WIDTH) {
            packets.push(Packet::from_scattered(chunk, particle_count as u32));
        }
    }
    packets
}

/// How many of the first edges join one span of [`WIDTH`] slots to another, lane for lane. The spans
/// must not overlap, since each is stored whole.
fn run_length(edges: &[ColoredEdge]) -> usize {
    let (start, offset) = (edges[0].run_start(), edges[0].offset);
    if offset.cast_signed().unsigned_abs() < WIDTH as u32 {
        return 0;
    }
    edges.iter().take_while(|it| it.offset == offset && it.first - start < WIDTH as u32).count()
}

/// Orders the packets so that one stripe of the cloth goes through every batch while it is in the
/// cache. Packets that share a particle keep their order, so the result is the same.
fn sort_into_stripes(packets: Vec<Packet>, pool_indices: &[u32]) -> Vec<Packet> {
    let mut stripes: Vec<u32> = pool_indices.iter().map(|index| index / STRIPE).collect();
    let mut striped = Vec::with_capacity(packets.len());
    for packet in packets {
        let stripe = packet.used_slots().map(|slot| stripes[slot]).max().unwrap_or(0);
        for slot in packet.used_slots() {
            stripes[slot] = stripe;
        }
        striped.push((stripe, packet));
    }
    striped.sort_by_cached_key(|(stripe, _)| *stripe);
    striped.into_iter().map(|(_, packet)| packet).collect()
}
