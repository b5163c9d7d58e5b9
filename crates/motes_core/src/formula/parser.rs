//! Parses a formula, and adds what it computes to a graph as it goes.
//!
//! ```text
//! statements = statement? ( ";" statement? )*
//! statement  = "let" name "=" expression | name ( "." letters )? ( "=" | "+=" | "-=" | "*=" | "/=" ) expression
//! expression = unary ( operator unary )*
//! unary      = ( "-" | "+" | "!" ) unary | primary ( "." letters )*
//! primary    = number | name | name "(" list(expression) ")" | "(" expression ")"
//! ```

use std::f32::consts::{PI, TAU};

use super::{
    functions::{FUNCTIONS, trunc},
    graph::Graph,
    lexer::{Lexer, PARTICLE, Token},
    mistake::Mistake,
    operand::Operand,
};

/// The most bytes in a formula, and the deepest that its brackets nest.
const MAX_LENGTH: usize = 4096;
const MAX_DEPTH: usize = 32;

/// The binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 5] =
    [&["||"], &["&&"], &["<", ">", "<=", ">=", "==", "!="], &["+", "-"], &["*", "/", "%"]];

type Result<T = Operand> = std::result::Result<T, Mistake>;

/// The names that a formula can use.
pub(crate) trait Scope {
    /// The parameter with this name.
    fn parameter(&mut self, graph: &mut Graph, name: &str) -> Option<Operand>;

    /// Any other name's value, or why it cannot be read here. `None` if there is no such name.
    fn read(
        &mut self,
        graph: &mut Graph,
        name: &str,
    ) -> Option<std::result::Result<Operand, String>>;

    /// Gives a name that can be read a new value of the same width, or says why not.
    fn assign(
        &mut self,
        graph: &mut Graph,
        name: &str,
        value: Operand,
    ) -> std::result::Result<(), String>;

    /// Every name that it has.
    fn names(&self) -> Vec<&str>;
}

/// The value of a formula. If its whole text is a parameter's name, that is what it means.
pub(crate) fn expression(text: &str, graph: &mut Graph, scope: &mut dyn Scope) -> Result {
    if let Some(parameter) = scope.parameter(graph, text) {
        return Ok(parameter);
    }
    let mut parser = Parser::new(text, graph, scope)?;
    let value = parser.expression(0)?;
    match parser.next {
        Token::End => Ok(value),
        Token::Symbol("=") => Err(parser.mistake("compare with `==`; only a statement assigns")),
        _ => Err(parser.unexpected("an operator")),
    }
}

/// Makes the assignments of some statements.
pub(crate) fn statements(text: &str, graph: &mut Graph, scope: &mut dyn Scope) -> Result<()> {
    let mut parser = Parser::new(text, graph, scope)?;
    while parser.next != Token::End {
        if !parser.take(";")? {
            parser.statement()?;
            if parser.next != Token::End {
                parser.expect(";")?;
            }
        }
    }
    Ok(())
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The first token that has not been consumed, and where it starts.
    next: Token<'a>,
    at: usize,
    depth: usize,
    graph: &'a mut Graph,
    scope: &'a mut dyn Scope,
    /// What each `let` has named.
    locals: Vec<(&'a str, Operand)>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, graph: &'a mut Graph, scope: &'a mut dyn Scope) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(Mistake::new(0, format!("a formula has at most {MAX_LENGTH} characters")));
        }
        let mut lexer = Lexer::new(text);
        let (at, next) = lexer.next()?;
        Ok(Self { lexer, next, at, depth: 0, graph, scope, locals: Vec::new() })
    }

    fn statement(&mut self) -> Result<()> {
        let (start, name) = (self.at, self.name()?);
        if matches!(name, "let" | "var") {
            let name = self.name()?;
            self.expect("=")?;
            let value = self.expression(0)?;
            self.locals.push((name, value));
            return Ok(());
        }

        let local = self.locals.iter().rposition(|(own, _)| *own == name);
        let mut whole = match local {
            Some(index) => self.locals[index].1.clone(),
            None => self.of_particle(start, name)?,
        };
        let components =
            if self.take(".")? { self.swizzle(&whole)? } else { (0..whole.width()).collect() };
        let Token::Symbol(symbol @ ("=" | "+=" | "-=" | "*=" | "/=")) = self.next else {
            return Err(self.unexpected("`=`, as in `size = 2`,"));
        };
        let at = self.advance()?;
        let mut value = self.expression(0)?;
        if let Some(operator) = symbol.strip_suffix('=').filter(|it| !it.is_empty()) {
            let old = Operand::numbers(components.iter().map(|&nth| whole.part(nth)));
            value =
                binary(self.graph, operator, [old, value]).map_err(|why| Mistake::new(at, why))?;
        }
        let value =
            value.fitted(self.graph, components.len()).map_err(|why| Mistake::new(at, why))?;
        for (nth, part) in components.into_iter().zip(value.parts) {
            whole.parts[nth] = part;
        }
        if let Some(index) = local {
            self.locals[index].1 = whole;
            return Ok(());
        }
        let name = name.trim_start_matches(PARTICLE);
        self.scope.assign(self.graph, name, whole).map_err(|why| Mistake::new(start, why))
    }

    /// Parses operands that are joined by operators of this level of [`PRECEDENCE`] or a tighter one.
    fn expression(&mut self, level: usize) -> Result {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.expression(level + 1)?;
        while let Token::Symbol(operator) = self.next
            && operators.contains(&operator)
        {
            let at = self.advance()?;
            let right = self.expression(level + 1)?;
            left =
                binary(self.graph, operator, [left, right]).map_err(|why| Mistake::new(at, why))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.mistake(format!("this is nested over {MAX_DEPTH} deep; use `let`")));
        }
        let mut value;
        if let Token::Symbol(operator @ ("-" | "+" | "!")) = self.next {
            let at = self.advance()?;
            let operand = self.unary()?;
            let zero = Operand::numbers([self.graph.literal(0.0)]);
            let (operator, zero) =
                if operator == "!" { ("==", zero.into_condition()) } else { (operator, zero) };
            value = binary(self.graph, operator, [zero, operand])
                .map_err(|why| Mistake::new(at, why))?;
        } else {
            value = self.primary()?;
            while self.take(".")? {
                value.parts =
                    self.swizzle(&value)?.into_iter().map(|nth| value.part(nth)).collect();
            }
        }
        self.depth -= 1;
        Ok(value)
    }

    fn primary(&mut self) -> Result {
        match self.next {
            Token::Number(number) => {
                self.advance()?;
                Ok(Operand::numbers([self.graph.literal(number)]))
            }
            Token::Name(name) => {
                let at = self.advance()?;
                if self.take("(")? { self.call(at, name) } else { self.variable(at, name) }
            }
            Token::Symbol("(") => {
                self.advance()?;
                let value = self.expression(0)?;
                if self.next == Token::Symbol(",") {
                    return Err(self.mistake("write a vector as `vec3(1, 2, 3)`"));
                }
                self.expect(")")?;
                Ok(value)
            }
            _ => Err(self.unexpected("a number or a name")),
        }
    }

    fn call(&mut self, at: usize, name: &str) -> Result {
        let Some((_, function)) = FUNCTIONS.iter().find(|(own, _)| *own == name) else {
            return Err(Mistake::unknown(at, "function", name, FUNCTIONS.iter().map(|it| it.0)));
        };
        let mut arguments = Vec::new();
        while !self.take(")")? {
            arguments.push(self.expression(0)?);
            if self.next != Token::Symbol(")") && !self.take(",")? {
                return Err(self.unexpected("`,` or `)`"));
            }
        }
        function.call(self.graph, name, &arguments).map_err(|why| Mistake::new(at, why))
    }

    fn variable(&mut self, at: usize, name: &str) -> Result {
        let local = self.locals.iter().rfind(|(own, _)| *own == name).map(|(_, it)| it.clone());
        if let Some(value) = local.or_else(|| self.scope.parameter(self.graph, name)) {
            return Ok(value);
        }
        let mut literal = |number: f32| Operand::numbers([self.graph.literal(number)]);
        match name {
            "pi" | "PI" => Ok(literal(PI)),
            "tau" | "TAU" => Ok(literal(TAU)),
            "true" => Ok(literal(1.0).into_condition()),
            "false" => Ok(literal(0.0).into_condition()),
            _ => self.of_particle(at, name),
        }
    }

    fn of_particle(&mut self, at: usize, name: &str) -> Result {
        if let Some(value) = self.scope.read(self.graph, name.trim_start_matches(PARTICLE)) {
            return value.map_err(|why| Mistake::new(at, why));
        }
        if self.scope.parameter(self.graph, name).is_some() {
            return Err(Mistake::new(
                at,
                format!("`{name}` is a parameter, which only a game sets"),
            ));
        }
        let names = self.scope.names().into_iter().chain(self.locals.iter().map(|it| it.0));
        Err(Mistake::unknown(at, "parameter or name", name, names))
    }

    fn swizzle(&mut self, of: &Operand) -> Result<smallvec::SmallVec<[usize; 4]>> {
        let at = self.at;
        of.swizzle(self.name()?).map_err(|why| Mistake::new(at, why))
    }

    fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.next else { return Err(self.unexpected("a name")) };
        self.advance()?;
        Ok(name)
    }

    /// Consumes the next token if it is this symbol, and returns whether it was.
    fn take(&mut self, symbol: &'static str) -> Result<bool> {
        let is_next = self.next == Token::Symbol(symbol);
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    fn expect(&mut self, symbol: &'static str) -> Result<()> {
        if self.take(symbol)? { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    /// Consumes a token, and returns where it started.
    fn advance(&mut self) -> Result<usize> {
        let start = self.at;
        (self.at, self.next) = self.lexer.next()?;
        Ok(start)
    }

    fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::new(self.at, message)
    }

    fn unexpected(&self, expected: &str) -> Mistake {
        self.mistake(match self.next {
            Token::End => {
                format!("the formula ends where it needs {}", expected.trim_end_matches(','))
            }
            Token::Number(number) => format!("expected {expected} before {number}"),
            Token::Name(text) | Token::Symbol(text) => {
                format!("expected {expected} before `{text}`")
            }
        })
    }
}

fn binary(
    g: &mut Graph,
    operator: &str,
    sides: [Operand; 2],
) -> std::result::Result<Operand, String> {
    let joins_conditions = matches!(operator, "&&" | "||");
    let compares_like = matches!(operator, "==" | "!=") && sides[0].is_condition;
    if let Some(wrong) =
        sides.iter().find(|it| it.is_condition != (joins_conditions || compares_like))
    {
        if wrong.is_condition {
            return Err(Operand::NOT_A_NUMBER.into());
        }
        return Err(format!("expected a condition, such as `age > 1`, found {wrong}"));
    }
    let value = Operand::map(&sides, |[a, b, _]| match operator {
        "+" => g.add(a, b),
        "-" => g.subtract(a, b),
        "*" | "&&" => g.multiply(a, b),
        "/" => g.divide(a, b),
        "%" => {
            let quotient = g.divide(a, b);
            let times = trunc(g, quotient);
            let whole = g.multiply(times, b);
            g.subtract(a, whole)
        }
        "||" => g.max(a, b),
        "<" | ">=" => g.less(a, b),
        ">" | "<=" => g.less(b, a),
        _ => g.equal(a, b),
    })?;
    Ok(match operator {
        "+" | "-" | "*" | "/" | "%" => value,
        ">=" | "<=" | "!=" => Operand::map(&[value], |[it, ..]| g.complement(it))?.into_condition(),
        _ => value.into_condition(),
    })
}
