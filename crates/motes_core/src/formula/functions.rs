//! The functions that a formula can call. They are WGSL's, and `noise`, `noise3` and `random`.

use std::f32::consts::{LN_2, LOG2_E, PI, TAU};

use super::{
    graph::{Graph, Id},
    operand::Operand,
};

type Result<T = Operand> = std::result::Result<T, String>;

#[derive(Clone, Copy)]
pub(crate) enum Function {
    /// It takes so many numbers, or vectors component by component.
    Each(usize, fn(&mut Graph, [Id; 3]) -> Id),
    /// It takes so many whole vectors of one width.
    Whole(usize, fn(&mut Graph, &[Operand]) -> Result),
    /// It makes a vector of this width.
    Vector(usize),
    /// It takes so many arguments, of which the last is a condition.
    Conditional(usize, fn(&mut Graph, &[Operand]) -> Result),
}

use Function::*;

pub(crate) const FUNCTIONS: &[(&str, Function)] = &[
    ("abs", Each(1, |g, [x, ..]| g.abs(x))),
    (
        "acos",
        Each(1, |g, [x, ..]| {
            let y = other_leg(g, x);
            g.atan2(y, x)
        }),
    ),
    ("all", Conditional(1, |g, it| Ok(reduce(g, &it[0], Graph::min)))),
    ("any", Conditional(1, |g, it| Ok(reduce(g, &it[0], Graph::max)))),
    (
        "asin",
        Each(1, |g, [y, ..]| {
            let x = other_leg(g, y);
            g.atan2(y, x)
        }),
    ),
    (
        "atan",
        Each(1, |g, [y, ..]| {
            let x = g.literal(1.0);
            g.atan2(y, x)
        }),
    ),
    ("atan2", Each(2, |g, [y, x, _]| g.atan2(y, x))),
    ("ceil", Each(1, |g, [x, ..]| ceil(g, x))),
    ("clamp", Each(3, |g, [x, low, high]| g.limit(x, low, high))),
    ("cos", Each(1, |g, [x, ..]| cos(g, x))),
    ("cosh", Each(1, |g, [x, ..]| hyperbolic(g, x, Graph::add))),
    ("cross", Whole(2, cross)),
    ("degrees", Each(1, |g, [x, ..]| g.times(x, 180.0 / PI))),
    ("distance", Whole(2, distance)),
    ("dot", Whole(2, |g, it| Ok(Operand::numbers([g.dot(&it[0].parts, &it[1].parts)])))),
    ("exp", Each(1, |g, [x, ..]| exp(g, x))),
    ("exp2", Each(1, |g, [x, ..]| g.exp2(x))),
    ("f32", Conditional(1, |_, it| Ok(Operand::numbers(it[0].parts.clone())))),
    ("floor", Each(1, |g, [x, ..]| g.floor(x))),
    ("fma", Each(3, |g, [a, b, c]| g.multiply_add(a, b, c))),
    (
        "fract",
        Each(1, |g, [x, ..]| {
            let whole = g.floor(x);
            g.subtract(x, whole)
        }),
    ),
    (
        "inverseSqrt",
        Each(1, |g, [x, ..]| {
            let [one, root] = [g.literal(1.0), g.sqrt(x)];
            g.divide(one, root)
        }),
    ),
    ("length", Whole(1, |g, it| Ok(Operand::numbers([g.length(&it[0].parts)])))),
    (
        "log",
        Each(1, |g, [x, ..]| {
            let log = g.log2(x);
            g.times(log, LN_2)
        }),
    ),
    ("log2", Each(1, |g, [x, ..]| g.log2(x))),
    ("max", Each(2, |g, [a, b, _]| g.max(a, b))),
    ("min", Each(2, |g, [a, b, _]| g.min(a, b))),
    ("mix", Each(3, |g, [a, b, t]| g.mix(a, b, t))),
    ("noise", Whole(1, |g, it| Ok(Operand::numbers([noise(g, &it[0], 0.0)])))),
    (
        "noise3",
        Whole(1, |g, it| Ok(Operand::numbers([0.0, 31.5, 63.0].map(|by| noise(g, &it[0], by))))),
    ),
    ("normalize", Whole(1, normalize)),
    ("pow", Each(2, |g, [x, y, _]| g.pow(x, y))),
    ("radians", Each(1, |g, [x, ..]| g.times(x, PI / 180.0))),
    ("random", Each(1, |g, [salt, ..]| g.random(salt))),
    ("reflect", Whole(2, reflect)),
    ("round", Each(1, |g, [x, ..]| round(g, x))),
    ("saturate", Each(1, |g, [x, ..]| g.within(x, 0.0, 1.0))),
    ("select", Conditional(3, |g, it| Operand::map(it, |[a, b, test]| g.select(a, b, test)))),
    (
        "sign",
        Each(1, |g, [x, ..]| {
            let size = g.abs(x);
            g.divide(x, size)
        }),
    ),
    ("sin", Each(1, |g, [x, ..]| sin(g, x))),
    ("sinh", Each(1, |g, [x, ..]| hyperbolic(g, x, Graph::subtract))),
    ("smoothstep", Each(3, smoothstep)),
    ("sqrt", Each(1, |g, [x, ..]| g.sqrt(x))),
    (
        "step",
        Each(2, |g, [edge, x, _]| {
            let is_below = g.less(x, edge);
            g.complement(is_below)
        }),
    ),
    (
        "tan",
        Each(1, |g, [x, ..]| {
            let [sin, cos] = [sin(g, x), cos(g, x)];
            g.divide(sin, cos)
        }),
    ),
    ("tanh", Each(1, |g, [x, ..]| tanh(g, x))),
    ("trunc", Each(1, |g, [x, ..]| trunc(g, x))),
    ("vec2", Vector(2)),
    ("vec2f", Vector(2)),
    ("vec3", Vector(3)),
    ("vec3f", Vector(3)),
    ("vec4", Vector(4)),
    ("vec4f", Vector(4)),
];

impl Function {
    pub(super) fn call(self, graph: &mut Graph, name: &str, arguments: &[Operand]) -> Result {
        let numbers = match self {
            _ if name == "random" && arguments.len() != 1 => {
                return Err("`random` is from 0 to 1; write a range as `mix(1, 3, random)`".into());
            }
            Each(count, _) | Whole(count, _) | Conditional(count, _)
                if count != arguments.len() =>
            {
                let plural = if count == 1 { "" } else { "s" };
                return Err(format!(
                    "`{name}` takes {count} argument{plural}, not {}",
                    arguments.len()
                ));
            }
            Conditional(count, _) if !arguments[count - 1].is_condition && name != "f32" => {
                return Err(format!(
                    "the last argument of `{name}` is a condition, such as `age > 1`"
                ));
            }
            Conditional(count, _) => &arguments[..count - 1],
            _ => arguments,
        };
        if numbers.iter().any(|it| it.is_condition) {
            return Err(Operand::NOT_A_NUMBER.into());
        }
        match self {
            Each(_, each) => Operand::map(arguments, |operands| each(graph, operands)),
            Whole(2, _) if arguments[0].width() != arguments[1].width() => {
                Err(format!("{} does not go with {}", arguments[0], arguments[1]))
            }
            Whole(_, whole) | Conditional(_, whole) => whole(graph, arguments),
            Vector(width) => vector(graph, width, arguments),
        }
    }
}

fn vector(graph: &mut Graph, width: usize, arguments: &[Operand]) -> Result {
    let all = Operand::numbers(arguments.iter().flat_map(|it| it.parts.clone()));
    match all.width() {
        0 => Ok(Operand::numbers(vec![graph.literal(0.0); width])),
        1 => Ok(Operand::numbers(vec![all.part(0); width])),
        count if count == width => Ok(all),
        count => Err(format!("a vec{width} takes {width} numbers, not {count}")),
    }
}

fn reduce(g: &mut Graph, conditions: &Operand, join: fn(&mut Graph, Id, Id) -> Id) -> Operand {
    let all = conditions.parts[1..].iter().fold(conditions.part(0), |all, &it| join(g, all, it));
    Operand::numbers([all]).into_condition()
}

fn sin(g: &mut Graph, x: Id) -> Id {
    let turns = g.times(x, 1.0 / TAU);
    g.sin_turns(turns)
}

fn cos(g: &mut Graph, x: Id) -> Id {
    let turns = g.times(x, 1.0 / TAU);
    g.cos_turns(turns)
}

fn exp(g: &mut Graph, x: Id) -> Id {
    let power = g.times(x, LOG2_E);
    g.exp2(power)
}

/// Half of the sum or the difference of eˣ and e⁻ˣ.
fn hyperbolic(g: &mut Graph, x: Id, join: fn(&mut Graph, Id, Id) -> Id) -> Id {
    let negated = g.times(x, -1.0);
    let (rising, falling) = (exp(g, x), exp(g, negated));
    let joined = join(g, rising, falling);
    g.times(joined, 0.5)
}

fn tanh(g: &mut Graph, x: Id) -> Id {
    let (sinh, cosh) = (hyperbolic(g, x, Graph::subtract), hyperbolic(g, x, Graph::add));
    g.divide(sinh, cosh)
}

/// √(1 - x²)
fn other_leg(g: &mut Graph, x: Id) -> Id {
    let (below, above) = (g.complement(x), g.plus(x, 1.0));
    let squared = g.multiply(below, above);
    g.sqrt(squared)
}

fn ceil(g: &mut Graph, x: Id) -> Id {
    let negated = g.times(x, -1.0);
    let floor = g.floor(negated);
    g.times(floor, -1.0)
}

pub(super) fn trunc(g: &mut Graph, x: Id) -> Id {
    let (up, down, is_positive) = (ceil(g, x), g.floor(x), g.is_positive(x));
    g.select(up, down, is_positive)
}

/// A half goes to the even neighbour, as in WGSL.
fn round(g: &mut Graph, x: Id) -> Id {
    let raised = g.plus(x, 0.5);
    let up = g.floor(raised);
    let halved = g.times(up, 0.5);
    let pairs = g.floor(halved);
    let (even, is_half) = (g.times(pairs, 2.0), g.equal(up, raised));
    g.select(up, even, is_half)
}

fn smoothstep(g: &mut Graph, [low, high, x]: [Id; 3]) -> Id {
    let (come, width) = (g.subtract(x, low), g.subtract(high, low));
    let ratio = g.divide(come, width);
    let t = g.within(ratio, 0.0, 1.0);
    let (minus_two, three) = (g.literal(-2.0), g.literal(3.0));
    let (squared, rest) = (g.multiply(t, t), g.multiply_add(t, minus_two, three));
    g.multiply(squared, rest)
}

/// `shift` picks another stretch of the noise.
fn noise(g: &mut Graph, point: &Operand, shift: f32) -> Id {
    let zero = g.literal(0.0);
    let [x, y, z] = [0, 1, 2].map(|axis| g.plus(*point.parts.get(axis).unwrap_or(&zero), shift));
    g.noise(x, y, z)
}

fn cross(g: &mut Graph, vectors: &[Operand]) -> Result {
    if vectors[0].width() != 3 {
        return Err(format!("expected a vec3, found {}", vectors[0]));
    }
    Ok(Operand::numbers(g.cross(&vectors[0].parts, &vectors[1].parts)))
}

fn distance(g: &mut Graph, points: &[Operand]) -> Result {
    let way = Operand::map(points, |[a, b, _]| g.subtract(a, b))?;
    Ok(Operand::numbers([g.length(&way.parts)]))
}

fn normalize(g: &mut Graph, vector: &[Operand]) -> Result {
    let (one, length) = (g.literal(1.0), g.length(&vector[0].parts));
    let inverse = g.divide(one, length);
    Operand::map(vector, |[part, ..]| g.multiply(part, inverse))
}

fn reflect(g: &mut Graph, vectors: &[Operand]) -> Result {
    let along = g.dot(&vectors[0].parts, &vectors[1].parts);
    let change = g.times(along, -2.0);
    Operand::map(vectors, |[vector, normal, _]| g.multiply_add(normal, change, vector))
}
