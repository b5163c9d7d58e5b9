//! An effect file while it is edited. Each edit changes only the text of what it is about.

use std::{ops::Range, sync::Arc};

use super::{
    Attachment, Edit, EffectFile,
    reader::{Brackets, Span},
    splice::{Splicer, Splices},
    text,
};
use crate::{
    EffectError,
    effect::{Effect, Parameter},
    setting::{self, FieldPath, Known, Quantity, Setting, Step, Writer},
};

/// An effect file that can be read, and whose values may not be valid yet.
#[derive(Debug, Clone)]
pub struct Draft {
    file: EffectFile,
    text: String,
}

impl Draft {
    /// Reads a file. Errors call it `name`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, EffectError> {
        Ok(Self { file: EffectFile::read_unchecked(name, bytes)?, text: text::decode(bytes)? })
    }

    /// The file that says `effect`.
    pub fn of(name: &str, effect: &Effect) -> Result<Self, EffectError> {
        Self::read(name, (setting::write(&mut effect.clone(), Quantity::NUMBER) + "\n").as_bytes())
    }

    /// What it says. Parts may lack names, and pictures have no pixels.
    pub fn effect(&self) -> &Effect {
        &self.file.effect
    }

    /// The file, in the encoding that it was read in.
    pub fn bytes(&self) -> &[u8] {
        self.file.bytes().unwrap_or_default()
    }

    /// Whether the text has this part, which otherwise has its default.
    pub fn says(&self, path: &FieldPath) -> bool {
        self.file.spans.contains_key(path)
    }

    /// The parameter that a number follows.
    pub fn parameter_of(&self, path: &FieldPath) -> Option<&Parameter> {
        let (_, index) = self.file.bindings.iter().find(|(bound, _)| bound == path)?;
        self.file.effect.parameters.0.get(*index)
    }

    /// Whether any number at or within a part follows a parameter.
    pub fn follows_within(&self, path: &FieldPath) -> bool {
        self.file.bindings.iter().any(|(bound, _)| bound.steps().starts_with(path.steps()))
    }

    /// How many numbers follow the parameter with this index.
    pub fn followers(&self, parameter: usize) -> usize {
        self.file.bindings.iter().filter(|(_, index)| *index == parameter).count()
    }

    /// Checks it. `find` gives each picture and shader by its path, or says why it cannot.
    pub fn check(
        &self,
        find: impl FnMut(&str) -> Result<Arc<Attachment>, String>,
    ) -> Result<EffectFile, EffectError> {
        self.file.clone().checked()?.with_attachments(find)
    }

    /// The file after an edit. One about a part that is not there changes nothing.
    pub fn edited(&self, edit: &Edit) -> Result<Self, EffectError> {
        let splicer = Splicer { text: &self.text };
        let item = |list: &FieldPath, index: usize| self.entry(&list.join(Step::Index(index)));
        let splices = match edit {
            Edit::Set(path, text) => self.set(path, text),
            Edit::Reset(path, text) => match self.entry(path) {
                Some(entry) => Some(splicer.remove(entry)),
                None => self.says(path).then(|| self.set(path, text)).flatten(),
            },
            Edit::RenameParameter(index, name) => self.rename(*index, name),
            // A list that has its default is written out first.
            Edit::Insert(list, ..)
            | Edit::Repeat(list, _)
            | Edit::Remove(list, _)
            | Edit::MoveDown(list, _)
                if !self.says(list) =>
            {
                let Some(text) = self.spell(list, &|_| Known::Nothing) else {
                    return Ok(self.clone());
                };
                let written = self.edited(&Edit::Set(list.clone(), text))?;
                return if written.says(list) { written.edited(edit) } else { Ok(written) };
            }
            Edit::Insert(list, index, text) => {
                let before = index.checked_sub(1).and_then(|index| item(list, index));
                self.insert(list, before, item(list, 0), text)
            }
            Edit::Repeat(list, index) => {
                item(list, *index).map(|entry| splicer.after(entry.clone(), &self.text[entry]))
            }
            Edit::Remove(list, index) => item(list, *index).map(|entry| splicer.remove(entry)),
            Edit::MoveDown(list, index) => {
                item(list, *index).zip(item(list, index + 1)).map(|(a, b)| splicer.exchange(a, b))
            }
        };
        let bytes = text::encode_like(self.bytes(), &splicer.apply(splices.unwrap_or_default()));
        Self::read(self.file.name.as_deref().unwrap_or_default(), &bytes)
    }

    /// The text of a part that stands between commas, with its name.
    fn entry(&self, path: &FieldPath) -> Option<Range<usize>> {
        let span = self.file.spans.get(path)?;
        Some(span.entry_start?..span.value.end)
    }

    fn spell(&self, path: &FieldPath, known: &dyn Fn(&FieldPath) -> Known) -> Option<String> {
        let effect: &mut dyn Setting = &mut self.file.effect.clone();
        let writer = Writer { known, width: usize::MAX };
        effect.at(path.steps(), |part, quantity| writer.write(part, quantity, path))
    }

    fn set(&self, path: &FieldPath, text: &str) -> Option<Splices> {
        // The outermost part that the text lacks, or that it has in a short form with no room for more.
        let mut whole = path.clone();
        loop {
            let span = self.file.spans.get(&whole);
            let last = whole.steps().last().copied();
            if let Some(span) = span.filter(|_| whole == *path || last != Some(Step::Held)) {
                return Some(self.replace(span, &self.spell_around(&whole, path, text)?));
            }
            let parent = whole.parent()?;
            if let Some(Step::Field(name)) = last
                && self
                    .file
                    .spans
                    .get(&parent)
                    .is_some_and(|it| it.brackets == Some(Brackets::Fields))
            {
                let entry = format!("{name}: {}", self.spell_around(&whole, path, text)?);
                return self.insert(&parent, self.field_before(&parent, name), None, &entry);
            }
            whole = parent;
        }
    }

    /// Spells `whole` with `text` at `path`. What the file says about the rest is kept as it is.
    fn spell_around(&self, whole: &FieldPath, path: &FieldPath, text: &str) -> Option<String> {
        self.spell(whole, &|part| match self.file.spans.get(part) {
            _ if part == path => Known::Text(text.to_owned()),
            _ if path.steps().starts_with(part.steps()) => Known::Needed,
            Some(span) => Known::Text(self.text[span.value.clone()].to_owned()),
            None => Known::Nothing,
        })
    }

    fn replace(&self, span: &Span, text: &str) -> Splices {
        let text = Splicer { text: &self.text }.indented(text, span.value.start);
        let needs_brackets = span.shares_brackets && !text.starts_with('(');
        vec![(span.value.clone(), if needs_brackets { format!("({text})") } else { text })]
    }

    /// The written field that a new one goes after: the nearest that is declared before it, or else
    /// the last.
    fn field_before(&self, group: &FieldPath, name: &'static str) -> Option<Range<usize>> {
        let mut steps = Vec::new();
        let effect: &mut dyn Setting = &mut self.file.effect.clone();
        effect.at(group.steps(), |group, _| group.parts(&mut |step, _, _| steps.push(step)));
        let written = |step: &Step| self.entry(&group.join(*step));
        let earlier = steps.iter().take_while(|step| **step != Step::Field(name));
        let last = || steps.iter().filter_map(written).max_by_key(|entry| entry.start);
        earlier.filter_map(written).last().or_else(last)
    }

    fn insert(
        &self,
        holder: &FieldPath,
        after: Option<Range<usize>>,
        before: Option<Range<usize>>,
        text: &str,
    ) -> Option<Splices> {
        let splicer = Splicer { text: &self.text };
        Some(match (after, before) {
            (Some(entry), _) => splicer.after(entry.clone(), &splicer.indented(text, entry.start)),
            (_, Some(entry)) => splicer.before(entry.clone(), &splicer.indented(text, entry.start)),
            _ => {
                let span = self.file.spans.get(holder).filter(|span| span.brackets.is_some())?;
                splicer.first(span.value.clone(), text, holder.steps().len() <= 1)
            }
        })
    }

    fn rename(&self, parameter: usize, name: &str) -> Option<Splices> {
        let own =
            self.file.spans.get(&[Step::Field("parameters"), Step::Index(parameter)].into())?;
        let followers = self.file.bindings.iter().filter(|(_, index)| *index == parameter);
        let followers =
            followers.filter_map(|(path, _)| Some(self.file.spans.get(path)?.value.clone()));
        Some(followers.chain(own.key.clone()).map(|range| (range, format!("{name:?}"))).collect())
    }
}
