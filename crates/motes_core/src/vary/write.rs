//! Writes something that varies as a file has it.

use std::fmt;

use bevy_math::curve::EaseFunction;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};

use super::{
    ease::Ease,
    varying::{ColorMix, Key, Over, Varying},
};
use crate::format::{Setting, spell_number};

impl fmt::Display for Varying {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => f.write_str(&spell_number(*number)),
            Self::Formula(formula) => write!(f, "{:?}", formula.text()),
            Self::Between(ends) => match &**ends {
                [Self::Number(min), Self::Number(max)] if min > max => {
                    write!(f, "Between({min}, {max})")
                }
                [min @ Self::Number(_), max] | [min, max @ Self::Number(_)] => {
                    write!(f, "({min}, {max})")
                }
                [a, b] => write!(f, "Between({a}, {b})"),
            },
            Self::Normal(both) => write!(f, "(mean: {}, sd: {})", both[0], both[1]),
            Self::Curve(curve) => {
                let scale =
                    (curve.scale != Self::Number(1.0)).then(|| format!("scale: {}", curve.scale));
                write_keyed(f, "Curve", &curve.keys, &curve.over, scale)
            }
            Self::Gradient(gradient) => {
                let mix =
                    (gradient.mix != ColorMix::Linear).then(|| format!("mix: {:?}", gradient.mix));
                write_keyed(f, "Gradient", &gradient.keys, &gradient.over, mix)
            }
        }
    }
}

fn write_keyed<T: Setting>(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    keys: &[Key<T>],
    over: &Over,
    last: Option<String>,
) -> fmt::Result {
    let key = |Key { at, value, ease }: &Key<T>| {
        let ease = if *ease == Ease::default() { String::new() } else { format!(", {ease}") };
        format!("({}, {}{ease})", spell_number(*at), value.spell().unwrap_or_default())
    };
    let keys = keys.iter().map(key).collect::<Vec<_>>().join(", ");
    let over = match over {
        Over::Usual => None,
        Over::Formula(formula) => Some(format!("over: {:?}", formula.text())),
        named => Some(format!("over: {named:?}")),
    };
    if over.is_none() && last.is_none() {
        return write!(f, "{name}([{keys}])");
    }
    let fields: Vec<String> =
        [over, Some(format!("keys: [{keys}]")), last].into_iter().flatten().collect();
    write!(f, "{name}({})", fields.join(", "))
}

impl fmt::Display for Ease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Function(EaseFunction::Steps(count, _)) => write!(f, "Steps({count})"),
            Self::Function(function) => write!(f, "{function:?}"),
            Self::Step => f.write_str("Step"),
            Self::Tangents(arriving, leaving) if arriving == leaving => {
                write!(f, "Tangents({})", spell_number(leaving))
            }
            Self::Tangents(arriving, leaving) => {
                write!(f, "Tangents({}, {})", spell_number(arriving), spell_number(leaving))
            }
        }
    }
}

impl Serialize for Varying {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Varying {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
