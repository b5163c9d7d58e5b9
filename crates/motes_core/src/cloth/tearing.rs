//! Tears: a spring between neighbours breaks, and takes with it what lay across it.

use std::collections::HashSet;

use super::{Sheet, weave::Kind};
use crate::effect::ClothMass;

impl Sheet {
    pub(super) fn tear_overstretched(&mut self) {
        let limit = 1.0 + self.settings.tear_strain;
        if limit.is_infinite() {
            return;
        }
        let mut any = false;
        for (index, thread) in
            self.weave.threads.iter().enumerate().take_while(|(_, t)| t.kind == Kind::Stretch)
        {
            let [a, b] = thread.ends.map(|slot| self.state.position(slot));
            if !self.torn[index] && a.distance(b) > limit * self.springs.rest_length(index) {
                (self.torn[index], any) = (true, true);
            }
        }
        if any {
            self.spread_tears();
        }
    }

    /// Works out from the torn springs between neighbours which other springs and faces are left,
    /// and sets every spring's length and stiffness.
    pub(super) fn spread_tears(&mut self) {
        let ordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let torn = self.neighbours().filter(|(index, _)| self.torn[*index]);
        let mut cut: HashSet<[u32; 2]> = torn.map(|(_, ends)| ordered(ends)).collect();

        if !cut.is_empty() {
            // Any other spring holds only while a neighbour of both its ends still joins them.
            let frayed: HashSet<u32> = cut.iter().flatten().copied().collect();
            let mut joined = vec![Vec::new(); self.weave.rest.len()];
            for (_, [a, b]) in self.neighbours().filter(|(index, _)| !self.torn[*index]) {
                joined[a as usize].push(b);
                joined[b as usize].push(a);
            }
            for (thread, torn) in self.weave.threads.iter().zip(&mut self.torn) {
                let [a, b] = thread.ends;
                if thread.kind != Kind::Stretch && (frayed.contains(&a) || frayed.contains(&b)) {
                    *torn = !joined[a as usize]
                        .iter()
                        .any(|between| joined[b as usize].contains(between));
                    cut.extend(torn.then_some(ordered(thread.ends)));
                }
            }
        }

        let by_area = matches!(self.settings.mass, ClothMass::Total(_));
        for index in 0..self.weave.threads.len() {
            let thread = self.weave.threads[index];
            let part = if by_area && thread.on_border { 0.5 } else { 1.0 };
            let stiffness =
                if self.torn[index] { 0.0 } else { part * thread.kind.stiffness(&self.settings) };
            self.springs.set(index, self.span(thread.ends) * self.settings.rest_length, stiffness);
        }
        let whole = |face: &&[u32; 3]| {
            let [a, b, c] = self.weave.corners(**face);
            [[a, b], [b, c], [c, a]].into_iter().all(|edge| !cut.contains(&ordered(edge)))
        };
        self.faces = self.weave.faces.iter().filter(whole).copied().collect();
        self.revision += 1;
        self.pins.stale_tethers = true;
    }
}
