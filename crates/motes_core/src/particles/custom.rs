//! The attributes that an emitter declares, by their names.

use super::attribute::Attribute;
use crate::random::mix;

/// The most numbers that an emitter's own attributes have together.
pub const CUSTOM_WORDS: usize = 8;

/// A hash of the name of each word, such as `heat` or `goal.x`. An unused word has 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct AttributeNames([u32; CUSTOM_WORDS]);

/// One particle's values of the attributes that its emitter declares.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AttributeValues {
    pub(super) names: AttributeNames,
    pub(super) words: [f32; CUSTOM_WORDS],
}

fn hash(name: &str) -> u32 {
    name.bytes().fold(1, |hash, byte| mix(hash ^ u32::from(byte))) | 1
}

/// The attribute that holds a word, and which of its own words that is.
pub(crate) fn custom_word(word: usize) -> (Attribute, usize) {
    (if word < 4 { Attribute::Custom } else { Attribute::MoreCustom }, word % 4)
}

impl AttributeNames {
    /// For attributes of these names and widths.
    pub(crate) fn new<'a>(declared: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let words = declared.flat_map(|(name, width)| {
            let ends: &[&str] = if width == 1 { &[""] } else { &[".x", ".y", ".z", ".w"][..width] };
            ends.iter().map(move |end| hash(&format!("{name}{end}")))
        });
        let mut names = Self::default();
        names.0.iter_mut().zip(words).for_each(|(own, hash)| *own = hash);
        names
    }

    pub(super) fn word_of(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|&own| own == hash(name))
    }

    /// For each of its words, the one of the same name among a parent's.
    pub fn taken_from(&self, parent: &Self) -> [Option<u8>; CUSTOM_WORDS] {
        let find = |own: u32| parent.0.iter().position(|&its| own != 0 && its == own);
        self.0.map(|own| find(own).map(|word| word as u8))
    }
}

impl AttributeValues {
    /// The value of a number, such as `heat`, or of a vector's component, such as `goal.x`.
    pub fn get(&self, name: &str) -> Option<f32> {
        Some(self.words[self.names.word_of(name)?])
    }
}
