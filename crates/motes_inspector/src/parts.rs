//! The kinds of part that an effect lists, and the edits that the tree makes to them.

use bevy::prelude::*;
use motes_core::{
    Edit,
    effect::*,
    setting::{FieldPath, Step},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Emitter,
    Cloth,
    Structure,
    Collider,
    Field,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PartId {
    pub kind: Kind,
    pub index: usize,
}

impl Kind {
    pub const ALL: [Self; 5] =
        [Self::Emitter, Self::Cloth, Self::Structure, Self::Collider, Self::Field];

    fn field(self) -> &'static str {
        match self {
            Self::Emitter => "emitters",
            Self::Cloth => "cloths",
            Self::Structure => "structures",
            Self::Collider => "colliders",
            Self::Field => "force_fields",
        }
    }

    /// As in the names of parts that have none of their own.
    fn stem(self) -> &'static str {
        self.field().trim_end_matches('s')
    }

    pub fn noun(self) -> String {
        self.stem().replace('_', " ")
    }

    pub fn list(self) -> FieldPath {
        [Step::Field(self.field())].into()
    }

    /// Whether it has particles, and does not only act on them.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Emitter | Self::Cloth | Self::Structure)
    }

    pub fn is_on(self, entity: EntityRef) -> bool {
        match self {
            Self::Emitter => entity.contains::<Emitter>(),
            Self::Cloth => entity.contains::<Cloth>(),
            Self::Structure => entity.contains::<Structure>(),
            Self::Collider => entity.contains::<ParticleCollider>(),
            Self::Field => entity.contains::<ForceField>(),
        }
    }

    /// The names of an effect's parts of this kind, as their entities have them.
    pub fn names(self, effect: &Effect) -> Vec<String> {
        let given: Vec<&Placement> = match self {
            Self::Emitter => effect.emitters.iter().map(|part| &part.placement).collect(),
            Self::Cloth => effect.cloths.iter().map(|part| &part.placement).collect(),
            Self::Structure => effect.structures.iter().map(|part| &part.placement).collect(),
            Self::Collider => effect.colliders.iter().map(|part| &part.placement).collect(),
            Self::Field => effect.force_fields.iter().map(|part| &part.placement).collect(),
        };
        let name = |(index, place): (usize, &Placement)| match place.name.as_str() {
            "" => format!("{}{index}", self.stem()),
            name => name.to_owned(),
        };
        given.into_iter().enumerate().map(name).collect()
    }

    /// Adds a part that shows at once.
    pub fn add(self, effect: &Effect) -> (PartId, Vec<Edit>) {
        let fields = match self {
            Self::Emitter => "rate: 50, speed: 2, shape: Cone",
            Self::Cloth => "position: (0, 2, 0), pins: [Top]",
            Self::Structure => {
                "particles: [(name: \"a\", at: (0, 2, 0), mass: Unlimited), (name: \"b\", at: (1, 2, 0))], \
                 springs: [(between: [(\"a\", \"b\")])]"
            }
            Self::Collider => "shape: Sphere(0.5)",
            Self::Field => "force: Vortex",
        };
        let (index, name) = (self.names(effect).len(), unused_name(self.stem(), effect));
        let edit = Edit::Insert(self.list(), index, format!("(name: {name:?}, {fields})"));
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

    pub fn duplicate(self, effect: &Effect) -> (Self, Vec<Edit>) {
        let copy = Self { index: self.index + 1, ..self };
        let name = unused_name(&self.name(effect).unwrap_or_default(), effect);
        let rename = Edit::Set(copy.path().join(Step::Field("name")), format!("{name:?}"));
        (copy, vec![Edit::Repeat(self.kind.list(), self.index), rename])
    }
}

/// `wanted`, or that with a number, whichever is first not among `taken`.
pub(crate) fn unused(wanted: &str, taken: &[String]) -> String {
    let stem = wanted.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|nth| format!("{stem}{nth}")));
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

fn unused_name(wanted: &str, effect: &Effect) -> String {
    unused(wanted, &Kind::ALL.map(|kind| kind.names(effect)).concat())
}

/// The edits that keep names in agreement, when `edit` renames an emitter or a parameter.
pub(crate) fn knock_on(edit: &Edit, effect: &Effect) -> Vec<Edit> {
    match edit {
        Edit::Set(path, name) if name != "\"\"" => {
            let [Step::Field("emitters"), Step::Index(index), Step::Field("name")] = *path.steps()
            else {
                return Vec::new();
            };
            let old = PartId { kind: Kind::Emitter, index }.name(effect);
            let is_child = |part: &EffectEmitter| {
                part.parent.inheritance().map(|it| &it.emitter) == old.as_ref()
            };
            let link = |index| {
                [
                    Step::Field("emitters"),
                    Step::Index(index),
                    Step::Field("parent"),
                    Step::Held,
                    Step::Field("emitter"),
                ]
            };
            let children = effect.emitters.iter().enumerate().filter(|(_, part)| is_child(part));
            children.map(|(index, _)| Edit::Set(link(index).into(), name.clone())).collect()
        }
        Edit::RenameParameter(index, name) => {
            let old = effect.parameters.iter().nth(*index).map(|it| it.name.as_str());
            let link = |index| {
                [Step::Field("preview"), Step::Field("pointer"), Step::Index(index), Step::Held]
            };
            let bound = effect
                .preview
                .pointer
                .iter()
                .enumerate()
                .filter(|(_, it)| Some(it.parameter()) == old);
            bound.map(|(index, _)| Edit::Set(link(index).into(), format!("{name:?}"))).collect()
        }
        _ => Vec::new(),
    }
}
