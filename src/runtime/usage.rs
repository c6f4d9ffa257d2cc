//! What a call has used, in tokens and in dollars.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::plan::config::Price;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// All zero where the program reported none.
    pub tokens: Tokens,
    /// `None` where the cost is not known.
    pub dollars: Option<f64>,
}

/// No token is counted in two fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    /// The tokens that the model wrote, with those spent on reasoning.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Usage {
    /// A usage whose cost is unknown.
    pub(super) fn of_tokens(tokens: Tokens) -> Self {
        Self {
            tokens,
            dollars: None,
        }
    }

    /// Works out a cost that is not known. Where no tokens were reported, it stays unknown.
    pub(super) fn priced(self, price: Option<Price>) -> Self {
        let tokens = self.tokens;
        let fresh_input = tokens.input.saturating_add(tokens.cache_write);
        let price = price.filter(|_| tokens.total() > 0);
        let cost = price.map(|price| price.dollars(fresh_input, tokens.cache_read, tokens.output));

        Self {
            tokens,
            dollars: self.dollars.or(cost),
        }
    }
}

impl Tokens {
    pub fn total(self) -> u64 {
        let counts = [self.input, self.output, self.cache_read, self.cache_write];
        counts.into_iter().fold(0, u64::saturating_add)
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self {
            input: operation(self.input, other.input),
            output: operation(self.output, other.output),
            cache_read: operation(self.cache_read, other.cache_read),
            cache_write: operation(self.cache_write, other.cache_write),
        }
    }
}

/// The counts come from a program's output, so they may be anything and must not overflow.
impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }
}

impl Sub for Tokens {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, u64::saturating_sub)
    }
}

/// A field that counts tokens. One that is missing counts none.
pub(super) fn count(field: &Value) -> u64 {
    field.as_u64().unwrap_or_default()
}

/// A field that holds a cost. One that no call can have is taken as unknown.
pub(super) fn dollars(field: &Value) -> Option<f64> {
    field.as_f64().filter(|sum| (0.0..1e12).contains(sum))
}
