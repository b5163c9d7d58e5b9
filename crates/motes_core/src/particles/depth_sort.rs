//! Sorts particles by depth.

/// Fills `order` with one entry for each depth, the least first and ties in their first order.
/// The low 32 bits of an entry are its index.
pub fn sort_by_depth(order: &mut [u64], depth_of: impl Fn(usize) -> f32) {
    for (index, entry) in order.iter_mut().enumerate() {
        // With these bits flipped, floats are in the order of their bits.
        let bits = depth_of(index).to_bits();
        let rank = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        *entry = u64::from(rank) << 32 | index as u64;
    }
    order.sort_unstable();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::mix;

    #[test]
    fn any_count_gives_the_stable_permutation_in_depth_order() {
        for count in [0, 1, 255, 256, 257, 65_537] {
            let depth = |index: usize| (mix(index as u32) % 2001) as f32 / 8.0 - 125.0;
            let mut order = vec![0; count];
            sort_by_depth(&mut order, depth);
            let mut expected: Vec<usize> = (0..count).collect();
            expected.sort_by(|&a, &b| depth(a).total_cmp(&depth(b)));
            assert!(order.iter().map(|&entry| entry as u32 as usize).eq(expected));
        }
    }
}
