//! A cloth's springs, solved eight at a time.
//!
//! Springs are sorted into batches that share no particle, so any eight of a batch can be solved
//! together, and the result does not depend on the processor's vector width.

use fearless_simd::f32x8;

use super::weave::Thread;
use crate::simd::{eight::*, *};

/// A run with fewer springs than this is not worth a packet of its own.
const SHORTEST_RUN: usize = 5;

#[derive(Debug, Clone)]
#[repr(align(64))]
struct Packet {
    rest_length: Stored,
    /// One over the stiffness. It is infinite in a spare lane, and once torn.
    compliance: Stored,
}

#[derive(Debug, Default)]
pub(super) struct Springs {
    packets: Vec<Packet>,
    /// For each packet, the slots at each end.
    ends: Vec<[[u32; LANES]; 2]>,
    /// For each packet, the first of each if both ends are consecutive slots, which load several
    /// times faster.
    runs: Vec<Option<[u32; 2]>>,
    /// For each thread, its packet and lane.
    places: Vec<(u32, u8)>,
    /// Each slot's position and inverse mass, side by side. Only a cloth with few runs has these,
    /// and then loads each end of a spring at once.
    rows: Vec<[f32; 4]>,
}

impl Springs {
    /// `spare` is a slot that stands for no particle.
    pub fn new(threads: &[Thread], spare: u32) -> Self {
        // Greedy colouring. A particle with over 64 springs puts the rest in batches of their own.
        let mut used = vec![0u64; spare as usize];
        let mut order: Vec<(u32, u32, u32, u32)> = (0..)
            .zip(threads)
            .map(|(index, thread)| {
                let [a, b] = thread.ends;
                let batch = (used[a as usize] | used[b as usize]).trailing_ones();
                thread
                    .ends
                    .iter()
                    .for_each(|&end| used[end as usize] |= 1u64.checked_shl(batch).unwrap_or(0));
                (if batch < 64 { batch } else { 64 + index }, b.wrapping_sub(a), a, index)
            })
            .collect();
        order.sort_unstable();

        let mut springs = Self { places: vec![(0, 0); threads.len()], ..Self::default() };
        for batch in order.chunk_by(|a, b| a.0 == b.0) {
            let (mut rest, mut scattered) = (batch, Vec::new());
            while let Some(&first @ (_, offset, a, _)) = rest.first() {
                let b = a.wrapping_add(offset);
                let run = rest.iter().take_while(|it| it.1 == offset && it.2 - a < LANES as u32);
                let fits = a.abs_diff(b) >= LANES as u32 && a.max(b) + LANES as u32 <= spare;
                let count = run.clone().count();
                if fits && count >= SHORTEST_RUN {
                    let ends = [a, b].map(|end| std::array::from_fn(|lane| end + lane as u32));
                    springs.pack(ends, Some([a, b]), run.map(|it| (it.3, it.2 - a)));
                    rest = &rest[count..];
                } else {
                    scattered.push(first);
                    rest = &rest[1..];
                }
            }
            scattered.sort_unstable_by_key(|spring| spring.2);
            for members in scattered.chunks(LANES) {
                let slot = |end: usize, lane: usize| {
                    members.get(lane).map_or(spare, |it| threads[it.3 as usize].ends[end])
                };
                let ends = [0, 1].map(|end| std::array::from_fn(|lane| slot(end, lane)));
                springs.pack(ends, None, members.iter().map(|it| it.3).zip(0..));
            }
        }
        if 4 * springs.runs.iter().filter(|run| run.is_none()).count() > springs.packets.len() {
            springs.rows = vec![[0.0; 4]; spare as usize + 1];
        }
        springs
    }

    /// `members` are threads, each with its lane.
    fn pack(
        &mut self,
        ends: [[u32; LANES]; 2],
        run: Option<[u32; 2]>,
        members: impl Iterator<Item = (u32, u32)>,
    ) {
        for (thread, lane) in members {
            self.places[thread as usize] = (self.packets.len() as u32, lane as u8);
        }
        self.packets.push(Packet { rest_length: [0.0; LANES], compliance: [f32::INFINITY; LANES] });
        self.ends.push(ends);
        self.runs.push(run);
    }

    pub fn set(&mut self, thread: usize, rest_length: f32, stiffness: f32) {
        let (packet, lane) = self.places[thread];
        let packet = &mut self.packets[packet as usize];
        (packet.rest_length[lane as usize], packet.compliance[lane as usize]) =
            (rest_length, 1.0 / stiffness);
    }

    pub fn rest_length(&self, thread: usize) -> f32 {
        let (packet, lane) = self.places[thread];
        self.packets[packet as usize].rest_length[lane as usize]
    }

    /// One XPBD pass.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        position: &mut [Vec<f32>; 3],
        inverse_mass: &[f32],
        h: f32,
    ) {
        let [x, y, z] = position.each_mut().map(Vec::as_mut_slice);
        // With one length for all, one check of bounds serves them.
        let len = inverse_mass.len();
        let (x, y, z) = (&mut x[..len], &mut y[..len], &mut z[..len]);
        let per_square = 1.0 / (h * h);
        if self.rows.is_empty() {
            for ((packet, run), ends) in self.packets.iter().zip(&self.runs).zip(&self.ends) {
                match *run {
                    Some(run) => {
                        let ends = run.map(|first| Run(first as usize));
                        packet.in_columns(simd, ends, [x, y, z], inverse_mass, per_square);
                    }
                    None => packet.in_columns(simd, *ends, [x, y, z], inverse_mass, per_square),
                }
            }
            return;
        }
        for (row, (((x, y), z), weight)) in
            self.rows.iter_mut().zip(x.iter().zip(&*y).zip(&*z).zip(inverse_mass))
        {
            *row = [*x, *y, *z, *weight];
        }
        for (packet, ends) in self.packets.iter().zip(&self.ends) {
            packet.in_rows(simd, ends, &mut self.rows, per_square);
        }
        for (row, ((x, y), z)) in self.rows.iter().zip(x.iter_mut().zip(y).zip(z)) {
            [*x, *y, *z, _] = *row;
        }
    }
}

/// The position and the inverse mass of one end of eight springs.
type Ends<S> = [f32x8<S>; 4];

impl Packet {
    #[inline(always)]
    fn pull<S: Simd>(
        &self,
        simd: S,
        [ax, ay, az, wa]: Ends<S>,
        [bx, by, bz, wb]: Ends<S>,
        per_square: f32,
    ) -> [Ends<S>; 2] {
        let (dx, dy, dz) = (bx - ax, by - ay, bz - az);
        let length = (dx * dx + dy * dy + dz * dz).sqrt();
        let compliance: f32x8<S> = self.compliance.simd_into(simd);
        let rest_length: f32x8<S> = self.rest_length.simd_into(simd);
        let divisor = (wa + wb + compliance * per_square) * length;
        let pull = divisor
            .simd_gt(1e-25)
            .select((length - rest_length) / divisor, f32x8::splat(simd, 0.0));
        let (on_a, on_b) = (pull * wa, pull * wb);
        [
            [ax + dx * on_a, ay + dy * on_a, az + dz * on_a, wa],
            [bx - dx * on_b, by - dy * on_b, bz - dz * on_b, wb],
        ]
    }

    #[inline(always)]
    fn in_columns<S: Simd>(
        &self,
        simd: S,
        [a, b]: [impl Picks; 2],
        [x, y, z]: [&mut [f32]; 3],
        weights: &[f32],
        per_square: f32,
    ) {
        let from = [a.load(simd, x), a.load(simd, y), a.load(simd, z), a.load(simd, weights)];
        let to = [b.load(simd, x), b.load(simd, y), b.load(simd, z), b.load(simd, weights)];
        let [from, to] = self.pull(simd, from, to, per_square);
        for (axis, column) in [x, y, z].into_iter().enumerate() {
            a.store(column, from[axis]);
            b.store(column, to[axis]);
        }
    }

    #[inline(always)]
    fn in_rows<S: Simd>(
        &self,
        simd: S,
        [a, b]: &[[u32; LANES]; 2],
        rows: &mut [[f32; 4]],
        per_square: f32,
    ) {
        let (mut from, mut to) = ([[0.0; 4]; LANES], [[0.0; 4]; LANES]);
        for lane in 0..LANES {
            (from[lane], to[lane]) = (rows[a[lane] as usize], rows[b[lane] as usize]);
        }
        let [from, to] = self.pull(simd, to_columns(simd, from), to_columns(simd, to), per_square);
        let (from, to) = (to_rows(from), to_rows(to));
        for lane in 0..LANES {
            (rows[a[lane] as usize], rows[b[lane] as usize]) = (from[lane], to[lane]);
        }
    }
}
