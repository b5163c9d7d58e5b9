//! Values as runs of 32-bit words.

use std::fmt::{Debug, Write};

use bevy::prelude::*;
use motes_core::Rgba8;

/// No address, slot or index.
pub const NONE: u32 = u32::MAX;
/// Stands in for infinity.
pub const FOREVER: f32 = 1e30;

/// A value that a kernel can load.
pub trait Words {
    /// Its type in WGSL.
    const TYPE: &str;
    const COUNT: usize;

    /// Fills the first [`Self::COUNT`] words.
    fn write(&self, out: &mut [u32]);
}

/// Implements [`Words`] for a type that takes one.
macro_rules! word {
    ($type:ty as $wgsl:literal, |$value:ident| $word:expr) => {
        impl $crate::layout::words::Words for $type {
            const TYPE: &str = $wgsl;
            const COUNT: usize = 1;

            #[inline]
            fn write(&self, out: &mut [u32]) {
                let $value = *self;
                out[0] = $word;
            }
        }
    };
}

word!(u32 as "u32", |it| it);
word!(Option<u32> as "u32", |it| it.unwrap_or(NONE));
word!(bool as "bool", |it| it.into());
word!(Rgba8 as "u32", |it| u32::from_le_bytes(it.0));
// WGSL need not have infinities.
word!(f32 as "f32", |it| it.clamp(-FOREVER, FOREVER).to_bits());

macro_rules! vectors {
    ($($type:ty as $wgsl:literal: $count:literal,)+) => {$(
        impl Words for $type {
            const TYPE: &str = $wgsl;
            const COUNT: usize = $count;

            #[inline]
            fn write(&self, out: &mut [u32]) {
                self.to_array().iter().enumerate().for_each(|(nth, it)| it.write(&mut out[nth..]));
            }
        }
    )+};
}

vectors! {
    Vec3 as "vec3f": 3,
    Vec4 as "vec4f": 4,
    Quat as "vec4f": 4,
}

/// Declares structs that are [`Words`], and a function that declares them in WGSL.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)+ })+) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Copy, Default)]
            pub struct $name {
                $($(#[$about])* pub $field: $type,)+
            }

            impl Words for $name {
                const TYPE: &str = stringify!($name);
                const COUNT: usize = 0 $(+ <$type as Words>::COUNT)+;

                #[inline]
                fn write(&self, out: &mut [u32]) {
                    let mut at = 0;
                    $(
                        at += <$type as Words>::COUNT;
                        self.$field.write(&mut out[at - <$type as Words>::COUNT..]);
                    )+
                }
            }
        )+

        pub(super) fn declare(text: &mut String) {
            $(declare_record(text, stringify!($name), &[
                $((stringify!($field), <$type as Words>::TYPE, <$type as Words>::COUNT),)+
            ]);)+
        }
    };
}

/// Writes a struct, its `load_` function, its size as `Name_WORDS`, and each offset as `Name_field`.
pub(super) fn declare_record(text: &mut String, name: &str, fields: &[(&str, &str, usize)]) {
    let (mut members, mut loads, mut offset) = (String::new(), String::new(), 0);
    for (field, kind, count) in fields {
        _ = write!(members, "{field}: {kind}, ");
        _ = write!(loads, "load_{kind}(at + {offset}u), ");
        _ = writeln!(text, "const {name}_{field}: u32 = {offset}u;");
        offset += count;
    }
    _ = writeln!(text, "const {name}_WORDS: u32 = {offset}u;\nstruct {name} {{ {members}}}");
    _ = writeln!(text, "fn load_{name}(at: u32) -> {name} {{ return {name}({loads}); }}");
}

/// A variant's name, with `OnHit` as `on_hit`.
pub fn snake_case(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
