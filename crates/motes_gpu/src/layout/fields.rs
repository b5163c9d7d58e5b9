//! The fields of a particle on the GPU, and how they are packed into rows of four words.
//!
//! The fields are the attributes of `motes_core`'s table, and then those that only the GPU keeps.
//! Every particle has the *plain* rows. Of the *extra* rows it has only those that hold a field which
//! its pool stores, one after another.

use std::sync::LazyLock;

use motes_core::{
    particles::{Attribute, Attributes, Element, Initial, Presence},
    records::snake_case,
};

/// The words of a row.
pub const ROW_WORDS: usize = 4;

/// What a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Float,
    Word,
    Vec3,
    Vec4,
    /// The pool's slot and the particle's flags, which share a word.
    Tag,
}

impl Kind {
    pub fn words(self) -> usize {
        match self {
            Self::Float | Self::Word | Self::Tag => 1,
            Self::Vec3 => 3,
            Self::Vec4 => 4,
        }
    }
}

macro_rules! gpu_fields {
    ($($(#[$doc:meta])+ $name:ident($kind:ident), $presence:ident;)+) => {
        /// What only the GPU keeps for a particle. Each starts at zero.
        #[derive(Debug, Clone, Copy)]
        pub enum GpuField { $($(#[$doc])+ $name,)+ }

        const GPU_FIELDS: &[(GpuField, Kind, Presence)] =
            &[$((GpuField::$name, Kind::$kind, Presence::$presence)),+];
    };
}

gpu_fields! {
    /// `slot` and `flags` in WGSL.
    Tag(Tag), Always;
    /// Where it last hit a collider.
    HitPosition(Vec3), OnceNeeded;
    /// The surface's normal there, as `pack_direction` has it.
    HitNormal(Word), OnceNeeded;
    /// Its velocity, mirrored in that surface.
    HitLeaving(Vec3), OnceNeeded;
    /// That collider's address in the step's parameters.
    HitCollider(Word), OnceNeeded;
    /// How fast the two closed, for `on_hit`.
    HitSpeed(Float), WhileNeeded;
    /// The last of its hits that this step has reported: its row in the queue, from 1.
    HitEvent(Word), WhileNeeded;
    /// Its number among the balls of the last step, from 1.
    Ball(Word), WhileNeeded;
}

const _: () = {
    let count = Attribute::ALL.len() + GPU_FIELDS.len();
    assert!(count <= u64::BITS as usize, "`Fields` has one bit for each field");
    let mut row = 0;
    while row < Attribute::ALL.len() {
        let attribute = Attribute::ALL[row];
        assert!(
            !matches!(attribute.initial(), Initial::SharedColor)
                || matches!(attribute, Attribute::Color),
            "the GPU has no shared colour to start an attribute from"
        );
        row += 1;
    }
};

/// A set of fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fields(pub u64);

impl Fields {
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The low word and the high word.
    pub fn halves(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }

    /// Adds some fields, if they are needed.
    pub fn add_if(&mut self, fields: impl Into<Self>, is_needed: bool) {
        if is_needed {
            self.0 |= fields.into().0;
        }
    }
}

impl From<Attribute> for Fields {
    fn from(attribute: Attribute) -> Self {
        Self(1 << attribute as usize)
    }
}

impl From<GpuField> for Fields {
    fn from(field: GpuField) -> Self {
        Self(1 << (Attribute::ALL.len() + field as usize))
    }
}

impl From<Attributes> for Fields {
    fn from(attributes: Attributes) -> Self {
        attributes.iter().map(Self::from).collect()
    }
}

impl FromIterator<Self> for Fields {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}

/// One field of a particle.
#[derive(Debug, Clone)]
pub struct Field {
    /// The set of it alone.
    pub id: Fields,
    /// Its name in WGSL.
    pub name: String,
    pub kind: Kind,
    pub presence: Presence,
    pub initial: Initial,
}

impl From<Attribute> for Field {
    fn from(attribute: Attribute) -> Self {
        let kind = match attribute.element() {
            Element::Float => Kind::Float,
            Element::Vec3 => Kind::Vec3,
            Element::Vec4 => Kind::Vec4,
            Element::Word | Element::Id | Element::Color => Kind::Word,
        };
        // The plain rows have a word to spare, and the colour takes it.
        let is_color = attribute == Attribute::Color;
        let presence = if is_color { Presence::Always } else { attribute.presence() };
        let (id, name) = (attribute.into(), attribute.name().into());
        Self { id, name, kind, presence, initial: attribute.initial() }
    }
}

/// The fields that share a row.
#[derive(Debug, Default)]
pub struct PackedRow {
    /// Each with the index of its first word.
    pub fields: Vec<(usize, Field)>,
    /// The set of them.
    pub all: Fields,
    /// The words that they take.
    pub words: usize,
}

/// Puts each field, in order, into the first row that has room for it.
pub fn pack(fields: impl IntoIterator<Item = Field>) -> Vec<PackedRow> {
    let mut rows: Vec<PackedRow> = Vec::new();
    for field in fields {
        let words = field.kind.words();
        let nth = rows.iter().position(|row| row.words + words <= ROW_WORDS).unwrap_or(rows.len());
        if nth == rows.len() {
            rows.push(PackedRow::default());
        }
        let row = &mut rows[nth];
        row.all.0 |= field.id.0;
        row.fields.push((row.words, field));
        row.words += words;
    }
    rows
}

/// Which row each field is in.
pub struct Packing {
    pub plain: Vec<PackedRow>,
    pub extra: Vec<PackedRow>,
    /// The first of those that hold the attributes which few pools store.
    pub first_rare: usize,
    /// The fields of the extra rows.
    optional: Fields,
    /// Those that a pool keeps once it has needed them.
    lasting: Fields,
}

pub static PACKING: LazyLock<Packing> = LazyLock::new(|| {
    let is_plain = |field: &Field| field.presence == Presence::Always;
    let (mut plain, attributes): (Vec<_>, Vec<_>) =
        Attribute::ALL.iter().map(|&attribute| Field::from(attribute)).partition(is_plain);
    let (own_plain, own): (Vec<_>, Vec<_>) = (GPU_FIELDS.iter())
        .map(|&(field, kind, presence)| {
            let (id, name) = (field.into(), snake_case(field));
            Field { id, name, kind, presence, initial: Initial::Zero }
        })
        .partition(is_plain);
    plain.extend(own_plain);

    let optional = || attributes.iter().chain(&own);
    let lasting = optional().filter(|field| field.presence == Presence::OnceNeeded);
    let (optional, lasting) =
        (optional().map(|it| it.id).collect(), lasting.map(|it| it.id).collect());
    let rare =
        Fields::from_iter(Attribute::ALL.iter().filter(|it| it.is_extra()).map(|&it| it.into()));
    let (rare, usual): (Vec<_>, Vec<_>) =
        attributes.into_iter().partition(|it| rare.intersects(it.id));
    // The GPU's own are packed apart, or the parts of a hit would be spread over many rows.
    let mut extra: Vec<_> = pack(usual).into_iter().chain(pack(own)).collect();
    let first_rare = extra.len();
    extra.extend(pack(rare));
    Packing { optional, lasting, plain: pack(plain), extra, first_rare }
});

impl Packing {
    /// How many rows every particle has.
    pub fn plain_rows(&self) -> u32 {
        self.plain.len() as u32
    }

    /// The extra rows of a particle whose pool stores some fields, in order.
    pub fn rows_for(&self, stored: Fields) -> impl Iterator<Item = &PackedRow> {
        self.extra.iter().filter(move |row| row.all.intersects(stored))
    }

    /// How many those are.
    pub fn width(&self, stored: Fields) -> u32 {
        self.rows_for(stored).count() as u32
    }

    /// The optional fields that a pool stores next, given those that it has and those that it needs.
    pub fn to_store(&self, stored: Fields, needed: Fields) -> Fields {
        Fields((stored.0 & self.lasting.0) | (needed.0 & self.optional.0))
    }
}
