//! Reads something that varies from a file.

use bevy_color::Color;
use bevy_math::curve::{EaseFunction, JumpAt};

use super::{
    ease::Ease,
    varying::{ColorMix, Curve, Gradient, Key, Over, Varying},
};
use crate::{
    format::{self, EffectError, Kind, Node, Problem, Reader, Setting},
    formula::Formula,
};

type Result<T> = std::result::Result<T, EffectError>;

impl std::str::FromStr for Varying {
    type Err = EffectError;

    /// Reads it as an effect file has it, such as `(1, 3)` or `Curve([(0, 1, CubicOut), (1, 0)])`.
    fn from_str(text: &str) -> Result<Self> {
        Self::read(&format::parse(text)?, &mut Reader::default())
    }
}

impl Varying {
    pub(crate) fn read(node: &Node, reader: &mut Reader) -> Result<Self> {
        match &node.kind {
            Kind::Text(text) => Ok(Self::Formula(Formula::of(text, node))),
            Kind::Tuple(items) if items.len() == 2 => between([&items[0], &items[1]], node, reader),
            Kind::Tuple(items) if matches!(items.len(), 3 | 4) => vector(items, reader),
            Kind::List(_) => keyed(node, node, reader),
            Kind::Fields(_) if node.field("min").is_some() => {
                between(both(node, ["min", "max"], reader)?, node, reader)
            }
            Kind::Fields(_) => {
                let [mean, sd] = both(node, ["mean", "sd"], reader)?;
                Ok(Self::Normal(Box::new([Self::read(mean, reader)?, Self::read(sd, reader)?])))
            }
            Kind::Named(name, Some(body)) if name == "Between" => match &body.kind {
                Kind::Tuple(ends) if ends.len() == 2 => {
                    Ok(Self::between(Self::read(&ends[0], reader)?, Self::read(&ends[1], reader)?))
                }
                _ => Err(reader.expected("two things, as in `Between([...], [...])`", body)),
            },
            Kind::Named(name, body) if node.is_varying_call() => {
                let missing =
                    || reader.expected(&format!("`{name}(keys: [(0, ...), (1, ...)])`"), node);
                let body = body.as_deref().ok_or_else(missing)?;
                let is_bare = !matches!(body.kind, Kind::Fields(_));
                let keys = if is_bare { body } else { body.field("keys").ok_or_else(missing)? };
                keyed(keys, body, reader)
            }
            _ => finite(node, reader).map(Self::Number),
        }
    }
}

fn finite(node: &Node, reader: &Reader) -> Result<f32> {
    node.as_number()
        .filter(|it| it.is_finite())
        .ok_or_else(|| reader.expected("a finite number", node))
}

fn between(ends: [&Node; 2], whole: &Node, reader: &mut Reader) -> Result<Varying> {
    match [Varying::read(ends[0], reader)?, Varying::read(ends[1], reader)?] {
        [Varying::Number(min), Varying::Number(max)] if min > max => {
            let problem =
                Problem::expected("a range with its least value first", format!("({min}, {max})"));
            Err(reader.error(problem, whole.position))
        }
        [min, max] => Ok(Varying::between(min, max)),
    }
}

fn vector(items: &[Node], reader: &Reader) -> Result<Varying> {
    let part = |item: &Node| match &item.kind {
        Kind::Text(text) => Ok(text.clone()),
        _ => finite(item, reader).map(format::spell_number),
    };
    let parts = items.iter().map(part).collect::<Result<Vec<_>>>()?;
    Ok(format!("vec{}({})", parts.len(), parts.join(", ")).as_str().into())
}

/// Refuses any field but these.
fn check_fields(node: &Node, names: &[&str], reader: &Reader) -> Result<()> {
    let Kind::Fields(entries) = &node.kind else { return Ok(()) };
    for (index, entry) in entries.iter().enumerate() {
        if !names.contains(&&*entry.name) {
            let problem = Problem::unknown("field", &entry.name, names.iter().copied());
            return Err(reader.error(problem, entry.position));
        } else if entries[..index].iter().any(|earlier| earlier.name == entry.name) {
            return Err(reader.error(Problem::Repeated(entry.name.clone()), entry.position));
        }
    }
    Ok(())
}

fn both<'a>(
    node: &'a Node,
    names @ [first, second]: [&str; 2],
    reader: &Reader,
) -> Result<[&'a Node; 2]> {
    check_fields(node, &names, reader)?;
    let both = node.field(first).zip(node.field(second)).map(<[_; 2]>::from);
    both.ok_or_else(|| reader.expected(&format!("both `{first}` and `{second}`"), node))
}

/// The one of some named things that a word names.
fn named<T>(
    node: &Node,
    all: impl IntoIterator<Item = (&'static str, T)>,
    reader: &Reader,
) -> Result<T> {
    let (names, mut values): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let index = reader.choose(&names, node)?;
    match &node.kind {
        Kind::Named(name, Some(body)) => {
            Err(reader.expected(&format!("nothing after `{name}`"), body))
        }
        _ => Ok(values.swap_remove(index)),
    }
}

/// Reads a curve or a gradient, whichever its first key is for. `body` has its other fields, if any.
fn keyed(list: &Node, body: &Node, reader: &mut Reader) -> Result<Varying> {
    let items = reader.list(list)?;
    let over = match body.field("over") {
        None => Over::Usual,
        Some(node @ Node { kind: Kind::Text(text), .. }) => Over::Formula(Formula::of(text, node)),
        Some(node) => named(node, Over::NAMED, reader)?,
    };
    let first = items.first().ok_or_else(|| reader.expected("at least one key", list))?;
    let is_varying = |value: &&Node| match &value.kind {
        Kind::Text(text) => format::color_from_text(text).is_none() && !text.starts_with('#'),
        Kind::Tuple(ends) => ends.len() == 2,
        _ => false,
    };
    let values = items.iter().filter_map(|key| Some(&parts_of(key, reader).ok()?[1]));
    if let Some(value) = { values }.find(is_varying) {
        let form = "a plain number or colour in a key; a `Curve`'s `scale` and `over` can vary";
        return Err(reader.expected(form, value));
    }
    if parts_of(first, reader)?[1].as_number().is_some() {
        check_fields(body, &["keys", "over", "scale"], reader)?;
        let scale = body.field("scale").map_or(Ok(1.0.into()), |it| Varying::read(it, reader))?;
        return Ok(Curve {
            keys: keys(items, reader, |node, reader| finite(node, reader))?,
            over,
            scale,
        }
        .into());
    }
    check_fields(body, &["keys", "over", "mix"], reader)?;
    let mix =
        body.field("mix").map_or(Ok(ColorMix::Linear), |it| named(it, ColorMix::NAMED, reader))?;
    let color = |node: &Node, reader: &mut Reader| {
        let mut color = Color::WHITE;
        color.read(node, reader).map(|()| color)
    };
    Ok(Gradient { keys: keys(items, reader, color)?, over, mix }.into())
}

fn parts_of<'a>(key: &'a Node, reader: &Reader) -> Result<&'a [Node]> {
    match &key.kind {
        Kind::Tuple(parts) | Kind::List(parts) if matches!(parts.len(), 2 | 3) => Ok(parts),
        _ => Err(reader.expected("a key, `(at, value)` or `(at, value, easing)`", key)),
    }
}

fn keys<T>(
    items: &[Node],
    reader: &mut Reader,
    value: fn(&Node, &mut Reader) -> Result<T>,
) -> Result<Vec<Key<T>>> {
    let key = |item| {
        let parts = parts_of(item, reader)?;
        let ease = parts.get(2).map_or(Ok(Ease::default()), |node| ease(node, reader))?;
        Ok(Key { at: finite(&parts[0], reader)?, value: value(&parts[1], reader)?, ease })
    };
    items.iter().map(key).collect()
}

fn ease(node: &Node, reader: &Reader) -> Result<Ease> {
    let Kind::Named(name, Some(body)) = &node.kind else {
        return named(node, Ease::named(), reader);
    };
    let number = || finite(body, reader);
    reader.choose(&["Tangents", "Steps", "Elastic"], node)?;
    match (name.as_str(), &body.kind) {
        ("Tangents", Kind::Tuple(slopes)) if slopes.len() == 2 => {
            Ok(Ease::Tangents(finite(&slopes[0], reader)?, finite(&slopes[1], reader)?))
        }
        ("Tangents", _) => Ok(Ease::Tangents(number()?, number()?)),
        ("Steps", _) if (1.0..=64.0).contains(&number()?) => {
            Ok(EaseFunction::Steps(number()? as usize, JumpAt::End).into())
        }
        ("Elastic", _) if (1.0..=64.0).contains(&number()?) => {
            Ok(EaseFunction::Elastic(number()?).into())
        }
        _ => Err(reader.expected(&format!("a number from 1 to 64 for `{name}`"), body)),
    }
}
