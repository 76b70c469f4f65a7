//! How many rows a `WHERE` lets through.

use sqlparser::ast::{BinaryOperator, Expr, InTarget, UnaryOperator, Value};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::sql::{is, name};
use crate::words::is_one_of;

/// The parser backtracks, so its work is bounded. A larger condition counts as a range.
const MAX_TOKENS: usize = 200;
const MAX_DEPTH: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Rows that it names by a key.
    Few,
    Range,
    All,
}

impl Reach {
    /// `tokens` are those of a `DELETE` or an `UPDATE`.
    pub(super) fn of(tokens: &[Token]) -> Self {
        let mut depth = 0_isize;
        let mut parts = tokens.splitn(2, |token| {
            depth += isize::from(*token == Token::LParen) - isize::from(*token == Token::RParen);
            depth == 0 && is(token, "where")
        });
        let reach = match parts.nth(1) {
            None => Self::All,
            Some(condition) if condition.len() > MAX_TOKENS => Self::Range,
            Some(condition) if selects_all_of(name(tokens), condition) => Self::All,
            Some(condition) if selects_all_values(tokens, condition) => Self::All,
            Some(condition) => {
                let parser = Parser::new(&GenericDialect).with_recursion_limit(MAX_DEPTH);
                parser
                    .with_tokens(condition.to_vec())
                    .parse_expr()
                    .map_or(Self::Range, |parsed| Self::of_condition(&parsed))
            }
        };
        let is_limited = matches!(tokens, [.., limit, Token::Number(..)] if is(limit, "limit"));
        if is_limited { reach.min(Self::Range) } else { reach }
    }

    fn of_condition(condition: &Expr) -> Self {
        use BinaryOperator::{And, Eq, Gt, GtEq, NotEq, Or};
        let all_if = |is_all, otherwise| if is_all { Self::All } else { otherwise };
        match condition {
            Expr::Nested(inner) => Self::of_condition(inner),
            Expr::BinaryOp { left, op: And, right } => {
                Self::of_condition(left).min(Self::of_condition(right))
            }
            Expr::BinaryOp { left, op: Or, right } => Self::of_condition(left).max(Self::of_condition(right)),
            Expr::BinaryOp { left, op: Eq, right } => {
                let reach = if is_unique(left) || is_unique(right) { Self::Few } else { Self::Range };
                all_if(left == right && literal(left) != Some("?"), reach)
            }
            Expr::BinaryOp { left, right, .. } if literal(left).is_some() && literal(right).is_some() => {
                Self::All
            }
            Expr::BinaryOp { left, op: Gt | GtEq | NotEq, right } if is_id(left) => {
                let is_negative = matches!(**right, Expr::UnaryOp { op: UnaryOperator::Minus, .. });
                all_if(is_negative || literal(right) == Some("0"), Self::Range)
            }
            Expr::IsNotNull(column) => all_if(is_id(column), Self::Range),
            Expr::Like { negated: false, pattern, .. } | Expr::ILike { negated: false, pattern, .. } => {
                all_if(literal(pattern) == Some("%"), Self::Range)
            }
            Expr::In { negated: false, target: InTarget::List(_), expr, .. } if is_unique(expr) => Self::Few,
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => all_if(literal(expr) == Some("0"), Self::Range),
            _ => literal(condition).map_or(Self::Range, |value| all_if(value != "0", Self::Few)),
        }
    }
}

/// `id IN (SELECT id FROM table)`, where that is the table which is being changed.
fn selects_all_of(table: Option<String>, condition: &[Token]) -> bool {
    let [_, within, Token::LParen, select, inner @ .., Token::RParen] = condition else { return false };
    let source = inner.splitn(2, |token| is(token, "from")).nth(1).and_then(name);
    let is_narrowed = inner
        .iter()
        .any(|token| is(token, "where limit offset top group join except") || *token == Token::LParen);
    is(within, "in")
        && is(select, "select")
        && !is_narrowed
        && table.zip(source).is_some_and(|(table, source)| table.eq_ignore_ascii_case(&source))
}

/// `SET column = … WHERE column IS NOT NULL`, which leaves none of the column's values.
fn selects_all_values(tokens: &[Token], condition: &[Token]) -> bool {
    let [column, _, not, null] = condition else { return false };
    is(not, "not") && is(null, "null") && tokens.windows(2).any(|pair| pair == [column.clone(), Token::Eq])
}

fn literal(expression: &Expr) -> Option<&str> {
    let Expr::Value(value) = expression else { return None };
    match &value.value {
        Value::Number(text, _) | Value::SingleQuotedString(text) => Some(text),
        Value::Boolean(truth) => Some(if *truth { "1" } else { "0" }),
        Value::Placeholder(_) => Some("?"),
        _ => None,
    }
}

/// A key, which every row has and which is never below 1.
fn is_id(column: &Expr) -> bool {
    is_column(column, "id rowid pk")
}

/// A column in which, as a rule, no two rows have the same value.
fn is_unique(column: &Expr) -> bool {
    is_id(column) || is_column(column, "uuid guid key email username slug sku token")
}

fn is_column(column: &Expr, names: &str) -> bool {
    let name = match column {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(names) => names.last(),
        _ => None,
    };
    name.is_some_and(|name| is_one_of(&name.value.to_ascii_lowercase(), names))
}
