//! A pool of particles.

use bevy_ecs::component::Component;
use bevy_math::Vec3;

use super::{
    attribute::{Attribute, Attributes},
    bounds::Bounds,
    color::Rgba8,
    custom::AttributeNames,
    removal::Departed,
    storage::Storage,
    view::{Columns, ColumnsMut, Newborn},
};

/// How many particles a pool has seen since it last started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those born.
    pub born: u64,
    /// Those that have died.
    pub died: u64,
    /// Those not born because the pool was at its capacity.
    pub dropped: u64,
}

/// An emitter's live particles: one column for each attribute, oldest first.
///
/// Read them with [`columns`](Self::columns), and change them with
/// [`columns_mut`](Self::columns_mut) from a system between two stages. The columns of an emitter
/// that runs on the GPU are empty, and only [`live`](Self::live) and [`tally`](Self::tally) tell of
/// its particles.
#[derive(Component, Debug, Clone)]
#[component(clone_behavior = Ignore)]
pub struct Particles {
    pub(super) storage: Storage,
    /// What its emitter calls its own attributes.
    pub(crate) names: AttributeNames,
    /// The colour of every particle, while there is no colour column.
    pub(crate) shared_color: Rgba8,
    /// The last particles of the columns, from `Spawn` to `Age`.
    pub(crate) newborn: Vec<Newborn>,
    /// One bit for each particle that `Despawn` is removing.
    pub(super) dead: Vec<u64>,
    pub(super) keeps: Departed,
    /// How many of the last step's dead lie before the living in each column.
    pub(super) departed: usize,
    /// Each velocity before the `Force` stage, in a pool that the solver moves.
    pub(crate) before_forces: Vec<Vec3>,
    pub(crate) tally: Tally,
    /// How many were alive on the GPU, at its last readback.
    pub(super) live_on_gpu: usize,
    /// What `Integrate` measured as it moved them. `None` once they may have changed since.
    pub(crate) bounds: Option<Bounds>,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            storage: Storage::new(Attributes::ALWAYS),
            names: AttributeNames::default(),
            shared_color: Rgba8::default(),
            newborn: Vec::new(),
            dead: Vec::new(),
            keeps: Departed::Dropped,
            departed: 0,
            before_forces: Vec::new(),
            tally: Tally::default(),
            live_on_gpu: 0,
            bounds: None,
        }
    }
}

impl Particles {
    /// How many are alive, on either back end. The GPU's count is a few frames old.
    pub fn live(&self) -> usize {
        self.len() + self.live_on_gpu
    }

    /// How many are in the columns.
    #[inline]
    pub fn len(&self) -> usize {
        self.storage.len()
    }

    /// Whether the columns are empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns, to read.
    #[inline]
    pub fn columns(&self) -> Columns<'_> {
        Columns::new(&self.storage, self.shared_color, 0)
    }

    /// The columns, to change.
    #[inline]
    pub fn columns_mut(&mut self) -> ColumnsMut<'_> {
        self.bounds = None;
        ColumnsMut::new(&mut self.storage, &mut self.newborn, &mut self.dead)
    }

    /// The index of the live particle with this key.
    #[inline]
    pub fn index_of(&self, key: u32) -> Option<usize> {
        // Keys rise with birth order, though they may wrap.
        let keys = self.keys();
        let oldest = *keys.first()?;
        let nth = |key: u32| key.wrapping_sub(oldest) as usize;
        // Most particles have lost no younger neighbour, and are just here.
        let least = (keys.len() - 1).saturating_sub(nth(*keys.last()?).checked_sub(nth(key))?);
        if keys[least] == key {
            return Some(least);
        }
        let possible = keys.get(least..=nth(key).min(keys.len() - 1))?;
        Some(least + possible.binary_search_by_key(&nth(key), |&key| nth(key)).ok()?)
    }

    /// How many have been born, have died and have been dropped.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Gives the pool a colour column, if its emitter's colours did not need one.
    pub fn use_colors(&mut self) {
        self.store(Attribute::Color.into());
    }

    /// Gives the pool rotation and spin columns, if its emitter did not need them.
    pub fn use_rotation(&mut self) {
        self.store(Attributes::from(Attribute::Rotation) | Attribute::Spin);
    }

    /// The bytes of memory that the pool holds, spare room included.
    pub fn memory(&self) -> usize {
        self.storage.bytes()
            + self.newborn.capacity() * size_of::<Newborn>()
            + self.before_forces.capacity() * size_of::<Vec3>()
            + self.dead.capacity() * size_of::<u64>()
    }

    /// A hash of every bit of every particle, for checking that two runs agree.
    pub fn state_hash(&self) -> u64 {
        // FNV-1a, a word at a time.
        let words = self.stored().words().flat_map(|(it, word)| self.storage.column(it, word, 0));
        words.fold(0xcbf2_9ce4_8422_2325, |hash, &word| {
            (hash ^ u64::from(word)).wrapping_mul(0x0100_0000_01b3)
        })
    }

    #[inline]
    pub(super) fn keys(&self) -> &[u32] {
        self.storage.column(Attribute::Key, 0, 0)
    }
}
