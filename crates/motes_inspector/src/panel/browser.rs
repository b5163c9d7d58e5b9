//! The dialog that chooses a file to open or to import.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy_egui::egui::{self, Ui};

use crate::{
    document::normalize,
    state::{Browse, Dialog, Inspector, Purpose},
    systems::opening::{is_effect, is_foreign},
    widgets::named,
};

const MAX_LISTED: usize = 2000;

fn list(folder: &Path, purpose: Purpose) -> Vec<(bool, String)> {
    let is_wanted = if purpose == Purpose::Open { is_effect } else { is_foreign };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let entry = |path: PathBuf| {
        Some((path.is_dir(), path.file_name()?.to_str()?.to_owned()))
            .filter(|it| !it.1.starts_with('.') && (it.0 || is_wanted(&path)))
    };
    let mut entries: Vec<_> = paths.filter_map(entry).take(MAX_LISTED).collect();
    entries.sort_by_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
    entries.splice(..0, folder.parent().map(|_| (true, "..".into())));
    entries
}

pub(super) fn show(ui: &mut Ui, mut state: Browse, inspector: &mut Inspector) -> Option<Dialog> {
    ui.heading(if state.purpose == Purpose::Open {
        "Open an effect"
    } else {
        "Import from Godot, Particle Designer or Enoki"
    });
    let field = named(
        ui.add(egui::TextEdit::singleline(&mut state.typed).desired_width(f32::INFINITY)),
        "path",
    );
    let typed = normalize(&inspector.root.join(state.typed.trim()));
    let folder = typed.ancestors().find(|it| it.is_dir()).unwrap_or(&typed);
    let listing = state
        .listing
        .take()
        .filter(|it| it.0 == folder)
        .unwrap_or_else(|| (folder.into(), list(folder, state.purpose)));

    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    let mut chosen = (is_entered && !typed.is_dir()).then(|| typed.clone());
    egui::ScrollArea::vertical()
        .max_height(300.0)
        .min_scrolled_height(300.0)
        .auto_shrink(false)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (is_folder, name) in &listing.1 {
                let text = if *is_folder { format!("🗀 {name}") } else { name.clone() };
                if ui
                    .with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                        ui.selectable_label(false, text)
                    })
                    .inner
                    .clicked()
                {
                    let path = normalize(&folder.join(name));
                    if *is_folder {
                        state.typed = path.display().to_string()
                    } else {
                        chosen = Some(path)
                    }
                }
            }
        });
    if let Some(path) = chosen {
        inspector.open_file(path);
        return None;
    }
    (!ui.button("Cancel").clicked())
        .then_some(Dialog::Browse(Browse { listing: Some(listing), ..state }))
}
