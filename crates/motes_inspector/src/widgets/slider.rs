//! A slider with a number box beside it.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Response, Ui};
use motes_core::format::Quantity;

use super::controls::named;

const BOX_WIDTH: f32 = 70.0;
/// The widest that a box gets. With more room than this, a slider is shown too.
pub(super) const MAX_BOX_WIDTH: f32 = 1.6 * BOX_WIDTH;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Digits {
    Whole,
    Any,
}

pub(crate) struct Slider {
    pub value: f32,
    pub digits: Digits,
    /// The ends of the slider. A number that is typed can go beyond them.
    pub range: RangeInclusive<f32>,
    pub quantity: Quantity,
}

impl Slider {
    /// Fills `width` with the slider and the box, or only the box if there is little room. Returns the
    /// box, and the new value if the user has given one.
    pub fn show(self, ui: &mut Ui, name: &str, width: f32) -> (Response, Option<f32>) {
        let Self { value, digits, range, quantity } = self;
        // The value is widened through its shortest text, so that 0.1 is not shown as 0.10000000149.
        let shown: f64 = value.to_string().parse().unwrap_or_default();
        let (low, high) = (f64::from(*range.start()), f64::from(*range.end()));
        let mut new = shown;
        let mut moved = false;
        let box_width = if width > MAX_BOX_WIDTH { BOX_WIDTH } else { width };
        if box_width < width {
            ui.spacing_mut().slider_width = width - box_width - ui.spacing().item_spacing.x;
            // A wide range that is not an angle or a fraction gets a logarithmic slider.
            let wide =
                low >= 0.0 && high >= 10.0 && quantity.max > 360.0 && quantity.max > *range.end();
            let slider =
                egui::Slider::new(&mut new, low..=high).show_value(false).logarithmic(wide);
            let slider =
                slider.smallest_positive(if digits == Digits::Whole { 1.0 } else { high / 1e3 });
            let slider = ui.add(slider.clamping(egui::SliderClamping::Never));
            moved = named(slider, format_args!("{name} slider")).changed();
        }

        let unit = if quantity.unit.is_empty() || box_width < 50.0 {
            String::new()
        } else {
            format!(" {}", quantity.unit.trim_start_matches('1'))
        };
        let step = (shown.abs() / 200.0).clamp((high - low) / 1e4, (high - low).max(1e-9));
        let field = egui::DragValue::new(&mut new)
            .speed(if digits == Digits::Whole {
                step.max(0.1)
            } else {
                step.max(if low < 0.0 { (high - low) / 1e3 } else { 0.0 })
            })
            .custom_formatter(|number, _| (number as f32).to_string())
            .custom_parser(|text| {
                text.trim()
                    .replace(',', ".")
                    .parse()
                    .ok()
                    .filter(|it: &f64| (*it as f32).is_finite())
            })
            .suffix(unit)
            .update_while_editing(false);
        let sized = |ui: &mut Ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            ui.add_sized([box_width, ui.spacing().interact_size.y], field)
        };
        let response = named(ui.scope(sized).inner, name);
        if response.dragged() {
            new = new.clamp(quantity.min.into(), quantity.max.into());
        }
        let new = if digits == Digits::Whole { new.round().clamp(0.0, 4e9) } else { new } as f32;
        let given = (moved || response.changed()) && new != value;
        (response, given.then_some(new))
    }
}
