//! Pipes, definitions, operators and calls. `terms` and `patterns` have the rest of the grammar.

use std::collections::HashMap;
use std::mem::{replace, take};

use super::lexer::{Lexer, Mistake, Result, Token};
use super::names::{self, Name, Scope};
use crate::expr::{Binding, Estimate, Expr, Kind};
use crate::operators;
use crate::value::Value;

const KEYWORDS: [&str; 16] = [
    "as", "def", "if", "then", "elif", "else", "end", "and", "or", "reduce", "foreach", "try",
    "catch", "label", "break", "module",
];

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Alternative,
    Assignment,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Term,
}

pub struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub scope: Scope<'a>,
    pub arguments: &'a [(String, String)],
    /// The body of each definition.
    definitions: Vec<Expr>,
    /// The library's definitions that are compiled, by name and arity.
    library: HashMap<(&'a str, usize), usize>,
}

/// The filter, and the bodies of the definitions that it calls.
pub fn compile(code: &str, arguments: &[(String, String)]) -> Result<(Expr, Vec<Expr>)> {
    let mut parser = Parser {
        lexer: Lexer::new(code),
        scope: Scope::default(),
        arguments,
        definitions: Vec::new(),
        library: HashMap::new(),
    };
    let main = parser.filter()?;
    if parser.lexer.token != Token::End {
        return Err(parser.lexer.expected("an operator or the end"));
    }
    Ok((main, parser.definitions))
}

impl<'a> Parser<'a> {
    pub fn filter(&mut self) -> Result<Expr> {
        let mut left = self.item()?;
        while self.lexer.take(",") {
            left = Kind::Comma(left, self.item()?).into();
        }
        if self.lexer.take("|") {
            left = Kind::Pipe(left, self.filter()?).into();
        }
        Ok(left)
    }

    /// What stands between commas. Whatever brings a name into scope takes all that follows.
    fn item(&mut self) -> Result<Expr> {
        let outer = self.scope.names.len();
        let item = if self.lexer.take("def") {
            self.definition()?;
            self.filter()?
        } else if self.lexer.take("label") {
            let name = self.variable_name()?;
            self.lexer.expect("|")?;
            self.scope.names.push(Name::Label(name));
            Kind::Label(self.filter()?).into()
        } else {
            let source = self.expression()?;
            if !self.lexer.take("as") {
                return Ok(source);
            }
            let (binding, variables) = self.binding()?;
            self.lexer.expect("|")?;
            self.scope.names.extend(variables);
            Kind::Bind {
                source,
                binding,
                body: self.filter()?,
            }
            .into()
        };
        self.scope.names.truncate(outer);
        Ok(item)
    }

    pub fn variable_name(&mut self) -> Result<&'a str> {
        let Token::Variable(name) = self.lexer.token else {
            return Err(self.lexer.expected("a name that starts with $"));
        };
        self.lexer.advance();
        Ok(name)
    }

    pub fn function_name(&mut self, expected: &'static str) -> Result<&'a str> {
        match self.lexer.token {
            Token::Word(name) if !KEYWORDS.contains(&name) => {
                self.lexer.advance();
                Ok(name)
            }
            _ => Err(self.lexer.expected(expected)),
        }
    }

    /// What stands in parentheses after a function's name, if anything does.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.lexer.take("(") {
            items.push(read(self)?);
            while self.lexer.take(";") {
                items.push(read(self)?);
            }
            self.lexer.expect(")")?;
        }
        Ok(items)
    }

    /// Reads what follows `def`, brings it into scope, and gives its index.
    fn definition(&mut self) -> Result<usize> {
        let name = self.function_name("a name")?;
        let mut values = Vec::new();
        let parameters = self.list(|parser| {
            if !matches!(parser.lexer.token, Token::Variable(_)) {
                return parser.function_name("a name");
            }
            let name = parser.variable_name()?;
            values.push(name);
            Ok(name)
        })?;
        self.lexer.expect(":")?;

        // Until its body is known, a call of it may give any number of results.
        let index = self.definitions.len();
        self.definitions.push(Expr {
            kind: Kind::Empty.into(),
            count: Estimate::ANY,
        });
        self.scope.names.push(Name::Definition {
            name,
            arity: parameters.len(),
            index,
        });
        let outer = self.scope.names.len();
        self.scope
            .names
            .extend(parameters.into_iter().map(Name::Parameter));

        // `def f($x): body` means `def f(x): x as $x | body`.
        let mut sources = Vec::new();
        for name in values {
            sources.push(self.call(name, Vec::new())?);
            self.scope.names.push(Name::Variable(name));
        }
        let body = self.filter()?;
        self.lexer.expect(";")?;
        self.scope.names.truncate(outer);
        let bind = |body, source| {
            Kind::Bind {
                source,
                binding: Binding::one_variable(),
                body,
            }
            .into()
        };
        self.definitions[index] = sources.into_iter().rfold(body, bind);
        Ok(index)
    }

    pub fn call(&mut self, name: &'a str, arguments: Vec<Expr>) -> Result<Expr> {
        let arity = arguments.len();
        let in_scope = self.scope.find(|candidate| match candidate {
            Name::Parameter(own) => own == name && arity == 0,
            Name::Definition {
                name: own,
                arity: own_arity,
                ..
            } => own == name && own_arity == arity,
            _ => false,
        });
        let (definition, outer) = match in_scope {
            Some((Name::Definition { index, .. }, distance)) => (index, distance),
            Some((_, distance)) => return Ok(Kind::Parameter(distance).into()),
            None => match self.library_definition(name, arity)? {
                Some(index) => (index, self.scope.depth()),
                None => return names::builtin(name, arguments),
            },
        };
        let mut count = self.definitions[definition].count;
        // With no binding around it, a definition can call only the arguments given here.
        count.depends_on_parameters &= outer < self.scope.depth();
        Ok(Kind::Call {
            definition,
            outer,
            arguments,
            count,
        }
        .into())
    }

    fn library_definition(&mut self, name: &'a str, arity: usize) -> Result<Option<usize>> {
        if let Some(&index) = self.library.get(&(name, arity)) {
            return Ok(Some(index));
        }
        let Some(source) = names::library_source(name, arity) else {
            return Ok(None);
        };
        let (lexer, scope) = (
            replace(&mut self.lexer, Lexer::new(source)),
            take(&mut self.scope),
        );
        let index = self.definition()?;
        (self.lexer, self.scope) = (lexer, scope);
        self.library.insert((name, arity), index);
        Ok(Some(index))
    }

    /// Reads the variable that is the current token.
    pub fn variable(&mut self) -> Result<Expr> {
        let line = self.lexer.line();
        let name = self.variable_name()?;
        if let Some(distance) = self.scope.distance(Name::Variable(name)) {
            return Ok(Kind::Variable(distance).into());
        }
        if let Some((_, value)) = self.arguments.iter().rfind(|(own, _)| own == name) {
            return Ok(Expr::literal(value.as_str()));
        }
        Ok(Expr::literal(match name {
            "__loc__" => Value::object([("file", "<top-level>".into()), ("line", line.into())]),
            "ARGS" => {
                let named = self
                    .arguments
                    .iter()
                    .map(|(name, value)| (name.as_str(), value.as_str().into()));
                Value::object([
                    ("positional", Vec::new().into()),
                    ("named", Value::object(named)),
                ])
            }
            "ENV" => return Err(Mistake::Withheld("$ENV".into())),
            _ => return Err(Mistake::Undefined(format!("${name}"))),
        }))
    }

    /// Terms and the operators between them, but for `,` and `|`.
    pub fn expression(&mut self) -> Result<Expr> {
        self.operation(Precedence::Alternative)
    }

    fn operation(&mut self, loosest: Precedence) -> Result<Expr> {
        let (mut left, mut previous) = (self.term()?, None);
        while let Token::Symbol(symbol) | Token::Word(symbol) = self.lexer.token
            && let Some((precedence, right_side)) = precedence(symbol)
            && precedence >= loosest
        {
            if previous == Some(precedence)
                && matches!(precedence, Precedence::Assignment | Precedence::Comparison)
            {
                return Err(self
                    .lexer
                    .expected("parentheses, since this operator cannot be chained"));
            }
            previous = Some(precedence);
            self.lexer.advance();
            left = combine(symbol, left, self.operation(right_side)?).into();
        }
        Ok(left)
    }
}

/// An operator's precedence, and the loosest that its right side may have.
fn precedence(symbol: &str) -> Option<(Precedence, Precedence)> {
    Some(match symbol {
        "//" => (Precedence::Alternative, Precedence::Alternative),
        "=" | "|=" | "+=" | "-=" | "*=" | "/=" | "%=" | "//=" => {
            (Precedence::Assignment, Precedence::Or)
        }
        "or" => (Precedence::Or, Precedence::And),
        "and" => (Precedence::And, Precedence::Comparison),
        "==" | "!=" | "<" | "<=" | ">" | ">=" => (Precedence::Comparison, Precedence::Sum),
        "+" | "-" => (Precedence::Sum, Precedence::Product),
        "*" | "/" | "%" => (Precedence::Product, Precedence::Term),
        _ => return None,
    })
}

fn combine(symbol: &str, left: Expr, right: Expr) -> Kind {
    if let Some(operator) = operators::find(symbol) {
        return Kind::Binary(operator, left, right);
    }
    match symbol {
        "//" => Kind::Alternative(left, right),
        "and" | "or" => Kind::Logical {
            decided_by: symbol == "or",
            left,
            right,
        },
        "|=" => Kind::Update {
            paths: left,
            update: right,
        },
        "//=" => Kind::Assign {
            paths: left,
            operator: Some(operators::or_else),
            value: right,
        },
        _ => Kind::Assign {
            paths: left,
            operator: operators::find(symbol.trim_end_matches('=')),
            value: right,
        },
    }
}
