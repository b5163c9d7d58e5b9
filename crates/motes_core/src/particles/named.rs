//! A pool's own attributes, by their names.

use super::{
    custom::{AttributeNames, AttributeValues, CUSTOM_WORDS, custom_word},
    pool::Particles,
};

impl Particles {
    /// The column of a number that its emitter declares in `attributes`, such as `heat`, or of a vector's
    /// component, such as `goal.x`.
    pub fn attribute(&self, name: &str) -> Option<&[f32]> {
        let (attribute, word) = custom_word(self.names.word_of(name)?);
        Some(self.columns().extra(attribute, word))
    }

    /// The same, to change.
    pub fn attribute_mut(&mut self, name: &str) -> Option<&mut [f32]> {
        let (attribute, word) = custom_word(self.names.word_of(name)?);
        self.store(attribute.into());
        Some(bytemuck::cast_slice_mut(self.words_mut(attribute, word)))
    }

    /// All that particle `index` has.
    pub fn attributes_of(&self, index: usize) -> AttributeValues {
        self.named(self.columns().custom_of(index))
    }

    /// What its emitter calls its own attributes.
    #[doc(hidden)]
    pub fn attribute_names(&self) -> AttributeNames {
        self.names
    }

    /// Takes other names, and moves each word to where its name now is. If any may have moved, returns
    /// the old word of each.
    pub(crate) fn rename_attributes(
        &mut self,
        names: AttributeNames,
    ) -> Option<[Option<u8>; CUSTOM_WORDS]> {
        let old = std::mem::replace(&mut self.names, names);
        if old == names || old == AttributeNames::default() {
            return None;
        }
        let words = names.taken_from(&old);
        let moved = words.map(|word| {
            let (attribute, word) = custom_word(word?.into());
            Some(self.words_mut(attribute, word).to_vec())
        });
        for (word, moved) in moved.into_iter().enumerate() {
            let (attribute, word) = custom_word(word);
            let moved = moved.into_iter().flatten().chain(std::iter::repeat(0));
            self.words_mut(attribute, word).iter_mut().zip(moved).for_each(|(own, it)| *own = it);
        }
        Some(words)
    }

    /// Some values of those.
    #[doc(hidden)]
    pub fn named(&self, words: [f32; CUSTOM_WORDS]) -> AttributeValues {
        AttributeValues { names: self.names, words }
    }
}
