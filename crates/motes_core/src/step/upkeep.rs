//! What the stages do to a pool as a whole, and a game may not.

use crate::{
    ColumnsMut, Particles, Tally,
    effect::{Facing, Ribbon},
    pool::slot,
};

/// Removes a pool's particles, and forgets that it had any.
pub fn empty(pool: &mut Particles) {
    pool.clear();
    pool.drop_columns(slot::LINEAGE);
    (pool.tally, pool.remote) = (Tally::default(), 0);
}

/// Takes in the GPU's news of a pool: how many more were born and dropped, and how many are alive.
pub fn mirror(pool: &mut Particles, born: u64, dropped: u64, live: usize) {
    let tally = &mut pool.tally;
    tally.born += born;
    tally.dropped = tally.dropped.saturating_add(dropped);
    tally.died = tally.born.saturating_sub(live as u64);
    pool.remote = live;
}

/// A pool of blank particles with these keys, and with colour and rotation columns, to copy the
/// GPU's particles into.
pub fn blank_copy(keys: impl ExactSizeIterator<Item = u32>, tally: Tally) -> Particles {
    let mut pool = Particles::default();
    pool.use_colors();
    pool.use_rotation();
    pool.grow(keys.len());
    pool.columns[slot::KEY].get_mut().iter_mut().zip(keys).for_each(|(own, key)| *own = key);
    Particles { tally, ..pool }
}

/// Gives a pool columns for its previous positions, or takes them away. What collides or is solved
/// needs them, since its velocity no longer tells where it was.
pub fn keep_previous(pool: &mut Particles, keep: bool) {
    if keep {
        pool.use_columns(slot::PREVIOUS, 0);
    } else if pool.columns[slot::PREVIOUS.start].in_use {
        pool.drop_columns(slot::PREVIOUS);
    }
}

/// Gives a pool the columns that its look reads, and takes away those that it does not.
pub fn keep_for_look(pool: &mut Particles, look: Option<Facing>, ribbon: Option<&Ribbon>) {
    let facing = ribbon.map(|ribbon| ribbon.facing).or(look);
    for (slots, keep) in
        [(slot::STRAND, ribbon.is_some()), (slot::UP, facing == Some(Facing::Surface))]
    {
        if keep { pool.use_columns(slots, 0) } else { pool.drop_columns(slots) }
    }
}

/// Ends the life of the oldest `count` particles, and sets off no sub-emitter.
pub fn evict(pool: &mut Particles, count: usize) {
    pool.split().lifetime.iter_mut().take(count).for_each(|lifetime| *lifetime = super::EVICTED);
}

/// How many particles were born in this step.
pub fn births(pool: &Particles) -> usize {
    pool.newborn.len()
}

/// The particles born in this step.
pub fn newborn(pool: &mut Particles) -> ColumnsMut<'_> {
    let mut columns = pool.columns_mut();
    columns.split_off_front(columns.elders());
    columns
}

/// Where [`adopt`] put a particle.
#[derive(Debug, Clone, Copy)]
pub struct Adoption {
    /// Its index in the columns.
    pub index: usize,
    /// Its key.
    pub key: u32,
}

/// Adds a blank particle to a pool that has no emitter.
pub fn adopt(pool: &mut Particles) -> Adoption {
    let adoption = Adoption { index: pool.len(), key: pool.tally.born as u32 };
    pool.grow(1);
    pool.columns[slot::KEY].get_mut()[adoption.index] = adoption.key;
    adoption
}
