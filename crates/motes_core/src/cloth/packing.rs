//! Sorts a cloth's springs into packets.
//!
//! Springs are first put in batches that share no particle. Any of a batch can then be solved
//! together, so the result depends neither on the packets nor on the processor's vector width.

use super::weave::{Thread, Weave};

/// The springs in a packet. That is two vectors on most processors, and one is worked on while the
/// other waits for its root and its division.
pub(super) const WIDTH: usize = 16;
/// A run with fewer springs than this is not worth a packet of its own.
const SHORTEST_RUN: usize = 5;
/// This many particles stay in a core's first cache from one batch to the next.
const STRIPE: u32 = 1024;

/// Springs that share no particle.
pub(super) struct Draft {
    /// The thread in each lane.
    pub threads: [Option<u32>; WIDTH],
    /// The slots at each end.
    pub ends: [[u32; WIDTH]; 2],
    /// Whether both ends are consecutive slots, which load several times faster.
    pub is_run: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Spring {
    batch: u32,
    /// From its first slot to its second.
    offset: u32,
    first: u32,
    thread: u32,
}

/// The packets, in the order that they are solved. They may name up to [`WIDTH`] slots after the
/// weave's, which stand for no particle.
pub(super) fn pack(weave: &Weave) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for batch in in_batches(weave).chunk_by(|a, b| a.batch == b.batch) {
        let (mut rest, mut scattered) = (batch, Vec::new());
        while let Some(&spring) = rest.first() {
            let run = run_from(rest);
            if run.len() >= SHORTEST_RUN {
                drafts.push(Draft::of_run(run));
                rest = &rest[run.len()..];
            } else {
                scattered.push(spring);
                rest = &rest[1..];
            }
        }
        scattered.sort_unstable_by_key(|spring| spring.first);
        let spare = weave.rest.len() as u32;
        drafts.extend(scattered.chunks(WIDTH).map(|springs| Draft::of_any(springs, spare)));
    }
    in_stripes(drafts, &weave.particles)
}

/// Greedy colouring. A particle with over 64 springs puts the rest in batches of their own.
fn in_batches(weave: &Weave) -> Vec<Spring> {
    let mut used = vec![0u64; weave.rest.len()];
    let color = |(thread, &Thread { ends: [a, b], .. }): (u32, &Thread)| {
        let free = (used[a as usize] | used[b as usize]).trailing_ones();
        [a, b].into_iter().for_each(|end| used[end as usize] |= 1u64.unbounded_shl(free));
        let batch = if free < 64 { free } else { 64 + thread };
        Spring { batch, offset: b.wrapping_sub(a), first: a, thread }
    };
    let mut springs: Vec<Spring> = (0..).zip(&weave.threads).map(color).collect();
    springs.sort_unstable();
    springs
}

/// The first springs, as far as they join one span of slots to another that is clear of it.
fn run_from(springs: &[Spring]) -> &[Spring] {
    let (start, offset) = (springs[0].span_start(), springs[0].offset);
    let is_clear = offset.cast_signed().unsigned_abs() >= WIDTH as u32;
    let joins = |it: &&Spring| is_clear && it.offset == offset && it.first - start < WIDTH as u32;
    &springs[..springs.iter().take_while(joins).count()]
}

impl Spring {
    /// Where a run that starts with it starts: at a cache line, if its other end leaves room.
    fn span_start(self) -> u32 {
        let second = self.first.wrapping_add(self.offset);
        self.first - (self.first % WIDTH as u32).min(second)
    }
}

/// Takes one stripe of the cloth through every batch before the next. Packets that share a slot keep
/// their order, and so the result is the same.
fn in_stripes(drafts: Vec<Draft>, particles: &[u32]) -> Vec<Draft> {
    let mut stripes: Vec<u32> = particles.iter().map(|particle| particle / STRIPE).collect();
    let place = |draft: Draft| {
        let slots = draft.ends.map(|end| end.into_iter().zip(draft.threads));
        let slots =
            slots.into_iter().flatten().filter_map(|(slot, it)| it.and(Some(slot as usize)));
        let stripe = slots.clone().map(|slot| stripes[slot]).max().unwrap_or(0);
        slots.for_each(|slot| stripes[slot] = stripe);
        (stripe, draft)
    };
    let mut placed: Vec<(u32, Draft)> = drafts.into_iter().map(place).collect();
    placed.sort_by_cached_key(|(stripe, _)| *stripe);
    placed.into_iter().map(|(_, draft)| draft).collect()
}

impl Draft {
    fn of_run(springs: &[Spring]) -> Self {
        let (first, offset) = (springs[0].span_start(), springs[0].offset);
        let mut threads = [None; WIDTH];
        springs.iter().for_each(|it| threads[(it.first - first) as usize] = Some(it.thread));
        let span = |start: u32| std::array::from_fn(|lane| start + lane as u32);
        Self { threads, ends: [span(first), span(first.wrapping_add(offset))], is_run: true }
    }

    fn of_any(springs: &[Spring], spare: u32) -> Self {
        let (mut threads, mut ends) = ([None; WIDTH], [[spare; WIDTH]; 2]);
        for (lane, spring) in springs.iter().enumerate() {
            threads[lane] = Some(spring.thread);
            (ends[0][lane], ends[1][lane]) =
                (spring.first, spring.first.wrapping_add(spring.offset));
        }
        Self { threads, ends, is_run: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::{Cloth, ClothGrid, ClothShape};

    #[test]
    fn each_particle_meets_each_of_its_springs_once_in_order_of_batch() {
        for (columns, rows) in [(2, 2), (3, 40), (9, 9), (31, 17), (100, 100)] {
            let shape = ClothShape::Grid(ClothGrid { columns, rows, ..ClothGrid::default() });
            let weave = Weave::new(&Cloth { shape, shear: 1.0, bend: 1.0, ..Cloth::default() });
            let mut expected = vec![Vec::new(); weave.rest.len()];
            for spring in in_batches(&weave) {
                let ends = weave.threads[spring.thread as usize].ends;
                ends.into_iter().for_each(|slot| expected[slot as usize].push(spring.thread));
            }
            let (mut met, spare) = (vec![Vec::new(); weave.rest.len()], weave.rest.len() as u32);
            for Draft { threads, ends: [a, b], .. } in pack(&weave) {
                let mut slots = [a, b].concat();
                assert!(slots.iter().all(|&slot| slot < spare + WIDTH as u32));
                slots.retain(|&slot| slot < spare);
                slots.sort_unstable();
                assert!(slots.is_sorted_by(|a, b| a < b), "a packet has a particle twice");
                for (thread, ends) in threads.into_iter().zip(a.into_iter().zip(b)) {
                    let Some(thread) = thread else { continue };
                    assert_eq!(weave.threads[thread as usize].ends, <[u32; 2]>::from(ends));
                    [ends.0, ends.1].into_iter().for_each(|slot| met[slot as usize].push(thread));
                }
            }
            assert_eq!(met, expected, "{columns} by {rows}");
        }
    }
}
