//! Copies a part from one effect to another, with the parameters and the files that it needs.

use std::{path::PathBuf, sync::Arc};

use motes_core::{
    file::Attachment,
    format::{FieldPath, Step},
    formula::Formula,
};

use super::{
    save::{export, named_files},
    state::Document,
};
use crate::{
    draft::Edit,
    parts::{PartId, PartKind, unique_part_name},
};

pub(crate) struct CopiedPart {
    kind: PartKind,
    name: String,
    text: String,
    /// The name of its parent emitter.
    parent: Option<String>,
    /// The name and the text of each parameter that it may read.
    parameters: Vec<(String, String)>,
    files: Vec<CopiedFile>,
}

struct CopiedFile {
    /// The field that names it, from the part.
    field: Vec<Step>,
    written: String,
    place: Option<PathBuf>,
    contents: Arc<Attachment>,
}

fn parameters() -> FieldPath {
    [Step::Field("parameters")].into()
}

impl Document {
    pub fn copy(&self, part: PartId) -> Option<CopiedPart> {
        let (draft, files) = match self.current.draft() {
            Some(draft) => (draft.clone(), self.files.clone()),
            None => export(&self.title, self.current.effect()).ok()?,
        };
        let (effect, path) = (draft.effect(), part.path());
        let text = draft.text_of(&path)?;
        // A parameter is read only within quotes.
        let is_read = |name: &str| {
            text.split('"')
                .skip(1)
                .step_by(2)
                .any(|quoted| quoted == name || Formula::from(quoted).mentions(name))
        };
        let declared = effect.parameters.iter().enumerate().filter(|(_, it)| is_read(&it.name));
        let declaration = |(index, it): (usize, &motes_core::effect::Parameter)| {
            Some((it.name.clone(), draft.text_of(&parameters().join(Step::Index(index)))?))
        };
        let file = |(field, written): (FieldPath, String)| {
            let (field, contents) =
                (field.steps().strip_prefix(path.steps())?.into(), files.get(&written)?.clone());
            Some(CopiedFile {
                field,
                place: self.folder.resolve(&written).filter(|it| it.is_file()),
                written,
                contents,
            })
        };
        let emitter = effect.emitters.get(part.index).filter(|_| part.kind == PartKind::Emitter);
        Some(CopiedPart {
            kind: part.kind,
            name: part.name(effect)?,
            parent: emitter.and_then(|it| it.parent.inheritance()).map(|it| it.emitter.clone()),
            parameters: declared.filter_map(declaration).collect(),
            files: named_files(effect).into_iter().filter_map(file).collect(),
            text,
        })
    }

    /// Adds it as one undo step. A parameter of the same name is shared, and a parent that is not here is let go.
    pub fn paste(&mut self, copied: &CopiedPart) -> PartId {
        let (effect, kind) = (self.current.effect(), copied.kind);
        let part = PartId { kind, index: kind.names(effect).len() };
        let missing =
            copied.parameters.iter().filter(|(name, _)| effect.parameters.get(name).is_none());
        let declare = |(index, (name, text)): (usize, &(String, String))| {
            Edit::Insert(parameters(), index, format!("{name:?}: {text}"))
        };
        let mut edits: Vec<_> =
            (effect.parameters.iter().count()..).zip(missing).map(declare).collect();
        edits.push(Edit::Insert(kind.list(), part.index, copied.text.clone()));
        edits.push(Edit::Set(
            part.path().join(Step::Field("name")),
            format!("{:?}", unique_part_name(&copied.name, effect)),
        ));
        if copied.parent.as_ref().is_some_and(|it| !PartKind::Emitter.names(effect).contains(it)) {
            edits.push(Edit::Reset(part.path().join(Step::Field("parent")), "None".into()));
        }
        for CopiedFile { field, written, place, contents } in &copied.files {
            let taken =
                |path: &str| self.files.get(path).is_some_and(|it| it.bytes() != contents.bytes());
            let own = place.as_deref().and_then(|it| self.folder.written_path(it));
            let path = own
                .clone()
                .unwrap_or_else(|| self.folder.free_path(written, contents.bytes(), taken));
            if own.is_none() {
                self.unwritten.push(path.clone());
            }
            if path != *written {
                edits.push(Edit::Set(
                    FieldPath::from(&[part.path().steps(), field].concat()[..]),
                    format!("{path:?}"),
                ));
            }
            self.files.insert(path, contents.clone());
        }
        self.edit(&edits);
        part
    }
}
