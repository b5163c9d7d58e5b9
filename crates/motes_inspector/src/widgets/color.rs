//! Colours, and colours brighter than white.

use bevy::prelude::{Color, ColorToComponents, ColorToPacked, LinearRgba, Srgba};
use bevy_egui::egui::{self, Color32, Ui, color_picker, ecolor::Hsva};
use motes_core::format::{Quantity, read_setting};

use super::{
    controls::{give_notice, named, text_line},
    editor::{Editor, Field},
    slider::{Digits, Slider},
};

/// Splits a colour into sRGB bytes that a screen can show, and an intensity of at least 1 that
/// multiplies them in linear light.
fn split(color: Color) -> ([u8; 4], f32) {
    let light = color.to_linear();
    let intensity = light.to_vec3().max_element().max(1.0);
    let shown =
        Srgba::from(LinearRgba::from_vec4((light.to_vec3() / intensity).extend(light.alpha)));
    (shown.to_u8_array(), format!("{intensity:.2e}").parse().unwrap_or(intensity))
}

/// The inverse of [`split`].
fn join(shown: [u8; 4], intensity: f32) -> Color {
    let shown = Srgba::from_u8_array(shown);
    if intensity == 1.0 {
        return shown.into();
    }
    let bright = Srgba::from(LinearRgba::from(shown) * intensity);
    let channels = [bright.red, bright.green, bright.blue, shown.alpha];
    Srgba::from_f32_array(channels.map(|channel| (channel * 1e3).round() / 1e3)).into()
}

pub(super) fn swatch(color: Color) -> Color32 {
    let [r, g, b, a] = split(color).0;
    Color32::from_rgba_unmultiplied(r, g, b, a)
}

impl Editor<'_> {
    pub(super) fn color(&mut self, ui: &mut Ui, field: &Field, color: &mut Color) {
        self.row(ui, field, color, |editor, ui, color| {
            if let Some(mut new) =
                color_controls(ui, &field.path.to_string(), *color, field.quantity)
            {
                editor.set(field, &mut new);
            }
        });
    }
}

/// A picker, a box for its hex digits, and a slider if it may be brighter than white. Returns any new colour.
pub(super) fn color_controls(
    ui: &mut Ui,
    name: &str,
    color: Color,
    quantity: Quantity,
) -> Option<Color> {
    let (shown, intensity) = split(color);
    let picked = picker(ui, name, shown);
    let is_light = quantity == Quantity::LIGHT;
    let hex = Srgba::from_u8_array(shown).to_hex().to_lowercase();
    let typed = text_line(ui, name, &hex, if is_light { 84.0 } else { ui.available_width() });
    let typed = typed.and_then(|text| {
        let mut color = Color::WHITE;
        let read = read_setting(&mut color, &format!("{:?}", text.trim()));
        read.map_err(|_| {
            give_notice(ui, format!("{text:?} is not a colour, such as #ff8000 or orange"))
        })
        .ok()?;
        Some(color.to_srgba().to_u8_array())
    });
    let new = picked.or(typed).map(|shown| join(shown, intensity));
    if !is_light {
        return new;
    }
    let quantity = Quantity { unit: "×", min: 1.0, max: 1000.0, ..Quantity::LIGHT };
    let slider = Slider { value: intensity, digits: Digits::Any, range: 1.0..=50.0, quantity };
    let (response, given) = slider.show(ui, &format!("{name} intensity"), ui.available_width());
    response.on_hover_text("Intensity. Above 1 it blooms, on an HDR camera.");
    new.or(given.map(|intensity| join(shown, intensity)))
}

/// The picker keeps its own hue, which a grey or a black colour would lose.
fn picker(ui: &mut Ui, name: &str, shown: [u8; 4]) -> Option<[u8; 4]> {
    let bytes = |hsva: Hsva| {
        let [r, g, b] = hsva.to_srgb();
        [r, g, b, (hsva.a.abs() * 255.0).round() as u8]
    };
    let [r, g, b, a] = shown;
    let id = ui.id().with("hue");
    let kept = ui.data(|data| data.get_temp(id)).filter(|hsva| bytes(*hsva) == shown);
    let mut hsva = kept.unwrap_or(Hsva { a: f32::from(a) / 255.0, ..Hsva::from_srgb([r, g, b]) });
    ui.spacing_mut().interact_size = egui::vec2(34.0, 18.0);
    let response =
        color_picker::color_edit_button_hsva(ui, &mut hsva, color_picker::Alpha::OnlyBlend);
    ui.data_mut(|data| data.insert_temp(id, hsva));
    let changed = named(response, format_args!("{name} picker")).changed();
    Some(bytes(hsva)).filter(|new| changed && *new != shown)
}
