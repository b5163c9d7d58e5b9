//! An effect file while it is edited. Each edit changes only the text of the part that it names.

use std::{ops::Range, sync::Arc};

use motes_core::{
    effect::{Effect, Emitter, Parameter},
    file::{Attachment, EffectFile, ParsedFile},
    format::{Brackets, EffectError, FieldPath, Override, Setting, Span, Step, Writer},
    vary::Varying,
};

use super::{
    edit::Edit,
    splice::{Splice, Splicer},
};

/// An effect file that can be read, and whose values may not be valid yet.
#[derive(Debug, Clone)]
pub struct Draft {
    file: ParsedFile,
    /// The decoded text, which the file's spans refer to.
    text: String,
}

impl Draft {
    /// Reads a file. Errors call it `name`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, EffectError> {
        Ok(Self { file: ParsedFile::read(name, bytes)?, text: EffectFile::text(bytes)? })
    }

    /// Writes `effect` as a new file.
    pub fn of(name: &str, effect: &Effect) -> Result<Self, EffectError> {
        Self::read(name, effect.to_text_unchecked().as_bytes())
    }

    /// The effect that it describes. Parts may lack names, and pictures have no pixels.
    pub fn effect(&self) -> &Effect {
        &self.file.effect
    }

    /// The file, in the encoding that it was read in.
    pub fn bytes(&self) -> &[u8] {
        &self.file.bytes
    }

    /// Whether the text has this part, which otherwise has its default.
    pub fn says(&self, path: &FieldPath) -> bool {
        self.span(path).is_some()
    }

    /// The text of a part's value, comments and all, without the indentation of its first line.
    pub fn text_of(&self, path: &FieldPath) -> Option<String> {
        let span = self.span(path).filter(|it| !it.shares_brackets)?;
        Some(self.splicer().unindented(span.value.clone()))
    }

    /// Each setting that varies, and how.
    pub fn drivers(&self) -> &[(FieldPath, Varying)] {
        &self.file.drivers
    }

    /// How many settings read the parameter with this index.
    pub fn followers(&self, parameter: usize) -> usize {
        self.with_parameter_renamed(parameter, "").len()
    }

    /// The text of each setting that reads a parameter, as it is once that has a new name.
    fn with_parameter_renamed(&self, parameter: usize, name: &str) -> Vec<(FieldPath, String)> {
        let Some(Parameter { name: old, .. }) = self.effect().parameters.iter().nth(parameter)
        else {
            return Vec::new();
        };
        let rename = |varying: &mut Varying| {
            let is_follower = varying.mentions(old);
            varying.for_each_formula(&mut |formula| *formula = formula.renamed(old, name));
            is_follower
        };
        let mut texts = Vec::new();
        for (path, mut varying) in self.file.drivers.clone() {
            if rename(&mut varying) {
                texts.push((path, varying.to_string()));
            }
        }
        for (index, part) in self.effect().emitters.iter().enumerate() {
            let path = |field| {
                FieldPath::from([Step::Field("emitters"), Step::Index(index), Step::Field(field)])
            };
            let Emitter { on_birth, on_step, on_hit, attributes, .. } = &part.emitter;
            for (field, formula) in
                [("on_birth", on_birth), ("on_step", on_step), ("on_hit", on_hit)]
            {
                if formula.mentions(old) {
                    texts.push((path(field), format!("{:?}", formula.renamed(old, name).text())));
                }
            }
            let mut attributes = attributes.clone();
            if attributes
                .0
                .iter_mut()
                .filter_map(|it| rename(&mut it.initial).then_some(()))
                .count()
                > 0
            {
                texts.extend(attributes.spell().map(|text| (path("attributes"), text)));
            }
        }
        texts
    }

    /// Validates it. `find` gives each picture and shader by its path, or says why it cannot.
    pub fn check(
        &self,
        find: impl FnMut(&str) -> Result<Arc<Attachment>, String>,
    ) -> Result<EffectFile, EffectError> {
        EffectFile::check(self.file.clone())?.with_attachments(find)
    }

    /// The file after an edit. An edit to a part that the effect lacks changes nothing.
    pub fn edited(&self, edit: &Edit) -> Result<Self, EffectError> {
        // A list that is left out or is `None` has no brackets, so it is written out first.
        if let Some(list) = edit.list()
            && !self.has_brackets(list)
        {
            let Some(text) = self.write(list, &|_| None) else { return Ok(self.clone()) };
            let written = self.edited(&Edit::Set(list.clone(), text))?;
            return if written.has_brackets(list) { written.edited(edit) } else { Ok(written) };
        }
        let text = self.splicer().apply(self.splices(edit).unwrap_or_default());
        Self::read(&self.file.name, &encode_like(self.bytes(), &text))
    }

    /// The changes that an edit makes to the text, or `None` if it makes none.
    fn splices(&self, edit: &Edit) -> Option<Vec<Splice>> {
        let splicer = self.splicer();
        let item = |list: &FieldPath, index: usize| self.entry(&list.join(Step::Index(index)));
        match edit {
            Edit::Set(path, text) => self.set(path, text),
            Edit::Reset(path, text) => match self.entry(path) {
                Some(entry) => Some(splicer.remove(entry)),
                None if self.says(path) => self.set(path, text),
                None => None,
            },
            Edit::Insert(list, index, text) => {
                let previous = index.checked_sub(1).and_then(|index| item(list, index));
                self.insert(list, previous, item(list, 0), text)
            }
            Edit::Repeat(list, index) => {
                let entry = item(list, *index)?;
                Some(splicer.insert_after(entry.clone(), &self.text[entry]))
            }
            Edit::Remove(list, index) => Some(splicer.remove(item(list, *index)?)),
            Edit::MoveDown(list, index) => {
                Some(splicer.swap(item(list, *index)?, item(list, index + 1)?))
            }
            Edit::RenameParameter(index, name) => self.rename(*index, name),
        }
    }

    fn splicer(&self) -> Splicer<'_> {
        Splicer { text: &self.text }
    }

    fn span(&self, path: &FieldPath) -> Option<&Span> {
        self.file.spans.get(path)
    }

    fn has_brackets(&self, path: &FieldPath) -> bool {
        self.span(path).is_some_and(|span| span.brackets.is_some())
    }

    /// The range of a field, list item or map entry, with its name.
    fn entry(&self, path: &FieldPath) -> Option<Range<usize>> {
        let span = self.span(path)?;
        Some(span.entry_start?..span.entry_end)
    }

    /// Gives the part at `path` a new text. The file may lack that part, or have it inside a short
    /// form such as `Drag(0.4)`. So this climbs to the nearest part that can be replaced, or added
    /// as a field, and writes that one out around the new text.
    fn set(&self, path: &FieldPath, text: &str) -> Option<Vec<Splice>> {
        let mut whole = path.clone();
        loop {
            let last = whole.steps().last().copied();
            // What a choice holds is written together with the choice's name.
            if let Some(span) = self.span(&whole)
                && (whole == *path || last != Some(Step::Held))
            {
                return Some(vec![self.replace(span, &self.write_around(&whole, path, text)?)]);
            }
            let parent = whole.parent()?;
            if let Some(Step::Field(name)) = last
                && self.span(&parent).is_some_and(|span| span.brackets == Some(Brackets::Fields))
            {
                let entry = format!("{name}: {}", self.write_around(&whole, path, text)?);
                return self.insert(&parent, self.field_before(&parent, name), None, &entry);
            }
            whole = parent;
        }
    }

    /// Writes the part at `path` on one line.
    fn write(
        &self,
        path: &FieldPath,
        overrides: &dyn Fn(&FieldPath) -> Option<Override>,
    ) -> Option<String> {
        let effect: &mut dyn Setting = &mut self.effect().clone();
        let writer = Writer { overrides, width: None };
        effect.at(path.steps(), |part, quantity| writer.write(part, quantity, path))
    }

    /// Writes `whole` with `text` at `path`. Its other parts keep the text that they have.
    fn write_around(&self, whole: &FieldPath, path: &FieldPath, text: &str) -> Option<String> {
        self.write(whole, &|part| {
            if part == path {
                Some(Override::Text(text.to_owned()))
            } else if path.steps().starts_with(part.steps()) {
                Some(Override::Required)
            } else {
                Some(Override::Text(self.text[self.span(part)?.value.clone()].to_owned()))
            }
        })
    }

    fn replace(&self, span: &Span, text: &str) -> Splice {
        let mut text = self.splicer().indented(text, span.value.start);
        if span.shares_brackets && !text.starts_with('(') {
            text = format!("({text})");
        }
        Splice::replace(span.value.clone(), text)
    }

    /// The field in the text that a new one goes after. It is the nearest one that is declared
    /// before the new field, or else the group's last.
    fn field_before(&self, group: &FieldPath, name: &'static str) -> Option<Range<usize>> {
        let mut steps = Vec::new();
        let effect: &mut dyn Setting = &mut self.effect().clone();
        effect.at(group.steps(), |group, _| group.parts(&mut |step, _, _| steps.push(step)));
        let written = |step: &Step| self.entry(&group.join(*step));
        let earlier = steps.iter().take_while(|step| **step != Step::Field(name));
        let last = || steps.iter().filter_map(written).max_by_key(|entry| entry.start);
        earlier.filter_map(written).last().or_else(last)
    }

    /// Adds an entry to the list or group at `parent`: after the `previous` entry, or else before
    /// the `next`, or else as the only one.
    fn insert(
        &self,
        parent: &FieldPath,
        previous: Option<Range<usize>>,
        next: Option<Range<usize>>,
        text: &str,
    ) -> Option<Vec<Splice>> {
        let splicer = self.splicer();
        if let Some(entry) = previous {
            return Some(splicer.insert_after(entry.clone(), &splicer.indented(text, entry.start)));
        }
        if let Some(entry) = next {
            return Some(
                splicer.insert_before(entry.clone(), &splicer.indented(text, entry.start)),
            );
        }
        let span = self.span(parent).filter(|span| span.brackets.is_some())?;
        let is_top_level = parent.steps().len() <= 1;
        Some(splicer.insert_first(span.value.clone(), text, is_top_level))
    }

    /// Renames a parameter where it is declared, and in every setting that reads it.
    fn rename(&self, parameter: usize, name: &str) -> Option<Vec<Splice>> {
        let declaration = self.span(&[Step::Field("parameters"), Step::Index(parameter)].into())?;
        let mut splices = vec![Splice::replace(declaration.key.clone()?, format!("{name:?}"))];
        for (path, text) in self.with_parameter_renamed(parameter, name) {
            splices.extend(self.span(&path).map(|span| Splice::replace(span.value.clone(), text)));
        }
        Some(splices)
    }
}

/// Encodes text as `original` was encoded, with the same byte order mark.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match original {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.into(),
    }
}
