//! The macros that declare settings.

/// `#[reflect(Default)]` needs `ReflectDefault` in scope. Only a glob can be imported again for each
/// declaration of a module.
macro_rules! import_reflect_default {
    () => {
        #[allow(unused_imports, reason = "one import serves all of a module's declarations")]
        use bevy_reflect::std_traits::*;
    };
}

/// Declares a struct of settings. Each field is `name: Type = default => quantity`, where the
/// quantity may be left out. The fields after `..` are structs whose own fields a file writes as
/// this one's. One after `;` is not in a file at all.
///
/// A trailing function states a rule that spans fields. `check(&self)` may read them all.
/// `check_fields(a, b)` is given only those that it names, so a parameter that sets another field
/// need not run it.
macro_rules! settings {
    (
        $(#[doc = $about:literal])+
        $(#[derive($($derive:path),+)] $(#[reflect($($reflect:ident),+)])? $(#[doc(alias = $alias:literal)])?)?
        pub struct $name:ident {
            $(
                $(#[doc = $help:literal])+
                $field:ident: $type:ty = $default:expr $(=> $quantity:expr)?,
            )+
            $(.. $($(#[doc = $inner_help:literal])+ $inner:ident: $inner_type:ty,)+)?
            $(; $(#[doc = $hidden_help:literal])+ $hidden:ident: $hidden_type:ty,)?
        }
        $(fn check(&$this:ident) $rule:block)?
        $(fn check_fields($($checked:ident),+) $field_rule:block)?
    ) => {
        import_reflect_default!();

        $(#[doc = $about])+
        #[derive(Debug, Clone, PartialEq, bevy_reflect::Reflect $($(, $derive)+)?)]
        #[reflect(Default, Debug, Clone, PartialEq)]
        $($(#[reflect($($reflect),+)])? $(#[doc(alias = $alias)])?)?
        pub struct $name {
            $(
                $(#[doc = $help])+
                #[doc = ""]
                #[doc = concat!("Default: `", stringify!($default), "`.")]
                pub $field: $type,
            )+
            $($($(#[doc = $inner_help])+ pub $inner: $inner_type,)+)?
            $($(#[doc = $hidden_help])+ pub $hidden: $hidden_type,)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ $($($inner: Default::default(),)+)? $($hidden: Default::default(),)? }
            }
        }

        impl $crate::format::Setting for $name {
            fn read(
                &mut self,
                node: &$crate::format::Node,
                reader: &mut $crate::format::Reader,
            ) -> Result<(), $crate::format::EffectError> {
                let names = [stringify!($name) $($(, stringify!($inner_type))+)?];
                reader.group(self, &names, node)
            }

            fn visit(&mut self, visitor: &mut $crate::format::Visitor) {
                $(visitor(
                    $crate::format::Step::Field(stringify!($field)),
                    settings!(@quantity $($quantity)?),
                    &mut self.$field,
                );)+
                $($(self.$inner.visit(visitor);)+)?
            }

            fn part_mut(&mut self, step: $crate::format::Step) -> Option<&mut dyn $crate::format::Setting> {
                match step {
                    $($crate::format::Step::Field(stringify!($field)) => Some(&mut self.$field),)+
                    $($crate::format::Step::Field(stringify!($hidden)) => Some(&mut self.$hidden),)?
                    _ => None $($(.or_else(|| self.$inner.part_mut(step)))+)?,
                }
            }

            fn form(&mut self) -> $crate::format::Form<'_> {
                $crate::format::Form::Group
            }

            fn help(&self, field: &str) -> Option<$crate::format::Help> {
                match field {
                    $(stringify!($field) => Some(&[$($help),+]),)+
                    _ => None $($(.or(self.$inner.help(field)))+)?,
                }
            }

            fn check(&self, _quantity: $crate::format::Quantity) -> Result<(), $crate::format::Problem> {
                $($(self.$inner.check(_quantity)?;)+)?
                $(
                    let Self { $($checked,)+ .. } = self;
                    let rule = || -> Result<(), $crate::format::Problem> { $field_rule };
                    rule()?;
                )?
                settings!(@rule self $($this)?)
            }

            fn check_reads(&self, _part: $crate::format::Step) -> bool {
                settings!(@has $($this)?)
                    $($(|| _part == $crate::format::Step::Field(stringify!($checked)))+)?
                    $($(|| self.$inner.check_reads(_part))+)?
            }

            fn describe(manual: &mut $crate::format::reference::Manual) -> String {
                manual.section(stringify!($name), &[$($about),+], |manual| {
                    let default = Self::default();
                    vec![
                        $(manual.field(
                            stringify!($field),
                            &default.$field,
                            settings!(@quantity $($quantity)?),
                            &[$($help),+],
                        ),)+
                        $($(manual.included::<$inner_type>(),)+)?
                    ]
                })
            }
        }

        $(impl $name {
            fn rule(&$this) -> Result<(), $crate::format::Problem> $rule
        })?
    };
    (@quantity) => { None };
    (@quantity $quantity:expr) => { Some($quantity) };
    (@has) => { false };
    (@has $this:ident) => { true };
    (@rule $self:ident) => { Ok(()) };
    (@rule $self:ident $this:ident) => { $self.rule() };
}

/// Declares an enum of settings. A variant is a bare name or holds one setting, which starts
/// as its type's default or as what follows `=`. The enum's default
/// follows the closing brace, and `or Variant` after it lets a file leave that name out.
macro_rules! choice {
    (
        $(#[doc = $about:literal])+
        $(#[derive($($derive:path),+)] $(#[reflect($($reflect:ident),+)])?)?
        pub enum $name:ident {
            $($(#[doc = $help:literal])+ $variant:ident $(($payload:ty) $(= $start:expr)?)?,)+
        } = $default:expr $(, or $plain:ident)?
    ) => {
        import_reflect_default!();

        $(#[doc = $about])+
        #[derive(Debug, Clone, PartialEq, bevy_reflect::Reflect $($(, $derive)+)?)]
        #[reflect(Default, Debug, Clone, PartialEq)]
        $($(#[reflect($($reflect),+)])?)?
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "settings are few, and games build them by hand")]
        pub enum $name {
            $($(#[doc = $help])+ $variant $(($payload))?,)+
        }

        impl Default for $name {
            fn default() -> Self {
                $default
            }
        }

        impl $crate::format::Choice for $name {
            fn options(&self) -> &'static [(&'static str, $crate::format::Help)] {
                &[$((stringify!($variant), &[$($help),+])),+]
            }

            fn choose(&mut self, index: usize) {
                let options = [$(Self::$variant $((choice!(@start $payload $(, $start)?)))?),+];
                *self = options[index].clone();
            }

            fn is_plain(&self) -> bool {
                false $(|| matches!(self, Self::$plain(_)))?
            }

            fn chosen(&mut self) -> (&'static str, Option<&mut dyn $crate::format::Setting>) {
                match self {
                    $(choice!(@pattern $variant held $($payload)?) => {
                        (stringify!($variant), choice!(@held held $($payload)?))
                    })+
                }
            }
        }

        impl $crate::format::Setting for $name {
            fn read(
                &mut self,
                node: &$crate::format::Node,
                reader: &mut $crate::format::Reader,
            ) -> Result<(), $crate::format::EffectError> {
                use $crate::format::Choice;
                $(if !node.is_named() || node.is_varying_call() {
                    *self = Self::$plain(Default::default());
                    let held = self.chosen().1;
                    return held.map_or(Ok(()), |held| {
                        reader.part($crate::format::Step::Held, held, node)
                    });
                })?
                self.choose(reader.choose(&[$(stringify!($variant)),+], node)?);
                reader.payload(self.chosen().1, node)
            }

            fn form(&mut self) -> $crate::format::Form<'_> {
                $crate::format::Form::Choice(self)
            }

            fn part_mut(&mut self, _: $crate::format::Step) -> Option<&mut dyn $crate::format::Setting> {
                $crate::format::Choice::chosen(self).1
            }

            fn check_reads(&self, _: $crate::format::Step) -> bool {
                false
            }

            fn visit(&mut self, visitor: &mut $crate::format::Visitor) {
                if let Some(held) = $crate::format::Choice::chosen(self).1 {
                    visitor($crate::format::Step::Held, None, held);
                }
            }

            fn describe(manual: &mut $crate::format::reference::Manual) -> String {
                manual.section(stringify!($name), &[$($about),+], |_manual| {
                    vec![$($crate::format::reference::Row::choice(
                        stringify!($variant),
                        choice!(@describe _manual $($payload)?),
                        &[$($help),+],
                    )),+]
                })
            }

            fn spell(&self) -> Option<String> {
                $(if let Self::$plain(held) = self {
                    return held.spell();
                })?
                Some($crate::format::Choice::chosen(&mut self.clone()).0.to_owned())
            }
        }
    };
    (@start $payload:ty) => { <$payload>::default() };
    (@start $payload:ty, $start:expr) => { $start };
    (@pattern $variant:ident $held:ident) => { Self::$variant };
    (@pattern $variant:ident $held:ident $payload:ty) => { Self::$variant($held) };
    (@held $held:ident) => { None };
    (@held $held:ident $payload:ty) => { Some($held) };
    (@describe $manual:ident) => { None };
    (@describe $manual:ident $payload:ty) => {
        Some(<$payload as $crate::format::Setting>::describe($manual))
    };
}

/// Lets each listed type convert into the variant of the same name, so that code can write
/// `Gravity::default().into()`.
macro_rules! into_choice {
    ($choice:ident: $($variant:ident),+) => {
        $(impl From<$variant> for $choice {
            fn from(held: $variant) -> Self {
                Self::$variant(held)
            }
        })+
    };
}
