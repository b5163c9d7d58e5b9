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
    text_box(ui, name, text, None, |typed| {
        egui::TextEdit::singleline(typed).desired_width(width - 8.0)
    })
}

/// The same for any kind of box. `mistake` is the index of the first letter of a word to underline.
pub(crate) fn text_box(
    ui: &mut Ui,
    name: &str,
    text: &str,
    mistake: Option<usize>,
    kind: impl FnOnce(&mut String) -> egui::TextEdit,
) -> Option<String> {
    let id = ui.id().with(name);
    let mut typed =
        ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| text.to_owned());
    let shown = kind(&mut typed).id(id.with("box")).show(ui);
    let response = named(shown.response.response, name);
    if let Some(first) = mistake.filter(|_| typed == text) {
        let length =
            text.chars().skip(first).take_while(|it| it.is_alphanumeric() || *it == '_').count();
        let [from, to] = [first, first + length]
            .map(|it| shown.galley.pos_from_cursor(egui::text::CCursor::new(it)));
        let word = from.union(to).translate(shown.galley_pos.to_vec2()).expand2(vec2(1.0, 0.0));
        let color = ui.visuals().error_fg_color;
        let painter = ui.painter().with_clip_rect(response.rect);
        painter.rect_filled(word, 1.0, color.gamma_multiply(0.25));
        painter.hline(word.x_range(), word.bottom() - 1.0, (1.5, color));
        named(
            ui.interact(word, id.with("mistake"), Sense::empty()),
            format_args!("mistake in {name}"),
        );
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    let cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.lost_focus() && !cancelled && typed != text).then_some(typed)
}

/// Leaves a message for the panel to show.
pub(super) fn give_notice(ui: &Ui, message: String) {
    ui.data_mut(|data| data.insert_temp(egui::Id::new("motes notice"), message));
}

pub(crate) fn take_notice(ui: &Ui) -> Option<String> {
    ui.data_mut(|data| data.remove_temp(egui::Id::new("motes notice")))
}
