//! A cloth's springs, solved eight at a time.
//!
//! Springs are sorted into batches that share no particle, so any eight of a batch can be solved
//! together, and the result does not depend on the processor's vector width.

use fearless_simd::f32x8;

use super::weave::Thread;
use crate::simd::{eight::*, *};

#[derive(Debug, Clone)]
struct Packet {
    ends: [[u32; LANES]; 2],
    rest_length: [f32; LANES],
    /// One over the stiffness. It is infinite in a spare lane, and once torn.
    compliance: [f32; LANES],
    /// Whether both ends are runs of consecutive slots, which load several times faster.
    is_run: bool,
}

#[derive(Debug, Default)]
pub(super) struct Springs {
    packets: Vec<Packet>,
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

        let mut springs =
            Self { packets: Vec::new(), places: vec![(0, 0); threads.len()], rows: Vec::new() };
        let mut pack = |members: &[(u32, u32, u32, u32)], is_run| {
            let mut ends = [[spare; LANES]; 2];
            for (lane, &(.., index)) in members.iter().enumerate() {
                [ends[0][lane], ends[1][lane]] = threads[index as usize].ends;
                springs.places[index as usize] = (springs.packets.len() as u32, lane as u8);
            }
            springs.packets.push(Packet {
                ends,
                rest_length: [0.0; LANES],
                compliance: [f32::INFINITY; LANES],
                is_run,
            });
        };
        for batch in order.chunk_by(|a, b| a.0 == b.0) {
            let mut scattered = Vec::new();
            for run in batch.chunk_by(|a, b| a.1 == b.1 && a.2 + 1 == b.2) {
                let (whole, rest) = run.as_chunks::<LANES>();
                whole.iter().for_each(|members| pack(members, true));
                scattered.extend_from_slice(rest);
            }
            scattered.sort_unstable_by_key(|spring| spring.2);
            scattered.chunks(LANES).for_each(|members| pack(members, false));
        }
        if 4 * springs.packets.iter().filter(|packet| !packet.is_run).count()
            > springs.packets.len()
        {
            springs.rows = vec![[0.0; 4]; spare as usize + 1];
        }
        springs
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
            for packet in &self.packets {
                match packet.is_run {
                    true => packet.in_columns::<S, true>(simd, [x, y, z], inverse_mass, per_square),
                    false => {
                        packet.in_columns::<S, false>(simd, [x, y, z], inverse_mass, per_square)
                    }
                }
            }
            return;
        }
        for (row, (((x, y), z), weight)) in
            self.rows.iter_mut().zip(x.iter().zip(&*y).zip(&*z).zip(inverse_mass))
        {
            *row = [*x, *y, *z, *weight];
        }
        for packet in &self.packets {
            packet.in_rows(simd, &mut self.rows, per_square);
        }
        for (row, ((x, y), z)) in self.rows.iter().zip(x.iter_mut().zip(y).zip(z)) {
            [*x, *y, *z, _] = *row;
        }
    }
}

#[inline(always)]
fn load<S: Simd, const RUN: bool>(simd: S, column: &[f32], slots: &[u32; LANES]) -> f32x8<S> {
    if RUN {
        return f32x8::from_slice(simd, &column[slots[0] as usize..][..LANES]);
    }
    let mut values = [0.0; LANES];
    for lane in 0..LANES {
        values[lane] = column[slots[lane] as usize];
    }
    values.simd_into(simd)
}

#[inline(always)]
fn store<S: Simd, const RUN: bool>(column: &mut [f32], slots: &[u32; LANES], values: f32x8<S>) {
    if RUN {
        return values.store_slice(&mut column[slots[0] as usize..][..LANES]);
    }
    for (&slot, value) in slots.iter().zip(values.to_array()) {
        column[slot as usize] = value;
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
    fn in_columns<S: Simd, const RUN: bool>(
        &self,
        simd: S,
        [x, y, z]: [&mut [f32]; 3],
        weights: &[f32],
        per_square: f32,
    ) {
        #[inline(always)]
        fn ends<S: Simd, const RUN: bool>(
            simd: S,
            [x, y, z, w]: [&[f32]; 4],
            at: &[u32; LANES],
        ) -> Ends<S> {
            [
                load::<S, RUN>(simd, x, at),
                load::<S, RUN>(simd, y, at),
                load::<S, RUN>(simd, z, at),
                load::<S, RUN>(simd, w, at),
            ]
        }
        let [a, b] = &self.ends;
        let (from, to) = (
            ends::<S, RUN>(simd, [x, y, z, weights], a),
            ends::<S, RUN>(simd, [x, y, z, weights], b),
        );
        let [from, to] = self.pull(simd, from, to, per_square);
        for (axis, column) in [x, y, z].into_iter().enumerate() {
            store::<S, RUN>(column, a, from[axis]);
            store::<S, RUN>(column, b, to[axis]);
        }
    }

    #[inline(always)]
    fn in_rows<S: Simd>(&self, simd: S, rows: &mut [[f32; 4]], per_square: f32) {
        let [a, b] = &self.ends;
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
