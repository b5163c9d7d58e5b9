//! Values as runs of 32-bit words that a compute kernel can load. A record is declared once, in Rust,
//! and its WGSL is made from that.

use std::fmt::{Debug, Write};

use bevy_math::{Affine3A, Quat, Vec3, Vec4};

/// No address, slot or index.
pub const NONE: u32 = u32::MAX;
/// Stands in for infinity, which WGSL need not have.
pub const FOREVER: f32 = 1e30;

/// A value that a kernel can load.
pub trait Words {
    /// Its type in WGSL.
    const TYPE: &str;
    /// How many words it takes.
    const COUNT: usize;

    /// Fills the first [`Self::COUNT`] words.
    fn write(&self, out: &mut [u32]);
}

/// A struct of [`Words`].
pub trait Record: Words {
    /// The name, the type in WGSL and the number of words of each field.
    const FIELDS: &[(&str, &str, usize)];

    /// Writes its WGSL: the struct, its `load_` function, its size as `Name_WORDS`, and each offset
    /// as `Name_field`.
    fn declare(text: &mut String) {
        declare_record(text, Self::TYPE, Self::FIELDS);
    }
}

/// Implements [`Words`] for a type that takes one.
#[macro_export]
#[doc(hidden)]
macro_rules! word {
    ($type:ty as $wgsl:literal, |$value:ident| $word:expr) => {
        impl $crate::records::Words for $type {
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
word!(f32 as "f32", |it| it.clamp(-FOREVER, FOREVER).to_bits());

macro_rules! floats {
    ($($type:ty as $wgsl:literal: $count:literal, |$value:ident| $floats:expr;)+) => {$(
        impl Words for $type {
            const TYPE: &str = $wgsl;
            const COUNT: usize = $count;

            #[inline]
            fn write(&self, out: &mut [u32]) {
                let $value = *self;
                let floats: [f32; $count] = $floats;
                for (nth, float) in floats.iter().enumerate() {
                    float.write(&mut out[nth..]);
                }
            }
        }
    )+};
}

floats! {
    Vec3 as "vec3f": 3, |it| it.to_array();
    Vec4 as "vec4f": 4, |it| it.to_array();
    Quat as "vec4f": 4, |it| it.to_array();
    Affine3A as "mat4x3f": 12, |it| it.to_cols_array();
    [Vec3; 4] as "mat4x3f": 12, |it| bytemuck::cast(it.map(<[f32; 3]>::from));
}

/// Declares structs that are [`Record`]s. A leading `fn name;` declares a function that writes the
/// WGSL of them all.
#[macro_export]
#[doc(hidden)]
macro_rules! records {
    ($visibility:vis fn $declare:ident; $($(#[$doc:meta])* struct $name:ident $fields:tt)+) => {
        $crate::records! { $($(#[$doc])* struct $name $fields)+ }

        /// Writes the WGSL of this module's records.
        $visibility fn $declare(text: &mut String) {
            $(<$name as $crate::records::Record>::declare(text);)+
        }
    };
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty),+ $(,)? })+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default)]
        #[allow(missing_docs)]
        pub struct $name {
            $($(#[$about])* pub $field: $type,)+
        }

        impl $crate::records::Words for $name {
            const TYPE: &str = stringify!($name);
            const COUNT: usize = 0 $(+ <$type as $crate::records::Words>::COUNT)+;

            #[inline]
            fn write(&self, out: &mut [u32]) {
                use $crate::records::Words;
                let mut end = 0;
                $(
                    end += <$type as Words>::COUNT;
                    self.$field.write(&mut out[end - <$type as Words>::COUNT..]);
                )+
            }
        }

        impl $crate::records::Record for $name {
            const FIELDS: &[(&str, &str, usize)] = &[$((
                stringify!($field),
                <$type as $crate::records::Words>::TYPE,
                <$type as $crate::records::Words>::COUNT,
            ),)+];
        }
    )+};
}

/// Declares enums that are [`Words`], and a function that lists each variant's name in WGSL with its
/// code. An enum's pattern makes those names, and its first variant is the default.
#[macro_export]
#[doc(hidden)]
macro_rules! codes {
    (
        $visibility:vis fn $list:ident;
        $($(#[$doc:meta])* enum $name:ident as $pattern:literal { $($variant:ident),+ })+
    ) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
            #[allow(missing_docs)]
            pub enum $name {
                #[default]
                $($variant,)+
            }

            $crate::word!($name as "u32", |it| it as u32);
        )+

        /// The name in WGSL and the code of each variant of this module's enums.
        $visibility fn $list() -> Vec<(String, u32)> {
            use $crate::records::snake_case;
            vec![$($((format!($pattern, snake_case($name::$variant)), $name::$variant as u32),)+)+]
        }
    };
}

fn declare_record(text: &mut String, name: &str, fields: &[(&str, &str, usize)]) {
    let (mut members, mut loads, mut offset) = (String::new(), String::new(), 0);
    for (field, kind, count) in fields {
        _ = write!(members, "{field}: {kind}, ");
        _ = write!(loads, "load_{kind}(at + {offset}u), ");
        _ = writeln!(text, "const {name}_{field} = {offset}u;");
        offset += count;
    }
    _ = writeln!(text, "const {name}_WORDS = {offset}u;\nstruct {name} {{ {members}}}");
    _ = writeln!(text, "fn load_{name}(at: u32) -> {name} {{ return {name}({loads}); }}");
}

/// A variant's name, with `OnHit` as `on_hit`.
pub fn snake_case(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}
