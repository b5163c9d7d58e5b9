//! The macros that declare settings.

/// Declares a struct of settings. Each field is `name: Type = default => quantity`, where the
/// quantity may be left out. The fields after `..` are structs whose own fields a file writes as
/// this one's. A trailing `check` function states a rule that spans fields.
macro_rules! settings {
    (
        $(#[doc = $about:literal])+
        $(#[derive($($derive:path),+)] $(#[reflect($($reflect:ident),+)])?)?
        pub struct $name:ident {
            $(
                $(#[doc = $help:literal])+
                $field:ident: $type:ty = $default:expr $(=> $quantity:expr)?,
            )+
            $(.. $($(#[doc = $inner_help:literal])+ $inner:ident: $inner_type:ty,)+)?
        }
        $(fn check(&$this:ident) $rule:block)?
    ) => {
        $(#[doc = $about])+
        #[derive(Debug, Clone, PartialEq, bevy_reflect::Reflect $($(, $derive)+)?)]
        $($(#[reflect($($reflect),+)])?)?
        pub struct $name {
            $(
                $(#[doc = $help])+
                #[doc = ""]
                #[doc = concat!("Default: `", stringify!($default), "`.")]
                pub $field: $type,
            )+
            $($($(#[doc = $inner_help])+ pub $inner: $inner_type,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ $($($inner: Default::default(),)+)? }
            }
        }

        impl $crate::setting::Setting for $name {
            fn read(
                &mut self,
                node: &$crate::setting::Node,
                reader: &mut $crate::setting::Reader,
            ) -> Result<(), $crate::EffectError> {
                reader.fields(self, node)
            }

            fn visit(&mut self, visitor: &mut $crate::setting::Visitor) {
                $(visitor(
                    $crate::setting::Step::Field(stringify!($field)),
                    settings!(@quantity $($quantity)?),
                    &mut self.$field,
                );)+
                $($(self.$inner.visit(visitor);)+)?
            }

            fn form(&mut self) -> $crate::setting::Form<'_> {
                $crate::setting::Form::Group
            }

            fn help(&self, field: &str) -> Option<$crate::setting::Help> {
                match field {
                    $(stringify!($field) => Some(&[$($help),+]),)+
                    _ => None $($(.or(self.$inner.help(field)))+)?,
                }
            }

            fn check(&self, _quantity: $crate::setting::Quantity) -> Result<(), $crate::Problem> {
                $($(self.$inner.check(_quantity)?;)+)?
                settings!(@rule self $($this)?)
            }

            fn describe(manual: &mut $crate::setting::reference::Manual) -> String {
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
            fn rule(&$this) -> Result<(), $crate::Problem> $rule
        })?
    };
    (@quantity) => { None };
    (@quantity $quantity:expr) => { Some($quantity) };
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
        $(#[doc = $about])+
        #[derive(Debug, Clone, PartialEq, bevy_reflect::Reflect $($(, $derive)+)?)]
        $($(#[reflect($($reflect),+)])?)?
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $help])+ $variant $(($payload))?,)+
        }

        impl Default for $name {
            fn default() -> Self {
                $default
            }
        }

        impl $crate::setting::Choice for $name {
            fn options(&self) -> &'static [(&'static str, $crate::setting::Help)] {
                &[$((stringify!($variant), &[$($help),+])),+]
            }

            fn choose(&mut self, index: usize) {
                let options = [$(Self::$variant $((choice!(@start $payload $(, $start)?)))?),+];
                *self = options[index].clone();
            }

            fn is_plain(&self) -> bool {
                false $(|| matches!(self, Self::$plain(_)))?
            }

            fn chosen(&mut self) -> (&'static str, Option<&mut dyn $crate::setting::Setting>) {
                match self {
                    $(choice!(@pattern $variant held $($payload)?) => {
                        (stringify!($variant), choice!(@held held $($payload)?))
                    })+
                }
            }
        }

        impl $crate::setting::Setting for $name {
            fn read(
                &mut self,
                node: &$crate::setting::Node,
                reader: &mut $crate::setting::Reader,
            ) -> Result<(), $crate::EffectError> {
                use $crate::setting::Choice;
                $(if !node.is_named() {
                    *self = Self::$plain(Default::default());
                    let held = self.chosen().1;
                    return held.map_or(Ok(()), |held| {
                        reader.part($crate::setting::Step::Held, held, node)
                    });
                })?
                self.choose(reader.choose(&[$(stringify!($variant)),+], node)?);
                reader.payload(self.chosen().1, node)
            }

            fn form(&mut self) -> $crate::setting::Form<'_> {
                $crate::setting::Form::Choice(self)
            }

            fn visit(&mut self, visitor: &mut $crate::setting::Visitor) {
                if let Some(held) = $crate::setting::Choice::chosen(self).1 {
                    visitor($crate::setting::Step::Held, None, held);
                }
            }

            fn describe(manual: &mut $crate::setting::reference::Manual) -> String {
                manual.section(stringify!($name), &[$($about),+], |_manual| {
                    vec![$($crate::setting::reference::Row::choice(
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
                Some($crate::setting::Choice::chosen(&mut self.clone()).0.to_owned())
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
        Some(<$payload as $crate::setting::Setting>::describe($manual))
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
