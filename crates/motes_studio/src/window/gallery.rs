//! The panel on the left: the scenes, and the buttons that take pictures of them.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts,
    egui::{self, Color32, RichText, Ui, text::LayoutJob},
};
use bevy_motes::{EffectAsset, Inspector};

use super::{
    capture::Capture,
    download,
    library::{Entry, Library},
    thumbnails::{self, Thumbnails},
};
use crate::stage::Handling;

/// In logical pixels.
pub const WIDTH: f32 = 216.0;
const MARGIN: f32 = 10.0;
const ACCENT: Color32 = Color32::from_rgb(255, 176, 84);

pub fn show(
    mut contexts: EguiContexts,
    (mut library, mut capture, mut thumbnails): (
        ResMut<Library>,
        ResMut<Capture>,
        ResMut<Thumbnails>,
    ),
    (inspector, assets): (Res<Inspector>, Res<Assets<EffectAsset>>),
    (mut handling, mut is_dressed): (ResMut<Handling>, Local<bool>),
) {
    let Ok(context) = contexts.ctx_mut() else { return };
    if !std::mem::replace(&mut *is_dressed, true) {
        context.set_visuals(visuals());
    }
    let area = context.content_rect().with_max_x(WIDTH / context.zoom_factor());
    let layer = egui::Area::new("gallery".into()).fixed_pos(area.min).fade_in(false);
    layer.show(context, |ui| {
        ui.painter().rect_filled(area, 0.0, ui.visuals().panel_fill);
        ui.expand_to_include_rect(area);
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(MARGIN)));
        ui.label(RichText::new("Motes").size(20.0).color(ACCENT));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let entry = &library.entries[library.chosen];
            if cfg!(target_family = "wasm") {
                download_button(ui, entry, &inspector);
            } else {
                capture.buttons(ui, &entry.name);
            }
            let help = "Drag to orbit, drag with the right button to pan, and scroll to zoom";
            ui.button("Reset view").on_hover_text(help).clicked().then(|| *handling = default());
        });
        capture.report(ui);

        let Library { entries, chosen, .. } = &mut *library;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (index, entry) in entries.iter().enumerate() {
                if index == 0 || entries[index - 1].group != entry.group {
                    ui.add_space(8.0);
                    ui.label(RichText::new(entry.group.to_uppercase()).size(10.5).color(ACCENT));
                }
                let loaded = entry
                    .effect
                    .as_ref()
                    .and_then(|it| assets.get(it))
                    .filter(|_| entry.file.is_none());
                let is_unsaved = entry.effect.as_ref().is_some_and(|it| inspector.is_unsaved(it));
                let row = Row {
                    entry,
                    description: loaded.map_or("", |it| &it.effect().description),
                    is_chosen: index == *chosen,
                    is_unsaved,
                };
                if row.show(ui, &mut thumbnails) {
                    *chosen = index;
                }
            }
        });
    });
}

/// A browser has no folder to save in.
fn download_button(ui: &mut Ui, entry: &Entry, inspector: &Inspector) {
    if ui.button("⬇ Download").on_hover_text("The effect's file, with your edits").clicked()
        && let Some(text) = entry.effect.as_ref().and_then(|it| inspector.text_of(it))
    {
        download::offer(&format!("{}.effect.ron", entry.name), &text);
    }
}

struct Row<'a> {
    entry: &'a Entry,
    description: &'a str,
    is_chosen: bool,
    is_unsaved: bool,
}

impl Row<'_> {
    /// Returns whether it was clicked.
    fn show(self, ui: &mut Ui, thumbnails: &mut Thumbnails) -> bool {
        let mut text = LayoutJob::default();
        let mut add = |words: &str, size: f32, grey: u8| {
            let font = egui::FontId::proportional(size);
            text.append(words, 0.0, egui::TextFormat::simple(font, Color32::from_gray(grey)));
        };
        add(&format!("{}{}", if self.is_unsaved { "• " } else { "" }, self.entry.name), 13.0, 232);
        if !self.description.is_empty() {
            add(&format!("\n{}", self.description), 10.5, if self.is_chosen { 215 } else { 140 });
        }
        let layout = egui::Layout::top_down_justified(egui::Align::LEFT);
        let Some(file) = &self.entry.file else {
            return ui
                .with_layout(layout, |ui| {
                    ui.add(egui::Button::selectable(self.is_chosen, text).wrap())
                })
                .inner
                .clicked();
        };
        let room = egui::Atom::custom(ui.next_auto_id(), thumbnails::SIZE);
        let button = ui
            .with_layout(layout, |ui| {
                ui.add(egui::Button::selectable(self.is_chosen, (room, text)).truncate())
            })
            .inner;
        if ui.is_rect_visible(button.rect) {
            let area = egui::Align2::LEFT_CENTER.align_size_within_rect(
                thumbnails::SIZE,
                button.rect.shrink2(ui.spacing().button_padding),
            );
            ui.painter().rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
            if let Some(texture) = thumbnails.of(file, ui.ctx()) {
                egui::Image::new((texture, thumbnails::SIZE)).corner_radius(2).paint_at(ui, area);
            }
        }
        button.on_hover_text(file.display().to_string()).clicked()
    }
}

fn visuals() -> egui::Visuals {
    let mut visuals = egui::Visuals::dark();
    visuals.panel_fill = Color32::from_rgb(24, 25, 31);
    visuals.window_fill = Color32::from_rgb(32, 33, 41);
    visuals.extreme_bg_color = Color32::from_rgb(14, 15, 19);
    visuals.hyperlink_color = ACCENT;
    visuals.error_fg_color = Color32::from_rgb(255, 120, 110);
    visuals.weak_text_color = Some(Color32::from_gray(145));
    visuals.selection.bg_fill = Color32::from_rgb(124, 78, 30);
    visuals.selection.stroke.color = Color32::from_rgb(255, 226, 190);
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = Color32::from_gray(196);
    widgets.inactive.fg_stroke.color = Color32::from_gray(208);
    widgets.inactive.bg_fill = Color32::from_rgb(50, 52, 62);
    widgets.inactive.weak_bg_fill = Color32::from_rgb(43, 45, 54);
    visuals
}
