//! The modal dialogs. Each function draws one, and returns the dialog to show in the next frame.

use std::path::PathBuf;

use bevy::{prelude::*, window::WindowCloseRequested};
use bevy_egui::egui::{
    self, Ui,
    text::{CCursor, CCursorRange},
};

use super::{actions, browser};
use crate::{
    document::{Document, normalize},
    state::{Dialog, EFFECT_EXTENSION, Inspector, SaveAs},
    widgets::named,
};

pub(super) fn show(context: &egui::Context, inspector: &mut Inspector, world: &mut World) {
    let Some(dialog) = inspector.dialog.take() else { return };
    let modal = egui::Modal::new("motes dialog".into()).show(context, |ui| {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing = egui::vec2(8.0, 8.0);
        let escaped = ui.input(|input| input.key_pressed(egui::Key::Escape));
        match dialog {
            Dialog::Conflict(subject) => conflict(ui, inspector.document_mut(subject)?),
            Dialog::Recover => recover(ui, escaped, inspector),
            _ if escaped => None,
            Dialog::SaveAs(state) => save_as(ui, inspector.document_mut(state.subject)?, state),
            Dialog::Browse(state) => browser::show(ui, state, inspector),
            Dialog::Report(heading, lines) => report(ui, heading, lines),
            Dialog::Overwrite(subject) => overwrite(ui, inspector.document_mut(subject)?),
            Dialog::Close(window) => close(ui, window, inspector, world),
        }
    });
    inspector.dialog = modal.inner;
}

/// Shows a question's answers, and returns the one that was clicked.
fn answer<const N: usize>(ui: &mut Ui, answers: [&'static str; N]) -> Option<&'static str> {
    let mut clicked = None;
    ui.horizontal(|ui| {
        for text in answers {
            if ui.button(text).clicked() {
                clicked = Some(text);
            }
        }
    });
    clicked
}

fn save_as(ui: &mut Ui, document: &mut Document, mut state: SaveAs) -> Option<Dialog> {
    ui.heading(format!("Save {} as", document.title));
    let field = ui.add(egui::TextEdit::singleline(&mut state.typed).desired_width(f32::INFINITY));
    let field = named(field, "file name");
    if std::mem::take(&mut state.is_new) {
        field.request_focus();
        // The name starts out selected, without its extension.
        let stem_length = state.typed.chars().count().saturating_sub(EFFECT_EXTENSION.len());
        let selection = CCursorRange::two(CCursor::new(0), CCursor::new(stem_length));
        let mut memory = egui::TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
        memory.cursor.set_char_range(Some(selection));
        memory.store(ui.ctx(), field.id);
    }
    let stem = state.typed.trim().trim_end_matches(".ron").trim_end_matches(".effect");
    let home = stem
        .strip_prefix("~/")
        .zip(std::env::home_dir())
        .map(|(rest, home)| home.join(format!("{rest}{EFFECT_EXTENSION}")));
    let path: PathBuf = normalize(
        &home.unwrap_or_else(|| document.folder.root.join(format!("{stem}{EFFECT_EXTENSION}"))),
    );
    let is_named = !stem.is_empty() && !stem.ends_with(['/', '\\']);
    ui.weak(path.display().to_string());
    let replaces = path.exists() && document.path() != Some(&path);
    if replaces {
        ui.colored_label(ui.visuals().warn_fg_color, "A file of that name exists.");
    }
    if let Some(error) = &state.error {
        ui.colored_label(ui.visuals().error_fg_color, error);
    }

    // Enter never replaces a file.
    let entered =
        field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) && !replaces;
    match answer(ui, [if replaces { "Replace it" } else { "Save file" }, "Cancel"]) {
        Some("Cancel") => return None,
        None if !entered => {}
        _ if !is_named => state.error = Some("Give the file a name.".into()),
        _ => match document.save_as(&path) {
            Ok(()) => return state.closing.map(Dialog::Close),
            Err(why) => state.error = Some(why.to_string()),
        },
    }
    Some(Dialog::SaveAs(state))
}

fn report(ui: &mut Ui, heading: String, lines: Vec<String>) -> Option<Dialog> {
    ui.heading(&heading);
    egui::ScrollArea::vertical()
        .max_height(300.0)
        .show(ui, |ui| lines.iter().for_each(|line| _ = ui.label(line)));
    answer(ui, ["Close"]).is_none().then_some(Dialog::Report(heading, lines))
}

fn overwrite(ui: &mut Ui, document: &mut Document) -> Option<Dialog> {
    let path = document.path()?.to_owned();
    ui.heading("The file has changed");
    ui.label(format!(
        "Another program has written {}. Saving would replace what it wrote.",
        path.display()
    ));
    match answer(ui, ["Replace it", "Save under another name", "Cancel"]) {
        Some("Replace it") => {
            document.notice = document.save_as(&path).err().map(|why| why.to_string())
        }
        Some("Cancel") => {}
        Some(_) => return Some(Dialog::save_as(document)),
        None => return Some(Dialog::Overwrite(document.subject)),
    }
    None
}

fn conflict(ui: &mut Ui, document: &mut Document) -> Option<Dialog> {
    ui.heading(format!("{} has changed elsewhere", document.title));
    ui.label(
        "It also has unsaved edits here. If you load the other version, Undo brings yours back.",
    );
    let answer = answer(ui, ["Keep my edits", "Load the other version"]);
    if answer.is_some() {
        document.resolve_conflict();
    }
    if answer == Some("Load the other version") {
        document.revert();
    }
    document.has_conflict().then_some(Dialog::Conflict(document.subject))
}

fn recover(ui: &mut Ui, escaped: bool, inspector: &mut Inspector) -> Option<Dialog> {
    let recovery = &mut inspector.recovery;
    let copy = recovery.offered.pop()?;
    ui.heading(format!("Restore the edits to {}?", copy.origin.title));
    ui.label("They were not saved when the program last ended. Restoring them writes no file.");
    if copy.is_older_than_file() {
        ui.colored_label(ui.visuals().warn_fg_color, "The effect's file has changed since.");
    }
    match answer(ui, ["Restore", "Delete them", "Ask next time"]) {
        Some("Restore") => recovery.accepted.push((copy, None)),
        Some("Delete them") => copy.remove(),
        None if !escaped => recovery.offered.push(copy),
        _ => {}
    }
    (!recovery.offered.is_empty()).then_some(Dialog::Recover)
}

fn close(
    ui: &mut Ui,
    window: Entity,
    inspector: &mut Inspector,
    world: &mut World,
) -> Option<Dialog> {
    let mut unsaved: Vec<&mut Document> =
        inspector.documents.iter_mut().filter(|it| it.is_unsaved()).collect();
    ui.heading("Save before closing?");
    for document in &unsaved {
        ui.label(format!("{} has unsaved edits.", document.title));
        if let Some(notice) = &document.notice {
            ui.colored_label(ui.visuals().error_fg_color, notice);
        }
    }
    match answer(ui, ["Save all", "Discard edits", "Cancel"]) {
        Some("Cancel") => None,
        Some("Save all") => {
            Some(match unsaved.iter_mut().find_map(|document| actions::save(document)) {
                Some(Dialog::SaveAs(state)) => {
                    Dialog::SaveAs(SaveAs { closing: Some(window), ..state })
                }
                question => question.unwrap_or(Dialog::Close(window)),
            })
        }
        None if !unsaved.is_empty() => Some(Dialog::Close(window)),
        _ => {
            unsaved.into_iter().for_each(Document::discard_recovery_copy);
            inspector.capture.may_close = true;
            world.write_message(WindowCloseRequested { window });
            None
        }
    }
}
