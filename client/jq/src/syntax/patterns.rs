//! What follows `as`.

use super::lexer::{Result, Token};
use super::names::Name;
use super::parser::Parser;
use crate::expr::{Binding, Expr, Pattern};

impl<'a> Parser<'a> {
    /// Also gives the variables, which are not yet in scope.
    pub fn binding(&mut self) -> Result<(Binding, Vec<Name<'a>>)> {
        let (mut patterns, mut variables) = (Vec::new(), Vec::new());
        loop {
            let mut pattern = self.pattern(&mut variables)?;
            forget_repeats(&mut pattern, &mut Vec::new());
            patterns.push(pattern);
            if !self.lexer.take("?//") {
                return Ok((
                    Binding {
                        patterns,
                        variables: variables.len(),
                    },
                    variables,
                ));
            }
        }
    }

    fn pattern(&mut self, variables: &mut Vec<Name<'a>>) -> Result<Pattern> {
        let mut parts = Vec::new();
        if self.lexer.take("[") {
            while parts.is_empty() || self.lexer.take(",") {
                parts.push((Expr::literal(parts.len()), self.pattern(variables)?));
            }
            // jq takes the last item first, which shows in its errors.
            parts.reverse();
            self.lexer.expect("]")?;
        } else if self.lexer.take("{") {
            while parts.is_empty() || self.lexer.take(",") {
                parts.push(self.field_pattern(variables)?);
            }
            self.lexer.expect("}")?;
        } else {
            let name = Name::Variable(self.variable_name()?);
            let known = variables.iter().position(|&known| known == name);
            let variable = known.unwrap_or(variables.len());
            if known.is_none() {
                variables.push(name);
            }
            return Ok(Pattern {
                variable: Some(variable),
                parts,
            });
        }
        Ok(Pattern {
            variable: None,
            parts,
        })
    }

    fn field_pattern(&mut self, variables: &mut Vec<Name<'a>>) -> Result<(Expr, Pattern)> {
        let Token::Variable(name) = self.lexer.token else {
            let key = self.key()?;
            self.lexer.expect(":")?;
            return Ok((key, self.pattern(variables)?));
        };
        let mut pattern = self.pattern(variables)?;
        if self.lexer.take(":") {
            if let Token::Variable(_) = self.lexer.token {
                return Err(self.lexer.expected("an array or object pattern"));
            }
            pattern.parts = self.pattern(variables)?.parts;
        }
        Ok((Expr::literal(name), pattern))
    }
}

/// A variable that is named twice keeps the first value that it is given.
fn forget_repeats(pattern: &mut Pattern, seen: &mut Vec<usize>) {
    pattern.variable.take_if(|variable| seen.contains(variable));
    seen.extend(pattern.variable);
    for (_, part) in &mut pattern.parts {
        forget_repeats(part, seen);
    }
}
