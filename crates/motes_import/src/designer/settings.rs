//! Reads either kind of file as one list of named settings.

use std::{collections::BTreeMap, io::Cursor};

use crate::{
    amount::Amount,
    error::{Cause, Result},
    project::text_of,
    report::Report,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// A property list, with y up.
    Cocos,
    /// XML of its own, with y down.
    Starling,
}

/// A setting has the name that a property list gives it. Reading one takes it, so those that are left are not known.
pub(super) struct Settings {
    /// The name as it was written, and the value, by the name in lower case.
    unread: BTreeMap<String, (String, String)>,
    pub dialect: Dialect,
    pub report: Report,
}

impl Settings {
    pub fn read(bytes: &[u8], dialect: Dialect) -> Result<Self> {
        let entries = match dialect {
            Dialect::Cocos => read_plist(bytes)?,
            Dialect::Starling => read_pex(&text_of(bytes))?,
        };
        let unread: BTreeMap<_, _> =
            entries.into_iter().map(|(name, value)| (name.to_lowercase(), (name, value))).collect();
        if !unread.contains_key("maxparticles") {
            return Err(Cause::NoParticles("a list of settings with no `maxParticles`".into()));
        }
        if unread.len() > 1000 {
            return Err(Cause::TooLarge("1,000 settings"));
        }
        Ok(Self { unread, dialect, report: Report::default() })
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        Some(self.unread.remove(&name.to_lowercase())?.1).filter(|it| !it.trim().is_empty())
    }

    pub fn optional(&mut self, name: &str) -> Option<f32> {
        let text = self.text(name)?;
        let number = text.trim().parse().ok().filter(|it: &f32| it.is_finite());
        if number.is_none() {
            self.report.drop(name, format_args!("`{text}` is not a number"));
        }
        number
    }

    /// One that is missing is 0.
    pub fn number(&mut self, name: &str) -> f32 {
        self.optional(name).unwrap_or(0.0)
    }

    pub fn amount(&mut self, name: &str, variance: &str) -> Amount {
        Amount::around(self.number(name), self.number(variance))
    }

    /// One whose variance has the usual name.
    pub fn varied(&mut self, name: &str) -> Amount {
        self.amount(name, &format!("{name}Variance"))
    }

    pub fn finish(mut self) -> Report {
        for (name, _) in self.unread.values() {
            self.report.drop_unknown(name);
        }
        self.report
    }
}

fn read_plist(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    use plist::Value;
    let value = if bytes.starts_with(b"bplist") {
        Value::from_reader(Cursor::new(bytes))
    } else {
        Value::from_reader_xml(within_root(&text_of(bytes), "</plist>")?.as_bytes())
    };
    let entries = value
        .map_err(Cause::corrupt)?
        .into_dictionary()
        .ok_or(Cause::NoParticles("not a dictionary".into()))?;
    let text = |value: Value| match value {
        Value::String(text) => text,
        Value::Real(number) => number.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Boolean(is_on) => u8::from(is_on).to_string(),
        Value::Data(bytes) => base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes),
        _ => "...".into(),
    };
    Ok(entries.into_iter().map(|(name, value)| (name, text(value))).collect())
}

/// The text from its first tag to the end of its root element. The engines read no further, and some files have more.
fn within_root<'a>(text: &'a str, closing: &str) -> Result<&'a str> {
    // The parsers recurse, and a real file has about a hundred tags.
    if text.matches('<').count() > 4000 {
        return Err(Cause::TooLarge("4,000 tags"));
    }
    Ok(text.rfind(closing).map_or(text, |end| &text[..end + closing.len()]).trim_start())
}

fn read_pex(text: &str) -> Result<Vec<(String, String)>> {
    let document = roxmltree::Document::parse(within_root(text, "</particleEmitterConfig>")?)
        .map_err(Cause::corrupt)?;
    let mut entries = Vec::new();
    for element in document.root_element().children() {
        for attribute in element.attributes() {
            let name = match (element.tag_name().name(), attribute.name()) {
                ("texture", "name") => "textureFileName".into(),
                ("texture", "data") => "textureImageData".into(),
                (tag, "value") => tag.into(),
                (tag, part) => format!("{tag}{part}"),
            };
            entries.push((name, attribute.value().into()));
        }
    }
    Ok(entries)
}
