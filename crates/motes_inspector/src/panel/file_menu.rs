//! New, Open, Import and the recent files.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use motes_ecs::EffectAsset;

use super::actions::Action;
use crate::state::Inspector;

const TEMPLATES: [(&str, &str); 5] = [
    ("Empty, 3D", include_str!("templates/empty.ron")),
    ("Empty, 2D", include_str!("templates/empty-2d.ron")),
    ("Fountain", include_str!("templates/fountain.ron")),
    ("Burst", include_str!("templates/burst.ron")),
    ("Flag", include_str!("templates/flag.ron")),
];

pub(super) fn show(ui: &mut Ui, inspector: &mut Inspector, world: &mut World) {
    ui.menu_button("File", |ui| {
        ui.weak("New");
        for (name, text) in TEMPLATES {
            if ui.button(name).clicked()
                && let Ok(effect) =
                    EffectAsset::from_bytes("untitled.effect.ron", text.as_bytes(), |_| {
                        Ok(Vec::new())
                    })
            {
                let handle = world.resource_mut::<Assets<EffectAsset>>().add(effect);
                inspector.select(&handle);
                inspector.files.opened = vec![handle];
            }
        }
        ui.separator();
        for action in [Action::Open, Action::Import] {
            action.button(ui, None, inspector, world);
        }
        if !inspector.files.recent.is_empty() {
            ui.separator();
            ui.weak("Recent");
        }
        for path in inspector.files.recent.clone() {
            let button = egui::Button::new(path.file_name().unwrap_or_default().to_string_lossy());
            if ui.add(button).on_hover_text(path.display().to_string()).clicked() {
                inspector.open_file(path);
            }
        }
    });
}
