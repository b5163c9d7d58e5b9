//! How a chunk of particles started its step, for the forces that must know.

use std::cell::RefCell;

use crate::particles::ColumnsMut;

thread_local! {
    static MEMORY: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

/// Some particles, before any force has acted on them. It is empty where no force needs it.
#[derive(Default)]
pub(crate) struct Start<'a> {
    pub velocity: [&'a [f32]; 3],
    /// The fraction of the step over which the forces act on each.
    pub share: &'a [f32],
    /// The rate of the drag that differs from particle to particle, which the forces add up.
    pub drag: &'a mut [f32],
    /// The seconds for which a whole step moves a particle at its start velocity.
    pub early: f32,
}

impl Start<'_> {
    /// Lends the start of a chunk. `early` is `None` if a solver moves it, which spreads the forces over
    /// each particle's step itself.
    pub fn with(
        chunk: &mut ColumnsMut,
        early: Option<f32>,
        work: impl FnOnce(&mut ColumnsMut, &mut Start),
    ) {
        MEMORY.with_borrow_mut(|memory| {
            let len = chunk.len();
            memory.clear();
            chunk.velocity.iter().for_each(|axis| memory.extend_from_slice(axis));
            memory.resize(3 * len + if early.is_some() { chunk.first_new() } else { len }, 1.0);
            memory.extend(
                chunk.newborn.iter().map(|born| born.share.max(1e-6)).take(4 * len - memory.len()),
            );
            memory.resize(5 * len, 0.0);
            let (fixed, drag) = memory.split_at_mut(4 * len);
            let [x, y, z, share] = [0, 1, 2, 3].map(|nth| &fixed[nth * len..][..len]);
            work(
                chunk,
                &mut Start { velocity: [x, y, z], share, drag, early: early.unwrap_or(0.0) },
            );
        });
    }

    /// The part of it from one particle on.
    pub fn skip(&mut self, count: usize) -> Start<'_> {
        let first = count.min(self.share.len());
        let (velocity, share) = (self.velocity.map(|axis| &axis[first..]), &self.share[first..]);
        Start { velocity, share, drag: &mut self.drag[first..], early: self.early }
    }
}
