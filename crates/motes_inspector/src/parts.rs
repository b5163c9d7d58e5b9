//! The kinds of part that an effect lists, and the edits that the tree makes to them.

use bevy::prelude::*;
use motes_core::{
    effect::*,
    format::{FieldPath, Step},
};

use motes_ecs::AnchorPart;

use crate::draft::Edit;

/// One of the lists of parts that an effect has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PartKind {
    Emitter,
    Cloth,
    Structure,
    Collider,
    ForceField,
    Anchor,
}

/// A part of an effect, by its place in its list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PartId {
    pub kind: PartKind,
    pub index: usize,
}

impl PartKind {
    pub const ALL: [Self; 6] = [
        Self::Emitter,
        Self::Cloth,
        Self::Structure,
        Self::Collider,
        Self::ForceField,
        Self::Anchor,
    ];

    fn field(self) -> &'static str {
        match self {
            Self::Emitter => "emitters",
            Self::Cloth => "cloths",
            Self::Structure => "structures",
            Self::Collider => "colliders",
            Self::ForceField => "force_fields",
            Self::Anchor => "anchors",
        }
    }

    /// The start of the name of a part that is given none, as in `emitter0`.
    fn stem(self) -> &'static str {
        self.field().trim_end_matches('s')
    }

    pub fn noun(self) -> String {
        self.stem().replace('_', " ")
    }

    pub fn list(self) -> FieldPath {
        [Step::Field(self.field())].into()
    }

    /// Whether parts of this kind have particles. The others act on particles.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Emitter | Self::Cloth | Self::Structure)
    }

    pub fn is_on(self, entity: EntityRef) -> bool {
        match self {
            Self::Emitter => entity.contains::<Emitter>(),
            Self::Cloth => entity.contains::<Cloth>(),
            Self::Structure => entity.contains::<Structure>(),
            Self::Collider => entity.contains::<ParticleCollider>(),
            Self::ForceField => entity.contains::<ForceField>(),
            Self::Anchor => entity.contains::<AnchorPart>(),
        }
    }

    pub fn placements(self, effect: &Effect) -> Vec<&Placement> {
        match self {
            Self::Emitter => effect.emitters.iter().map(|part| &part.placement).collect(),
            Self::Cloth => effect.cloths.iter().map(|part| &part.placement).collect(),
            Self::Structure => effect.structures.iter().map(|part| &part.placement).collect(),
            Self::Collider => effect.colliders.iter().map(|part| &part.placement).collect(),
            Self::ForceField => effect.force_fields.iter().map(|part| &part.placement).collect(),
            Self::Anchor => effect.anchors.iter().collect(),
        }
    }

    /// The names of an effect's parts of this kind, as their entities have them.
    pub fn names(self, effect: &Effect) -> Vec<String> {
        let name = |(index, place): (usize, &Placement)| match place.name.as_str() {
            "" => format!("{}{index}", self.stem()),
            name => name.to_owned(),
        };
        self.placements(effect).into_iter().enumerate().map(name).collect()
    }

    /// The edits that add a part, with settings that make it visible at once, and the new part's id.
    pub fn add(self, effect: &Effect) -> (PartId, Vec<Edit>) {
        let is_flat = matches!(effect.preview.camera, preview::Viewpoint::Flat(_));
        let fields: &[&str] = match self {
            Self::Emitter if is_flat => {
                &["rate: 50", "shape: Circle(radius: 0, arc: 50)", "speed: 150", "size: 12"]
            }
            Self::Emitter => &["rate: 50", "shape: Cone", "speed: 2"],
            Self::Cloth => &["position: (0, 2, 0)", "pins: [Top]"],
            Self::Structure => &[
                r#"particles: [(name: "a", at: (0, 2, 0), mass: Unlimited), (name: "b", at: (1, 2, 0))]"#,
                r#"springs: [(between: [("a", "b")])]"#,
            ],
            Self::Collider if is_flat => &["shape: Sphere(40)"],
            Self::Collider => &["shape: Sphere(0.5)"],
            Self::ForceField if is_flat => &["force: Vortex(strength: 300, axis: (0, 0, 1))"],
            Self::ForceField => &["force: Vortex"],
            Self::Anchor => &["position: (0, 1, 0)"],
        };
        // A field is added in the style of the one before it, so each has a line from the start.
        let lines: String = fields.iter().map(|field| format!("    {field},\n")).collect();
        let (index, name) = (self.names(effect).len(), unique_part_name(self.stem(), effect));
        let edit = Edit::Insert(self.list(), index, format!("(\n    name: {name:?},\n{lines})"));
        (PartId { kind: self, index }, vec![edit])
    }
}

impl PartId {
    pub fn path(self) -> FieldPath {
        self.kind.list().join(Step::Index(self.index))
    }

    pub fn name(self, effect: &Effect) -> Option<String> {
        self.kind.names(effect).into_iter().nth(self.index)
    }

    /// The edits that copy it under a new name, and the copy's id.
    pub fn duplicate(self, effect: &Effect) -> (Self, Vec<Edit>) {
        let copy = Self { index: self.index + 1, ..self };
        let name = unique_part_name(&self.name(effect).unwrap_or_default(), effect);
        let rename = Edit::Set(copy.path().join(Step::Field("name")), format!("{name:?}"));
        (copy, vec![Edit::Repeat(self.kind.list(), self.index), rename])
    }
}

/// `wanted` if it is not `taken`, or else the first free name that ends in a number from 2 up.
pub(crate) fn unique_name(wanted: &str, taken: &[String]) -> String {
    let stem = wanted.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|nth| format!("{stem}{nth}")));
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

pub(crate) fn unique_part_name(wanted: &str, effect: &Effect) -> String {
    unique_name(wanted, &PartKind::ALL.map(|kind| kind.names(effect)).concat())
}

/// If `edit` renames an emitter or a parameter, the edits that update the references to it.
pub(crate) fn dependent_edits(edit: &Edit, effect: &Effect) -> Vec<Edit> {
    use Step::{Field, Held, Index};
    let mut edits = Vec::new();
    match edit {
        Edit::Set(path, quoted) if quoted != "\"\"" => {
            let [Field("emitters"), Index(index), Field("name")] = *path.steps() else {
                return edits;
            };
            let old = PartId { kind: PartKind::Emitter, index }.name(effect);
            for (child, part) in effect.emitters.iter().enumerate() {
                if part.parent.inheritance().map(|parent| &parent.emitter) == old.as_ref() {
                    let reference =
                        [Field("emitters"), Index(child), Field("parent"), Held, Field("emitter")];
                    edits.push(Edit::Set(reference.into(), quoted.clone()));
                }
            }
        }
        Edit::RenameParameter(index, name) => {
            let old = effect.parameters.iter().nth(*index).map(|parameter| parameter.name.as_str());
            for (index, binding) in effect.preview.pointer.iter().enumerate() {
                if Some(binding.parameter()) == old {
                    let reference = [Field("preview"), Field("pointer"), Index(index), Held];
                    edits.push(Edit::Set(reference.into(), format!("{name:?}")));
                }
            }
        }
        _ => {}
    }
    edits
}
