//! Small egui controls that know nothing of effects.

use bevy_egui::egui::{self, Align, Layout, Response, RichText, Sense, Ui, vec2};

pub(super) const ROW_HEIGHT: f32 = 18.0;

/// Gives a widget the name by which screen readers and tests know it.
pub(crate) fn named(response: Response, name: impl ToString) -> Response {
    let (min, max) = (response.rect.min, response.rect.max);
    let bounds = egui::accesskit::Rect::new(min.x.into(), min.y.into(), max.x.into(), max.y.into());
    response.ctx.accesskit_node_builder(response.id, |node| {
        node.set_label(name.to_string());
        node.set_bounds(bounds);
    });
    response
}

/// A row's name, which takes up the space as far as the x coordinate `column`.
pub(crate) fn label(ui: &mut Ui, column: f32, text: impl Into<RichText>) -> Response {
    let size = vec2((column - ui.cursor().left()).max(24.0), ROW_HEIGHT);
    let add = |ui: &mut Ui| {
        ui.set_min_size(size);
        ui.add(egui::Label::new(text.into()).truncate().selectable(false).sense(Sense::CLICK))
    };
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), add).inner
}

/// The text of a section's title.
pub(crate) fn heading(ui: &Ui, title: &str) -> RichText {
    RichText::new(title.to_uppercase()).size(10.5).color(ui.visuals().hyperlink_color)
}

/// A one-line text box. It returns what was typed only when the user leaves it, so that half a name
/// is never applied.
pub(crate) fn text_line(ui: &mut Ui, name: &str, text: &str, width: f32) -> Option<String> {
    text_box(ui, name, text, |typed| egui::TextEdit::singleline(typed).desired_width(width - 8.0))
}

/// The same for any kind of box.
pub(crate) fn text_box(
    ui: &mut Ui,
    name: &str,
    text: &str,
    kind: impl FnOnce(&mut String) -> egui::TextEdit,
) -> Option<String> {
    let id = ui.id().with(name);
    let mut typed =
        ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| text.to_owned());
    let response = ui.add(kind(&mut typed).id(id.with("box")));
    let response = named(response, name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    let cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.lost_focus() && !cancelled && typed != text).then_some(typed)
}
