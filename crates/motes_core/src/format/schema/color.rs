//! [`Setting`] for colours.

use bevy_color::{Color, ColorToComponents, LinearRgba, Srgba};
use color::ColorSpaceTag;

use super::{
    basic::spell_number, driven::Driven, quantity::Quantity, reader::Reader, reference::Manual,
    setting::Setting,
};
use crate::format::{
    error::{EffectError, Problem},
    parser::{Kind, Node},
    path::Step,
};

/// The CSS names that are read as Bevy's own constants, so that those read back equal.
const CONSTANTS: [(&str, Color); 3] =
    [("white", Color::WHITE), ("black", Color::BLACK), ("transparent", Color::NONE)];
const CHANNELS: [[&str; 2]; 4] = [["r", "red"], ["g", "green"], ["b", "blue"], ["a", "alpha"]];

impl Setting for Color {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let color = match &node.kind {
            Kind::Text(text) => from_text(text),
            Kind::Tuple(items) | Kind::List(items) => in_order(items).map(Self::from),
            Kind::Fields(_) => by_name(node).map(Self::from),
            _ => None,
        };
        let form = match node.kind {
            Kind::List(_) => "one colour (`Between([...])` and `OneOf([...])` take a list)",
            _ => "a colour such as \"orange\", \"#ff8000\", \"#ff800080\" or (1, 0.5, 0)",
        };
        *self = color.ok_or_else(|| reader.expected(form, node))?;
        Ok(())
    }

    fn check(&self, quantity: Quantity) -> Result<(), Problem> {
        let most = if quantity == Quantity::LIGHT { quantity.max } else { 1.0 };
        // The margin lets in what conversion from another colour space has rounded.
        let mut channels = self.to_srgba().to_f32_array().into_iter().zip([most, most, most, 1.0]);
        match channels.find(|(channel, most)| !(-0.001..=most + 0.001).contains(channel)) {
            Some((channel, most)) => {
                Err(Problem::expected(format!("colour channels from 0 to {most}"), channel))
            }
            None => Ok(()),
        }
    }

    fn driven(&self) -> Option<Driven> {
        Some(Driven::Color)
    }

    /// A channel in sRGB. Only a formula sets one, so they are not visited.
    fn part_mut(&mut self, step: Step) -> Option<&mut dyn Setting> {
        *self = Self::Srgba(self.to_srgba());
        let Self::Srgba(Srgba { red, green, blue, alpha }) = self else { return None };
        let nth = CHANNELS.iter().position(|[name, _]| step == Step::Field(name))?;
        Some([red, green, blue, alpha].into_iter().nth(nth)?)
    }

    fn describe(_: &mut Manual) -> String {
        "colour".into()
    }

    fn spell(&self) -> Option<String> {
        if let Some((name, _)) = CONSTANTS.iter().find(|(_, constant)| constant == self) {
            return Some(format!("{name:?}"));
        }
        if let Self::LinearRgba(linear) = self {
            let [r, g, b, a] = linear.to_f32_array().map(spell_number);
            let alpha = if linear.alpha == 1.0 { String::new() } else { format!(" / {a}") };
            return Some(format!("\"color(srgb-linear {r} {g} {b}{alpha})\""));
        }
        let color = if let Self::Srgba(own) = self { *own } else { snapped(self.to_srgba()) };
        let hex = color.to_hex().to_lowercase();
        if Srgba::hex(&hex) == Ok(color) {
            return Some(format!("{hex:?}"));
        }
        let channels = color.to_f32_array().map(spell_number);
        Some(format!("({})", channels[..if color.alpha == 1.0 { 3 } else { 4 }].join(", ")))
    }
}

/// Reads any CSS colour, or six or eight hex digits that lack their `#`.
pub(crate) fn from_text(text: &str) -> Option<Color> {
    if let Some((_, constant)) = CONSTANTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text))
    {
        return Some(*constant);
    }
    if let Ok(color) = Srgba::hex(text)
        && (text.starts_with('#') || text.len() >= 6)
    {
        return Some(color.into());
    }
    let css = color::parse_color(text).ok()?;
    Some(match css.cs {
        ColorSpaceTag::LinearSrgb => LinearRgba::from_f32_array(css.components).into(),
        _ => snapped(Srgba::from_f32_array(css.convert(ColorSpaceTag::Srgb).components)).into(),
    })
}

/// Takes the rounding of a conversion out of the channels that are a whole number of 255ths.
fn snapped(color: Srgba) -> Srgba {
    Srgba::from_f32_array(color.to_f32_array().map(|channel| {
        let byte = (channel * 255.0).round();
        if (channel * 255.0 - byte).abs() < 1e-3 { byte / 255.0 } else { channel }
    }))
}

fn in_order(items: &[Node]) -> Option<Srgba> {
    let numbers: Vec<f32> = items.iter().map(Node::as_number).collect::<Option<_>>()?;
    match numbers[..] {
        [r, g, b] => Some(Srgba::rgb(r, g, b)),
        [r, g, b, a] => Some(Srgba::new(r, g, b, a)),
        _ => None,
    }
}

/// Reads `(r: 1, g: 0.5, b: 0)`. Only alpha may be left out.
fn by_name(node: &Node) -> Option<Srgba> {
    let Kind::Fields(entries) = &node.kind else { return None };
    let find = |[short, long]: &[&str; 2]| node.field(short).or(node.field(long)).cloned();
    let channels: Vec<Node> = CHANNELS.iter().map_while(find).collect();
    if channels.len() == entries.len() { in_order(&channels) } else { None }
}
