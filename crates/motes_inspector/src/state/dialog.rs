//! The questions that must be answered before any work is lost.

use std::path::PathBuf;

use bevy::prelude::*;

use crate::document::{Document, Subject};

pub(crate) const EFFECT_EXTENSION: &str = ".effect.ron";

#[derive(Clone)]
pub(crate) enum Dialog {
    SaveAs(SaveAs),
    /// A save has found that another program changed the file.
    Overwrite(Subject),
    /// The file has changed, and so has the document.
    Conflict(Subject),
    /// This window is closing, and there are unsaved edits.
    Close(Entity),
    /// An earlier run has left unsaved edits.
    Recover,
    Browse(Browse),
    /// A heading, and some lines to read.
    Report(String, Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Open,
    Import,
}

#[derive(Clone)]
pub(crate) struct Browse {
    pub purpose: Purpose,
    /// The path in the text box: a folder to list, or a file.
    pub typed: String,
    /// The folder that was last listed, and whether each entry is a folder, with its name.
    pub listing: Option<(PathBuf, Vec<(bool, String)>)>,
}

#[derive(Clone)]
pub(crate) struct SaveAs {
    pub subject: Subject,
    /// The path in the text box.
    pub typed: String,
    pub error: Option<String>,
    /// Whether the dialog has yet to be drawn.
    pub is_new: bool,
    /// The window that closes once nothing is unsaved.
    pub closing: Option<Entity>,
}

impl Dialog {
    /// The "save as" dialog, with a name that no file has yet.
    pub fn save_as(document: &Document) -> Self {
        let stem =
            document.title.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "-");
        let names = [stem.clone()].into_iter().chain((2..1000).map(|nth| format!("{stem}-{nth}")));
        let free = names
            .map(|name| document.folder.own.join(name + EFFECT_EXTENSION))
            .find(|path| !path.exists());
        let free = free.unwrap_or_default();
        let typed = free.strip_prefix(&document.folder.root).unwrap_or(&free).display().to_string();
        Self::SaveAs(SaveAs {
            subject: document.subject,
            typed,
            error: None,
            is_new: true,
            closing: None,
        })
    }
}
