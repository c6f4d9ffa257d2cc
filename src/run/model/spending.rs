//! What agents have used up.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::base::text::{dollars, thousands};
use crate::runtime::{Tokens, Usage};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Spending {
    /// The dollars that are known. `None` if no call has given a figure.
    pub cost: Option<f64>,
    /// Whether some call gave no figure, so that `cost` is too low.
    pub has_unknown_cost: bool,
    pub tokens: Tokens,
}

impl From<Usage> for Spending {
    fn from(usage: Usage) -> Self {
        Self {
            cost: usage.dollars,
            has_unknown_cost: usage.dollars.is_none(),
            tokens: usage.tokens,
        }
    }
}

impl Add for Spending {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let figures = [self.cost, other.cost].into_iter().flatten();
        Self {
            cost: figures.reduce(f64::add),
            has_unknown_cost: self.has_unknown_cost || other.has_unknown_cost,
            tokens: self.tokens + other.tokens,
        }
    }
}

/// "$1.50", "at least $1.50", "1,200 tokens", "unknown", or nothing if nothing was used.
impl fmt::Display for Spending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cost, self.tokens.total()) {
            (Some(cost), _) if self.has_unknown_cost => write!(out, "at least {}", dollars(cost)),
            (Some(cost), _) => write!(out, "{}", dollars(cost)),
            (None, 0) if self.has_unknown_cost => write!(out, "unknown"),
            (None, 0) => Ok(()),
            (None, tokens) => write!(out, "{} tokens", thousands(tokens)),
        }
    }
}

impl Sum for Spending {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
