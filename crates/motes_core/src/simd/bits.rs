//! The set bits of a mask.

/// The places of the bits that are set, in order.
pub(crate) fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    let each = |(index, &word): (usize, &u64)| bits_of(word).map(move |bit| 64 * index + bit);
    words.iter().enumerate().flat_map(each)
}

/// The same, in one word.
#[inline(always)]
pub(crate) fn bits_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
