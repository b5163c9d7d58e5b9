//! A cloth's springs, solved eight at a time.
//!
//! Springs are sorted into batches that share no particle, so any eight of a batch can be solved
//! together, and the result does not depend on the processor's vector width.

use fearless_simd::f32x8;

use super::weave::Thread;
use crate::simd::*;

const LANES: usize = 8;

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

        let mut springs = Self { packets: Vec::new(), places: vec![(0, 0); threads.len()] };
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
        &self,
        simd: S,
        position: &mut [Vec<f32>; 3],
        inverse_mass: &[f32],
        h: f32,
    ) {
        let [x, y, z] = position.each_mut().map(Vec::as_mut_slice);
        let per_square = 1.0 / (h * h);
        for packet in &self.packets {
            match packet.is_run {
                true => solve::<S, true>(simd, packet, [x, y, z], inverse_mass, per_square),
                false => solve::<S, false>(simd, packet, [x, y, z], inverse_mass, per_square),
            }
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

#[inline(always)]
fn solve<S: Simd, const RUN: bool>(
    simd: S,
    packet: &Packet,
    [x, y, z]: [&mut [f32]; 3],
    inverse_mass: &[f32],
    per_square: f32,
) {
    let [a, b] = &packet.ends;
    let (wa, wb) = (load::<S, RUN>(simd, inverse_mass, a), load::<S, RUN>(simd, inverse_mass, b));
    let (ax, ay, az) =
        (load::<S, RUN>(simd, x, a), load::<S, RUN>(simd, y, a), load::<S, RUN>(simd, z, a));
    let (bx, by, bz) =
        (load::<S, RUN>(simd, x, b), load::<S, RUN>(simd, y, b), load::<S, RUN>(simd, z, b));
    let (dx, dy, dz) = (bx - ax, by - ay, bz - az);
    let length = (dx * dx + dy * dy + dz * dz).sqrt();

    let compliance: f32x8<S> = packet.compliance.simd_into(simd);
    let rest_length: f32x8<S> = packet.rest_length.simd_into(simd);
    let divisor = (wa + wb + compliance * per_square) * length;
    let pull =
        divisor.simd_gt(1e-25).select((length - rest_length) / divisor, f32x8::splat(simd, 0.0));

    let (on_a, on_b) = (pull * wa, pull * wb);
    store::<S, RUN>(x, a, ax + dx * on_a);
    store::<S, RUN>(y, a, ay + dy * on_a);
    store::<S, RUN>(z, a, az + dz * on_a);
    store::<S, RUN>(x, b, bx - dx * on_b);
    store::<S, RUN>(y, b, by - dy * on_b);
    store::<S, RUN>(z, b, bz - dz * on_b);
}
