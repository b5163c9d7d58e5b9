//! Edge constraints, which keep pairs of particles at their rest lengths, sixteen at a time.

use fearless_simd::f32x16;

use super::{
    buckling::Buckling,
    set::{ClothConstraintSet, ClothContext},
};
use crate::{
    dynamics::{
        cloth::{
            changes::Changes,
            model::ClothModel,
            particles::ClothParticles,
            topology::batches::{EdgeBatches, PacketSlots, WIDTH},
        },
        solver::{bodies::Bodies, context::Substep},
    },
    simd::{eight::*, *},
};

/// One instance's numbers for a packet of the topology's edges.
#[derive(Debug, Clone)]
#[repr(align(64))]
struct Packet {
    rest_length: [f32; WIDTH],
    /// One over the stiffness. It is infinite in an unused lane, and once an edge is torn.
    compliance: [f32; WIDTH],
    /// The way from the first end to the second at the start of the step, for each axis.
    offset: [[f32; WIDTH]; 3],
}

/// A particle's delta in x, y and z, and its inverse mass.
type Row = [f32; 4];

/// The deltas and inverse masses of the particles at one end of a packet's edges.
type Ends<S> = [f32x16<S>; 4];

#[derive(Debug, Default)]
pub(super) struct EdgeConstraints {
    packets: Vec<Packet>,
    /// A copy of the particles with a row for each slot, so that one load fetches a particle. It is
    /// used only if the topology's packets are scattered.
    rows: Vec<Row>,
    buckling: Buckling,
}

impl ClothConstraintSet for EdgeConstraints {
    fn update(&mut self, model: &ClothModel, changes: Changes) {
        let batches = &model.topology.batches;
        if changes.topology {
            let unused = Packet {
                rest_length: [0.0; WIDTH],
                compliance: [f32::INFINITY; WIDTH],
                offset: [[0.0; WIDTH]; 3],
            };
            self.packets = vec![unused; batches.slots.len()];
            self.rows = Vec::new();
            if batches.is_scattered {
                self.rows = vec![[0.0; 4]; model.topology.particle_count() + WIDTH];
            }
        }
        if changes.layout {
            self.buckling = Buckling::default();
        }
        if changes.rest_lengths {
            for (at, &length) in batches.lanes.iter().zip(&model.rest_lengths) {
                self.packets[at.packet as usize].rest_length[at.lane as usize] = length;
            }
        }
        if changes.stiffness || changes.tears {
            for (edge, at) in batches.lanes.iter().enumerate() {
                let compliance = 1.0 / model.stiffness(edge);
                self.packets[at.packet as usize].compliance[at.lane as usize] = compliance;
            }
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        let batches = &cloth.model.topology.batches;
        if batches.is_scattered {
            dispatch!(cloth.simd, simd => self.measure_in_rows(simd, batches, particles));
        } else {
            dispatch!(cloth.simd, simd => self.measure_in_columns(simd, batches, particles));
        }
        self.buckling.tilt_edges(particles, cloth, |edge, tilt| {
            let at = &batches.lanes[edge];
            let offset = &mut self.packets[at.packet as usize].offset;
            for axis in 0..3 {
                offset[axis][at.lane as usize] += tilt[axis];
            }
        });
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        _: Substep,
    ) {
        let batches = &cloth.model.topology.batches;
        if batches.is_scattered {
            dispatch!(cloth.simd, simd => self.solve_in_rows(simd, batches, particles));
        } else {
            dispatch!(cloth.simd, simd => self.solve_in_columns(simd, batches, particles));
        }
    }

    fn validate(&self, model: &ClothModel) {
        let batches = &model.topology.batches;
        assert_eq!(self.packets.len(), batches.slots.len(), "each packet has its numbers");
        if batches.is_scattered {
            assert_eq!(self.rows.len(), model.topology.particle_count() + WIDTH);
        }
    }
}

impl EdgeConstraints {
    #[inline(always)]
    fn measure_in_columns<S: Simd>(
        &mut self,
        simd: S,
        batches: &EdgeBatches,
        particles: &ClothParticles,
    ) {
        let starts = particles.starts.each_ref().map(|column| &column[..]);
        for ((packet, run), slots) in self.packets.iter_mut().zip(&batches.runs).zip(&batches.slots)
        {
            if let Some([a, b]) = *run {
                packet.measure_in_columns(simd, [Run(a as usize), Run(b as usize)], starts);
            } else {
                packet.measure_in_columns(simd, *slots, starts);
            }
        }
    }

    #[inline(always)]
    fn measure_in_rows<S: Simd>(
        &mut self,
        simd: S,
        batches: &EdgeBatches,
        particles: &ClothParticles,
    ) {
        let rows = &mut self.rows[..];
        let [x, y, z] = particles.starts.each_ref().map(|column| &column[..rows.len()]);
        for (slot, row) in rows.iter_mut().enumerate() {
            *row = [x[slot], y[slot], z[slot], 0.0];
        }
        for (packet, [a, b]) in self.packets.iter_mut().zip(&batches.slots) {
            let (ends_a, ends_b) = (load_rows(simd, a, rows), load_rows(simd, b, rows));
            for axis in 0..3 {
                packet.offset[axis] = (ends_b[axis] - ends_a[axis]).to_array();
            }
        }
    }

    #[inline(always)]
    fn solve_in_columns<S: Simd>(
        &self,
        simd: S,
        batches: &EdgeBatches,
        particles: &mut ClothParticles,
    ) {
        let inverse_h2 = 1.0 / (particles.h * particles.h);
        // Slicing the columns to one length lets one bounds check serve them all.
        let w = &particles.inverse_masses[..];
        let [x, y, z] = &mut particles.deltas;
        let (x, y, z) = (&mut x[..w.len()], &mut y[..w.len()], &mut z[..w.len()]);
        for ((packet, run), slots) in self.packets.iter().zip(&batches.runs).zip(&batches.slots) {
            if let Some([a, b]) = *run {
                let ends = [Run(a as usize), Run(b as usize)];
                packet.solve_in_columns(simd, ends, [x, y, z], w, inverse_h2);
            } else {
                packet.solve_in_columns(simd, *slots, [x, y, z], w, inverse_h2);
            }
        }
    }

    #[inline(always)]
    fn solve_in_rows<S: Simd>(
        &mut self,
        simd: S,
        batches: &EdgeBatches,
        particles: &mut ClothParticles,
    ) {
        let inverse_h2 = 1.0 / (particles.h * particles.h);
        let rows = &mut self.rows[..];
        let w = &particles.inverse_masses[..rows.len()];
        let [x, y, z] = &mut particles.deltas;
        let (x, y, z) = (&mut x[..w.len()], &mut y[..w.len()], &mut z[..w.len()]);
        for (slot, row) in rows.iter_mut().enumerate() {
            *row = [x[slot], y[slot], z[slot], w[slot]];
        }
        for (packet, [a, b]) in self.packets.iter().zip(&batches.slots) {
            let (ends_a, ends_b) = (load_rows(simd, a, rows), load_rows(simd, b, rows));
            let [ends_a, ends_b] = packet.solve(simd, ends_a, ends_b, inverse_h2);
            store_rows(a, rows, ends_a);
            store_rows(b, rows, ends_b);
        }
        for (slot, row) in rows.iter().enumerate() {
            [x[slot], y[slot], z[slot], _] = *row;
        }
    }
}

impl Packet {
    #[inline(always)]
    fn measure_in_columns<S: Simd>(
        &mut self,
        simd: S,
        [a, b]: [impl Picks<WIDTH>; 2],
        starts: [&[f32]; 3],
    ) {
        for (offset, column) in self.offset.iter_mut().zip(starts) {
            let (from, to): (f32x16<S>, f32x16<S>) = (a.load(simd, column), b.load(simd, column));
            *offset = (to - from).to_array();
        }
    }

    /// Projects the distance constraint C = |b - a| - rest length, and returns the new ends.
    ///
    /// With one pass in each substep the multiplier starts from 0, so XPBD's update reduces to
    /// λ = C / (w_a + w_b + compliance / h²). Each end moves toward the other by λ times its
    /// inverse mass w.
    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        simd: S,
        [ax, ay, az, wa]: Ends<S>,
        [bx, by, bz, wb]: Ends<S>,
        inverse_h2: f32,
    ) -> [Ends<S>; 2] {
        let dx = f32x16::simd_from(simd, self.offset[0]) + (bx - ax);
        let dy = f32x16::simd_from(simd, self.offset[1]) + (by - ay);
        let dz = f32x16::simd_from(simd, self.offset[2]) + (bz - az);
        let length = (dx * dx + dy * dy + dz * dz).sqrt();
        let compliance: f32x16<S> = self.compliance.simd_into(simd);
        let rest_length: f32x16<S> = self.rest_length.simd_into(simd);
        // One division both finds λ and normalises the direction.
        let divisor = (wa + wb + compliance * inverse_h2) * length;
        let lambda_over_length = divisor
            .simd_gt(1e-25)
            .select((length - rest_length) / divisor, f32x16::splat(simd, 0.0));
        let (on_a, on_b) = (lambda_over_length * wa, lambda_over_length * wb);
        [
            [ax + dx * on_a, ay + dy * on_a, az + dz * on_a, wa],
            [bx - dx * on_b, by - dy * on_b, bz - dz * on_b, wb],
        ]
    }

    #[inline(always)]
    fn solve_in_columns<S: Simd>(
        &self,
        simd: S,
        [a, b]: [impl Picks<WIDTH>; 2],
        [x, y, z]: [&mut [f32]; 3],
        w: &[f32],
        inverse_h2: f32,
    ) {
        let ends_a = [a.load(simd, x), a.load(simd, y), a.load(simd, z), a.load(simd, w)];
        let ends_b = [b.load(simd, x), b.load(simd, y), b.load(simd, z), b.load(simd, w)];
        let [ends_a, ends_b] = self.solve(simd, ends_a, ends_b, inverse_h2);
        for (axis, column) in [x, y, z].into_iter().enumerate() {
            a.store(column, ends_a[axis].to_array());
            b.store(column, ends_b[axis].to_array());
        }
    }
}

#[inline(always)]
fn load_rows<S: Simd>(simd: S, slots: &PacketSlots, rows: &[Row]) -> Ends<S> {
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
fn store_rows<S: Simd>(slots: &PacketSlots, rows: &mut [Row], [x, y, z, w]: Ends<S>) {
    let (x, y, z, w) = (x.split(), y.split(), z.split(), w.split());
    let picked = [to_rows([x.0, y.0, z.0, w.0]), to_rows([x.1, y.1, z.1, w.1])];
    for lane in 0..WIDTH {
        rows[slots[lane] as usize] = picked[lane / LANES][lane % LANES];
    }
}
