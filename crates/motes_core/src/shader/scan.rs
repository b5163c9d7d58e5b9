//! Checks on a shader's tokens, for what compiling it alone would miss or not survive.
//!
//! naga recurses through expressions, statements and the declarations that one depends on, with no
//! limit on a chain such as `a + b + c`. The renderer compiles on threads with small stacks.

use std::{borrow::Cow, collections::HashSet};

use unicode_ident::is_xid_continue;

use crate::format::{WgslError, skip_trivia};

/// The deepest syntax tree, in operators.
const MAX_DEPTH: usize = 256;
/// A level of brackets takes as much stack as about this many operators.
const BRACKET_DEPTH: usize = 8;
const MAX_DECLARATIONS: usize = 512;

/// The predeclared names that the renderer's part of the shader uses, apart from vectors, matrices and
/// textures. A declaration at the top of the file would hide them from it.
const PREDECLARED: [&str; 13] = [
    "array", "atomic", "bool", "clamp", "f32", "function", "i32", "private", "ptr", "sampler",
    "storage", "u32", "uniform",
];

/// Turns every other end of a line into a line feed, but for the CR of a CRLF. WGSL ends a comment at
/// any of them, and Bevy's preprocessor only at a line feed.
pub(super) fn with_line_feeds(source: &str) -> Cow<'_, str> {
    const ENDS: [char; 6] = ['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    if source.lines().any(|line| line.contains(ENDS)) {
        Cow::Owned(source.replace("\r\n", "\n").replace(ENDS, "\n"))
    } else {
        Cow::Borrowed(source)
    }
}

pub(super) fn check(source: &str) -> Result<(), WgslError> {
    let line_of = |offset: usize| 1 + source[..offset].matches('\n').count() as u32;
    // The preprocessor refuses its own mark even in a comment.
    if let Some(offset) = source.find("X_naga_oil_") {
        return Err(WgslError::Reserved { line: line_of(offset), name: "X_naga_oil_".into() });
    }
    let (mut depth, mut declarations) = (Depth::default(), Declarations::default());
    let mut previous = "";
    for (offset, token) in tokens(source) {
        let is_declared = depth.outer.is_empty() && declarations.is_name(token);
        if token.starts_with("motes_") || (is_declared && is_predeclared(token)) {
            return Err(WgslError::Reserved { line: line_of(offset), name: token.into() });
        }
        if declarations.count > MAX_DECLARATIONS {
            return Err(WgslError::TooManyDeclarations(MAX_DECLARATIONS));
        }
        if depth.after(previous, token) > MAX_DEPTH {
            return Err(WgslError::TooDeep { line: line_of(offset) });
        }
        previous = token;
    }
    Ok(())
}

/// What a shader uses, of the things that cost something.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each has the name that a shader calls it by")]
pub struct ShaderUses {
    pub move_vertex: bool,
    pub sample_texture: bool,
    pub scene_color: bool,
    pub scene_depth: bool,
    pub attributes: bool,
    /// Or `colors`.
    pub values: bool,
}

/// A shader may declare a name that the renderer would otherwise give it, and then has its own.
pub(super) fn uses(source: &str) -> ShaderUses {
    let (mut declarations, mut nesting) = (Declarations::default(), 0_usize);
    let (mut declared, mut mentioned) = (HashSet::new(), HashSet::new());
    for (_, token) in tokens(source) {
        if nesting == 0 && declarations.is_name(token) {
            declared.insert(token);
        }
        mentioned.insert(token);
        match token {
            "(" | "[" | "{" => nesting += 1,
            ")" | "]" | "}" => nesting = nesting.saturating_sub(1),
            _ => {}
        }
    }
    let calls = |name| mentioned.contains(name) && !declared.contains(name);
    ShaderUses {
        move_vertex: declared.contains("move_vertex"),
        sample_texture: calls("sample_texture"),
        scene_color: calls("scene_color"),
        scene_depth: calls("scene_depth"),
        attributes: mentioned.contains("attributes"),
        values: mentioned.contains("values") || mentioned.contains("colors"),
    }
}

/// Each word, number and symbol, with its byte offset. WGSL's comments are those of an effect file.
fn tokens(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = source;
    std::iter::from_fn(move || {
        rest = skip_trivia(rest);
        // A comment that is never closed is the compiler's to report.
        let first = rest.chars().next().filter(|_| !rest.starts_with("/*"))?;
        let word = rest.len() - rest.trim_start_matches(is_xid_continue).len();
        let (offset, (token, after)) =
            (source.len() - rest.len(), rest.split_at(word.max(first.len_utf8())));
        rest = after;
        Some((offset, token))
    })
}

fn is_predeclared(name: &str) -> bool {
    let sized = ["vec", "mat"].iter().find_map(|kind| name.strip_prefix(kind));
    let size = sized.map(|size| size.strip_suffix(['f', 'h', 'i', 'u']).unwrap_or(size));
    let texture = name.strip_prefix("texture_");
    PREDECLARED.contains(&name)
        || matches!(size.map(str::as_bytes), Some([b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']))
        || texture.is_some_and(|kind| kind.starts_with(['2', '3']) || kind.starts_with("depth_"))
}

/// Follows the tokens that are outside all brackets.
#[derive(Default)]
struct Declarations {
    count: usize,
    awaits_name: bool,
    /// Whether it is within the `<private>` of a variable.
    in_template: bool,
}

impl Declarations {
    /// Whether the next such token is the name that a declaration gives.
    fn is_name(&mut self, token: &str) -> bool {
        match token {
            "alias" | "const" | "fn" | "override" | "struct" | "var" => {
                self.count += 1;
                self.awaits_name = true;
            }
            "<" | ">" if self.awaits_name => self.in_template = token == "<",
            _ if self.in_template => {}
            _ => return std::mem::take(&mut self.awaits_name),
        }
        false
    }
}

/// A bound on the depth of the syntax tree so far.
#[derive(Default)]
struct Depth {
    level: Level,
    /// The levels of the brackets that are open around it.
    outer: Vec<Level>,
    /// The `<`s that may have opened a type's list of arguments.
    angles: usize,
}

/// What lies between one pair of brackets. It is a list of items, each a chain of terms.
#[derive(Default)]
struct Level {
    /// The binary operators and `else`s of the current item.
    chain: usize,
    /// The unary operators, members and brackets of the current term.
    term: usize,
    /// The deepest of the current item's earlier terms.
    deepest_term: usize,
    deepest_item: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest_item.max(self.chain + self.term.max(self.deepest_term))
    }

    fn end_term(&mut self) {
        self.deepest_term = self.deepest_term.max(std::mem::take(&mut self.term));
    }

    fn end_item(&mut self) {
        *self = Self { deepest_item: self.depth(), ..Self::default() };
    }
}

impl Depth {
    /// Takes the next token, and returns the bound.
    fn after(&mut self, previous: &str, token: &str) -> usize {
        if previous == "}" && token != "else" {
            self.level.end_item();
        }
        let follows_operand =
            previous.starts_with(is_xid_continue) || matches!(previous, ")" | "]");
        match token {
            "(" | "[" | "{" => {
                if token == "{" {
                    self.level.end_term();
                }
                self.outer.push(std::mem::take(&mut self.level));
            }
            ")" | "]" | "}" => {
                let inner = self.level.depth() + BRACKET_DEPTH;
                self.level = self.outer.pop().unwrap_or_default();
                self.level.term = (self.level.term + 1).max(inner);
            }
            ";" | "," => self.level.end_item(),
            "else" => {
                self.level.end_term();
                self.level.chain += 1;
            }
            "=" | "!" | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | ">"
                if follows_operand =>
            {
                self.level.end_term();
                self.level.chain += 1;
            }
            _ if token.starts_with(is_xid_continue) => {}
            _ => self.level.term += 1,
        }
        self.angles = match (previous, token) {
            ("<", "<" | "=") | (_, ">") => self.angles.saturating_sub(1),
            (_, "<") => self.angles + 1,
            (_, ";" | "{" | "&" | "|") => 0,
            _ => self.angles,
        };
        (self.outer.len() + self.angles) * BRACKET_DEPTH + self.level.depth()
    }
}
