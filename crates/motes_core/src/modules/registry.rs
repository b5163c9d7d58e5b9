//! The macro that turns the list of modules into `Force`, and into each back end's dispatch.

macro_rules! forces {
    ($($(#[doc = $help:literal])+ $variant:ident($settings:ident) in $folder:ident,)+) => {
        $(mod $folder {
            pub mod kernel;
            pub mod settings;
        })+

        /// What every module's `settings.rs` declares.
        pub mod settings {
            $(#[allow(unused_imports, reason = "two modules may share their settings")]
            pub use super::$folder::settings::*;)+
        }

        choice! {
            /// Something that moves particles.
            pub enum Force {
                $($(#[doc = $help])+ $variant(settings::$settings),)+
            } = Self::Gravity(settings::Gravity::default())
        }

        $(forces!(@from $variant $settings);)+

        /// Every force module, in the order of [`Force`]'s variants.
        pub const FORCE_MODULES: &[ForceModule] = &[$(
            ForceModule::of::<$folder::kernel::Kernel>(
                stringify!($variant),
                stringify!($folder),
                include_str!(concat!(stringify!($folder), "/kernel.wgsl")),
            )
        ),+];

        // A module whose WGSL lacks a function that its Rust has does not compile.
        $(const _: () = {
            let wgsl = include_str!(concat!(stringify!($folder), "/kernel.wgsl"));
            assert!(
                kernel::contains(wgsl, concat!("fn ", stringify!($folder), "_update(")),
                concat!("kernel.wgsl must define `fn ", stringify!($folder), "_update`"),
            );
            assert!(
                kernel::contains(wgsl, concat!("fn ", stringify!($folder), "_init("))
                    == <$folder::kernel::Kernel as kernel::ForceKernel>::HAS_INIT,
                concat!("`HAS_INIT` must say whether there is a `fn ", stringify!($folder), "_init`"),
            );
        };)+

        #[doc(hidden)]
        impl Force {
            /// The index of its module in [`FORCE_MODULES`].
            pub fn module_index(&self) -> usize {
                enum Index { $($variant),+ }
                match self { $(Self::$variant(_) => Index::$variant as usize,)+ }
            }

            /// What is the same for every force of its variant.
            pub fn module(&self) -> &'static ForceModule {
                &FORCE_MODULES[self.module_index()]
            }

            /// How it acts.
            pub fn kind(&self) -> ForceKind {
                self.module().kind
            }

            /// The table that its kernel reads on the GPU.
            pub fn table(&self) -> Option<Table<'_>> {
                use kernel::ForceKernel;
                match self { $(Self::$variant(it) => $folder::kernel::Kernel::table(it),)+ }
            }

            /// Appends this step's parameters for its GPU kernel, and returns whether it acts at all.
            pub fn write_params(&self, context: &ForceContext, words: &mut Vec<u32>) -> bool {
                match self {
                    $(Self::$variant(it) => kernel::write::<$folder::kernel::Kernel>(it, context, words),)+
                }
            }

            /// The name of the anchor that it follows, which may be empty.
            pub fn target(&self) -> &str {
                use kernel::ForceKernel;
                match self { $(Self::$variant(it) => $folder::kernel::Kernel::target(it),)+ }
            }

            pub(crate) fn tempo(&self) -> f32 {
                use kernel::ForceKernel;
                match self { $(Self::$variant(it) => $folder::kernel::Kernel::tempo(it),)+ }
            }

            pub(crate) fn uniform(&self, context: &ForceContext) -> UniformForces {
                use kernel::ForceKernel;
                match self { $(Self::$variant(it) => $folder::kernel::Kernel::uniform(it, context),)+ }
            }

            pub(crate) fn init(
                &self,
                context: &ForceContext,
                pass: &ForcePass,
                newborn: &mut crate::particles::ColumnsMut,
            ) {
                match self {
                    $(Self::$variant(it) => kernel::init::<$folder::kernel::Kernel>(it, context, pass, newborn),)+
                }
            }

            pub(crate) fn update(
                &self,
                context: &ForceContext,
                pass: &ForcePass,
                columns: &mut crate::particles::ColumnsMut,
                start: Start,
            ) {
                match self {
                    $(Self::$variant(it) => kernel::update::<$folder::kernel::Kernel>(it, context, pass, columns, start),)+
                }
            }
        }
    };
    // Settings convert into the variant that has their own name, as in `Gravity::default().into()`.
    // The inner macro's first rule matches only when the two names are the same.
    (@from $variant:ident $settings:ident) => {
        const _: () = {
            macro_rules! if_namesake {
                ($variant) => {
                    impl From<settings::$settings> for Force {
                        fn from(settings: settings::$settings) -> Self {
                            Self::$variant(settings)
                        }
                    }
                };
                ($settings) => {};
            }
            if_namesake!($settings);
        };
    };
}
