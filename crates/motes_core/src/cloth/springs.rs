//! A cloth's springs, solved a packet at a time.

use fearless_simd::f32x16;

use super::{
    packing::{Draft, WIDTH, pack},
    weave::Weave,
};
use crate::simd::{eight::*, *};

#[derive(Debug, Clone)]
#[repr(align(64))]
struct Packet {
    rest_length: [f32; WIDTH],
    /// One over the stiffness. It is infinite in a spare lane, and once torn.
    compliance: [f32; WIDTH],
}

type Slots = [u32; WIDTH];

#[derive(Debug, Default)]
pub(super) struct Springs {
    packets: Vec<Packet>,
    /// For each packet, the slots at each end.
    ends: Vec<[Slots; 2]>,
    /// For each packet, the first of each if both ends are consecutive slots.
    runs: Vec<Option<[u32; 2]>>,
    /// For each thread, its packet and lane.
    places: Vec<(u32, u8)>,
    /// Each slot's position and inverse mass, side by side. Only a cloth with few runs has these,
    /// and then loads each end of a spring at once.
    rows: Vec<[f32; 4]>,
}

impl Springs {
    pub fn new(weave: &Weave) -> Self {
        let mut springs = Self { places: vec![(0, 0); weave.threads.len()], ..Self::default() };
        for (packet, Draft { threads, ends, is_run }) in (0..).zip(pack(weave)) {
            for (lane, thread) in (0..).zip(threads) {
                thread.into_iter().for_each(|it| springs.places[it as usize] = (packet, lane));
            }
            springs.ends.push(ends);
            springs.runs.push(is_run.then_some(ends.map(|slots| slots[0])));
        }
        let slack = Packet { rest_length: [0.0; WIDTH], compliance: [f32::INFINITY; WIDTH] };
        springs.packets = vec![slack; springs.ends.len()];
        if 4 * springs.runs.iter().filter(|run| run.is_none()).count() > springs.packets.len() {
            springs.rows = vec![[0.0; 4]; weave.rest.len() + WIDTH];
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
        position: &mut [Aligned; 3],
        inverse_mass: &[f32],
        h: f32,
    ) {
        let [x, y, z] = position;
        // With one length for all, one check of bounds serves them.
        let len = inverse_mass.len();
        let (x, y, z) = (&mut x[..len], &mut y[..len], &mut z[..len]);
        let per_square = 1.0 / (h * h);
        if self.rows.is_empty() {
            for ((packet, run), [a, b]) in self.packets.iter().zip(&self.runs).zip(&self.ends) {
                match *run {
                    Some(run) => {
                        let ends = run.map(|first| Run(first as usize));
                        packet.in_columns(simd, ends, [x, y, z], inverse_mass, per_square);
                    }
                    None => packet.in_columns(simd, [*a, *b], [x, y, z], inverse_mass, per_square),
                }
            }
            return;
        }
        for (row, (((x, y), z), weight)) in
            self.rows.iter_mut().zip(x.iter().zip(&*y).zip(&*z).zip(inverse_mass))
        {
            *row = [*x, *y, *z, *weight];
        }
        for (packet, [a, b]) in self.packets.iter().zip(&self.ends) {
            let (from, to) = (load_rows(simd, a, &self.rows), load_rows(simd, b, &self.rows));
            let [from, to] = packet.pull(simd, from, to, per_square);
            store_rows(a, &mut self.rows, from);
            store_rows(b, &mut self.rows, to);
        }
        for (row, ((x, y), z)) in self.rows.iter().zip(x.iter_mut().zip(y).zip(z)) {
            [*x, *y, *z, _] = *row;
        }
    }
}

/// The position and the inverse mass of one end of a packet's springs.
type Ends<S> = [f32x16<S>; 4];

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
        let compliance: f32x16<S> = self.compliance.simd_into(simd);
        let rest_length: f32x16<S> = self.rest_length.simd_into(simd);
        let divisor = (wa + wb + compliance * per_square) * length;
        let pull = divisor
            .simd_gt(1e-25)
            .select((length - rest_length) / divisor, f32x16::splat(simd, 0.0));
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
        [a, b]: [impl Picks<WIDTH>; 2],
        [x, y, z]: [&mut [f32]; 3],
        weights: &[f32],
        per_square: f32,
    ) {
        let from = [a.load(simd, x), a.load(simd, y), a.load(simd, z), a.load(simd, weights)];
        let to = [b.load(simd, x), b.load(simd, y), b.load(simd, z), b.load(simd, weights)];
        let [from, to] = self.pull(simd, from, to, per_square);
        for (axis, column) in [x, y, z].into_iter().enumerate() {
            a.store(column, from[axis].to_array());
            b.store(column, to[axis].to_array());
        }
    }
}

#[inline(always)]
fn load_rows<S: Simd>(simd: S, slots: &Slots, rows: &[[f32; 4]]) -> Ends<S> {
    let mut picked = [[[0.0; 4]; LANES]; 2];
    for lane in 0..WIDTH {
        picked[lane / LANES][lane % LANES] = rows[slots[lane] as usize];
    }
    let (low, high) = (to_columns(simd, picked[0]), to_columns(simd, picked[1]));
    [
        low[0].combine(high[0]),
        low[1].combine(high[1]),
        low[2].combine(high[2]),
        low[3].combine(high[3]),
    ]
}

#[inline(always)]
fn store_rows<S: Simd>(slots: &Slots, rows: &mut [[f32; 4]], [x, y, z, w]: Ends<S>) {
    let (x, y, z, w) = (x.split(), y.split(), z.split(), w.split());
    let picked = [to_rows([x.0, y.0, z.0, w.0]), to_rows([x.1, y.1, z.1, w.1])];
    for lane in 0..WIDTH {
        rows[slots[lane] as usize] = picked[lane / LANES][lane % LANES];
    }
}
