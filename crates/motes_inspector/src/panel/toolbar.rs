//! The top of the column, with the effect's name, the save and undo buttons, and any errors.

use bevy::{
    asset::{AssetLoadError, LoadState},
    prelude::*,
};
use bevy_egui::egui::{self, RichText, Ui};

use super::actions::Action;
use crate::{document::Subject, state::Inspector};

pub(super) fn show(ui: &mut Ui, inspector: &mut Inspector, world: &mut World) {
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for (action, icon) in [
                (Action::Redo, Some("⮫")),
                (Action::Undo, Some("⮪")),
                (Action::Revert, None),
                (Action::SaveAs, None),
                (Action::Save, None),
            ] {
                action.button(ui, icon, inspector, world);
            }
            let Some(document) = inspector.current() else { return };
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                let mark = if document.is_unsaved() { "• " } else { "" };
                let title = RichText::new(format!("{mark}{}", document.title)).size(16.0).strong();
                let place = document
                    .path()
                    .map_or("It has no file yet".into(), |it| it.display().to_string());
                ui.add(egui::Label::new(title).truncate()).on_hover_text(place);
            });
        });
    });

    let subject = inspector.selected;
    let problems = match inspector.current() {
        Some(document) => [
            document.unreadable.clone(),
            document.error.as_ref().map(ToString::to_string),
            document.notice.clone(),
        ],
        None => [subject.and_then(|subject| load_failure(subject, world)), None, None],
    };
    for problem in problems.into_iter().flatten() {
        let color = ui.visuals().error_fg_color;
        egui::Frame::new().fill(color.gamma_multiply(0.12)).inner_margin(5).corner_radius(3).show(
            ui,
            |ui| {
                ui.set_width(ui.available_width());
                ui.colored_label(color, problem);
            },
        );
    }
}

/// Why an effect has never loaded.
fn load_failure(subject: Subject, world: &World) -> Option<String> {
    let Subject::Asset(id) = subject else { return None };
    let LoadState::Failed(error) = world.get_resource::<AssetServer>()?.load_state(id) else {
        return None;
    };
    Some(match &*error {
        AssetLoadError::AssetLoaderError(inner) => {
            inner.error().to_string().lines().next()?.to_owned()
        }
        other => other.to_string(),
    })
}
