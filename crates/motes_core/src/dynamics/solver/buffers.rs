//! Sizes the solver's buffers, which are kept from step to step.

/// Empties a buffer, and makes room for `count` items and a sixteenth more.
///
/// A `Vec` that is left to grow by itself doubles, and holds both blocks while it moves. That would
/// take up to three times the memory that the balls need.
pub(crate) fn clear_for<T>(buffer: &mut Vec<T>, count: usize) {
    buffer.clear();
    if buffer.capacity() < count {
        *buffer = Vec::new();
        buffer.reserve_exact(count + count / 16 + 4);
    }
}

/// Replaces the contents of a buffer.
pub(crate) fn refill<T>(buffer: &mut Vec<T>, items: impl ExactSizeIterator<Item = T>) {
    clear_for(buffer, items.len());
    buffer.extend(items);
}
