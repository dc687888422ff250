//! What stands between operators: paths, literals, strings, objects and the keywords' forms.

use super::lexer::{Mistake, Result, Token};
use super::names::{self, Name};
use super::parser::Parser;
use crate::expr::{Entry, Expr, Fold, Kind};
use crate::number::Number;
use crate::operators;
use crate::value::Value;

impl Parser<'_> {
    pub fn term(&mut self) -> Result<Expr> {
        if self.lexer.take("-") {
            return Ok(negated(self.term()?));
        }
        if self.lexer.take("try") {
            let body = self.term()?;
            let handler = if self.lexer.take("catch") {
                Some(self.term()?)
            } else {
                None
            };
            return Ok(Kind::Try { body, handler }.into());
        }
        let mut term = self.primary()?;
        loop {
            term = if let Token::Field(name) = self.lexer.token {
                self.lexer.advance();
                self.index(term, Expr::literal(name))
            } else if self.lexer.take(".") && !self.lexer.sees("[") {
                let key = self.string()?;
                self.index(term, key)
            } else if self.lexer.take("[") {
                self.brackets(term)?
            } else if self.lexer.take("?") {
                Kind::Try {
                    body: term,
                    handler: None,
                }
                .into()
            } else {
                return Ok(term);
            };
        }
    }

    fn index(&mut self, target: Expr, key: Expr) -> Expr {
        Kind::Index {
            target,
            key,
            optional: self.lexer.take("?"),
        }
        .into()
    }

    /// Reads what follows `target[`.
    fn brackets(&mut self, target: Expr) -> Result<Expr> {
        if self.lexer.sees("]") || self.lexer.token == Token::End {
            self.lexer.expect("]")?;
            return Ok(Kind::Each {
                target,
                optional: self.lexer.take("?"),
            }
            .into());
        }
        let null = || Expr::literal(Value::Null);
        let key = if self.lexer.take(":") {
            slice(null(), self.filter()?)
        } else {
            let start = self.filter()?;
            match (self.lexer.take(":"), self.lexer.sees("]")) {
                (false, _) => start,
                (true, true) => slice(start, null()),
                (true, false) => slice(start, self.filter()?),
            }
        };
        self.lexer.expect("]")?;
        Ok(self.index(target, key))
    }

    fn primary(&mut self) -> Result<Expr> {
        let token = self.lexer.token;
        match token {
            Token::Field(_) => Ok(Kind::Identity.into()),
            Token::Variable(_) => self.variable(),
            Token::Symbol("\"") => self.string(),
            Token::Format(name) => {
                self.lexer.advance();
                if self.lexer.sees("\"") {
                    self.interpolation(name)
                } else {
                    format(name)
                }
            }
            Token::Number(digits) => {
                let number =
                    Number::parse(digits).ok_or_else(|| self.lexer.expected("a number"))?;
                self.lexer.advance();
                Ok(Expr::literal(Value::Number(number)))
            }
            _ if self.lexer.take(".") => {
                if !self.sees_string() && self.lexer.token != Token::Invalid {
                    return Ok(Kind::Identity.into());
                }
                let key = self.string()?;
                Ok(self.index(Kind::Identity.into(), key))
            }
            _ if self.lexer.take("..") => self.call("recurse", Vec::new()),
            _ if self.lexer.take("(") => self.filter_before(")"),
            _ if self.lexer.take("[") => {
                if self.lexer.take("]") {
                    return Ok(Expr::literal(Vec::new()));
                }
                Ok(Kind::Array(self.filter_before("]")?).into())
            }
            _ if self.lexer.take("{") => self.object(),
            _ if self.lexer.take("if") => self.conditional(),
            _ if self.lexer.take("reduce") => self.fold(false),
            _ if self.lexer.take("foreach") => self.fold(true),
            _ if self.lexer.take("break") => {
                let name = self.variable_name()?;
                match self.scope.distance(Name::Label(name)) {
                    Some(distance) => Ok(Kind::Break(distance).into()),
                    None => Err(Mistake::Undefined(format!("label ${name}"))),
                }
            }
            _ => {
                let name = self.function_name("a term")?;
                let arguments = self.list(Self::filter)?;
                match name {
                    "true" | "false" if arguments.is_empty() => Ok(Expr::literal(name == "true")),
                    "null" if arguments.is_empty() => Ok(Expr::literal(Value::Null)),
                    _ => self.call(name, arguments),
                }
            }
        }
    }

    fn filter_before(&mut self, closing: &'static str) -> Result<Expr> {
        let filter = self.filter()?;
        self.lexer.expect(closing)?;
        Ok(filter)
    }

    /// Reads what follows `if` or `elif`.
    fn conditional(&mut self) -> Result<Expr> {
        let (condition, then) = (self.filter_before("then")?, self.filter()?);
        let otherwise = if self.lexer.take("elif") {
            self.conditional()?
        } else if self.lexer.take("else") {
            self.filter_before("end")?
        } else {
            self.lexer.expect("end")?;
            Kind::Identity.into()
        };
        Ok(Kind::If {
            condition,
            then,
            otherwise,
        }
        .into())
    }

    /// Reads what follows `reduce` or `foreach`.
    fn fold(&mut self, is_foreach: bool) -> Result<Expr> {
        let source = self.expression()?;
        self.lexer.expect("as")?;
        let (binding, variables) = self.binding()?;
        self.lexer.expect("(")?;
        let start = self.filter_before(";")?;
        let outer = self.scope.names.len();
        self.scope.names.extend(variables);
        let fold = Fold {
            source,
            binding,
            start,
            update: self.filter()?,
        };
        let kind = if !is_foreach {
            Kind::Reduce(fold)
        } else if self.lexer.take(";") {
            Kind::Foreach(fold, self.filter()?)
        } else {
            Kind::Foreach(fold, Kind::Identity.into())
        };
        self.scope.names.truncate(outer);
        self.lexer.expect(")")?;
        Ok(kind.into())
    }

    fn sees_string(&self) -> bool {
        matches!(self.lexer.token, Token::Symbol("\"") | Token::Format(_))
    }

    fn string(&mut self) -> Result<Expr> {
        let mut format = "text";
        if let Token::Format(name) = self.lexer.token {
            format = name;
            self.lexer.advance();
        }
        if !self.lexer.sees("\"") {
            return Err(self
                .lexer
                .expected("a name in ASCII, or any name in double quotes"));
        }
        self.interpolation(format)
    }

    /// Reads a string from its opening quote, as the sum of its parts.
    fn interpolation(&mut self, format_name: &str) -> Result<Expr> {
        let (text, mut goes_on) = self.lexer.string_part()?;
        let mut sum = Expr::literal(text);
        while goes_on {
            let inserted = Kind::Pipe(self.filter()?, format(format_name)?).into();
            if !self.lexer.sees(")") {
                self.lexer.expect(")")?;
            }
            let text;
            (text, goes_on) = self.lexer.string_part()?;
            sum = Kind::Binary(operators::add, sum, inserted).into();
            if !text.is_empty() {
                sum = Kind::Binary(operators::add, sum, Expr::literal(text)).into();
            }
        }
        Ok(sum)
    }

    /// Reads what follows `{`.
    fn object(&mut self) -> Result<Expr> {
        let mut entries = Vec::new();
        while !self.lexer.sees("}") {
            entries.push(self.entry()?);
            if !self.lexer.take(",") {
                break;
            }
        }
        self.lexer.expect("}")?;
        Ok(Kind::Object(entries).into())
    }

    fn entry(&mut self) -> Result<Entry> {
        let first = self.lexer.token;
        let key = if let Token::Variable(_) = first {
            self.variable()?
        } else {
            self.key()?
        };
        if !self.lexer.take(":") {
            return match first {
                Token::Variable(name) => Ok(Entry {
                    key: Expr::literal(name),
                    value: Some(key),
                }),
                Token::Symbol("(") => Err(self.lexer.expected("a colon")),
                _ => Ok(Entry { key, value: None }),
            };
        }
        let mut value = self.expression()?;
        while self.lexer.take("|") {
            value = Kind::Pipe(value, self.expression()?).into();
        }
        Ok(Entry {
            key,
            value: Some(value),
        })
    }

    /// A key in an object or a pattern: a word, a string, or a filter in parentheses.
    pub fn key(&mut self) -> Result<Expr> {
        if let Token::Word(name) = self.lexer.token {
            self.lexer.advance();
            return Ok(Expr::literal(name));
        }
        if !self.lexer.take("(") {
            return self.string();
        }
        let key = self.filter()?;
        if key.as_literal().is_some_and(|key| key.as_str().is_none()) {
            return Err(self.lexer.expected("a key that is a string"));
        }
        self.lexer.expect(")")?;
        Ok(key)
    }
}

fn format(name: &str) -> Result<Expr> {
    names::builtin("format", vec![Expr::literal(name)])
}

fn negated(operand: Expr) -> Expr {
    if let Some(Value::Number(number)) = operand.as_literal() {
        return Expr::literal(Value::Number(number.negated()));
    }
    let function = |value, _: &[Value]| operators::negate(&value);
    Kind::Pipe(
        operand,
        Kind::Builtin {
            name: "-".into(),
            function,
            arguments: Vec::new(),
        }
        .into(),
    )
    .into()
}

fn slice(start: Expr, end: Expr) -> Expr {
    if let (Some(start), Some(end)) = (start.as_literal(), end.as_literal()) {
        return Expr::literal(Value::object([
            ("start", start.clone()),
            ("end", end.clone()),
        ]));
    }
    let entry = |name, bound| Entry {
        key: Expr::literal(name),
        value: Some(bound),
    };
    Kind::Object(vec![entry("start", start), entry("end", end)]).into()
}
