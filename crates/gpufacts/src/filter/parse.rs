//! The grammar: `or` binds loosest, then `and`, then `not`.

use std::collections::BTreeSet;

use super::{
    Condition, Mistake,
    comparison::{Comparison, Operator, example, has_unit},
    token::{Token, tokens},
};
use crate::{Property, ValueType};

const MAX_DEPTH: usize = 64;

type Parsed = Result<Condition, Mistake>;

pub(super) fn parse(text: &str) -> Result<(Condition, BTreeSet<Property>), Mistake> {
    let tokens = tokens(text)?;
    let mut parser = Parser { rest: &tokens, end: text.len(), properties: BTreeSet::new() };
    let condition = parser.any(0)?;
    match parser.next() {
        (_, Token::End) => Ok((condition, parser.properties)),
        (at, Token::Close) => Err(Mistake::new(at, "this `)` closes nothing")),
        (at, _) => Err(unjoined(at)),
    }
}

fn unjoined(at: usize) -> Mistake {
    Mistake::new(at, "expected `and` or `or` here; put quotes around a value that has spaces")
}

struct Parser<'a> {
    rest: &'a [(usize, Token<'a>)],
    end: usize,
    properties: BTreeSet<Property>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> (usize, Token<'a>) {
        self.rest.first().copied().unwrap_or((self.end, Token::End))
    }

    fn next(&mut self) -> (usize, Token<'a>) {
        let next = self.peek();
        self.rest = self.rest.get(1..).unwrap_or_default();
        next
    }

    fn any(&mut self, depth: usize) -> Parsed {
        self.chain(Token::Or, |parser| parser.all(depth)).map(Condition::Any)
    }

    fn all(&mut self, depth: usize) -> Parsed {
        self.chain(Token::And, |parser| parser.term(depth)).map(Condition::All)
    }

    fn chain(
        &mut self,
        joint: Token<'a>,
        part: impl Fn(&mut Self) -> Parsed,
    ) -> Result<Vec<Condition>, Mistake> {
        let mut parts = vec![part(self)?];
        while self.peek().1 == joint {
            self.next();
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn term(&mut self, depth: usize) -> Parsed {
        match self.next() {
            (at, Token::Not | Token::Open) if depth == MAX_DEPTH => {
                Err(Mistake::new(at, format!("a filter nests at most {MAX_DEPTH} deep")))
            }
            (_, Token::Not) => Ok(Condition::Not(Box::new(self.term(depth + 1)?))),
            (opened, Token::Open) => {
                let inner = self.any(depth + 1)?;
                match self.next() {
                    (_, Token::Close) => Ok(inner),
                    (_, Token::End) => Err(Mistake::new(opened, "this `(` is never closed")),
                    (at, _) => Err(unjoined(at)),
                }
            }
            (at, Token::Word(name)) => {
                let property = name.parse().map_err(|error| Mistake { at, error })?;
                self.properties.insert(property);
                self.comparison(property).map(Condition::Compare)
            }
            (at, _) => Err(Mistake::new(at, "expected a property, as in `memory.free >= 20GiB`")),
        }
    }

    fn comparison(&mut self, property: Property) -> Result<Comparison, Mistake> {
        let expected = |at, what| {
            Mistake::new(at, format!("expected {what}, as in `{property} {}`", example(property)))
        };
        let operator = match self.peek() {
            (at, Token::Operator(operator)) if !operator.applies_to(property) => {
                let type_name = property.value_type().name();
                let needs = match operator {
                    Operator::Contains => "`contains` needs free text",
                    _ => "this needs values that have an order",
                };
                let advice = format!("try `{property} {}`", example(property));
                let message = format!("{needs}, and {property} has type {type_name}; {advice}");
                return Err(Mistake::new(at, message));
            }
            (_, Token::Operator(operator)) => operator,
            _ if property.value_type() == ValueType::Bool => return Ok(Comparison::flag(property)),
            (at, _) => return Err(expected(at, "a comparison")),
        };
        self.next();
        let (at, value) = match (self.next(), self.peek().1) {
            ((at, Token::Word(number)), Token::Word(unit))
                if has_unit(property) && number.parse::<f64>().is_ok() =>
            {
                self.next();
                (at, format!("{number} {unit}"))
            }
            ((at, Token::Word(value) | Token::Quoted(value)), _) => (at, value.to_owned()),
            ((at, _), _) => return Err(expected(at, "a value")),
        };
        Comparison::new(property, operator, &value).map_err(|error| Mistake { at, error })
    }
}
