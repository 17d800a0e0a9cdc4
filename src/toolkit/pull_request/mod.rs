//! Looking at a pull request through the user's `gh`, and putting what is wrong with it into words.

mod address;
mod gh;
mod problem;
mod query;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Instant;

pub use self::address::Address;
pub use self::problem::{Problem, details, summary};
use crate::model::text;

/// How a pull request stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    Open { commit: String, problems: Vec<Problem> },
    Merged,
    Closed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    NoGh,
    SignedOut {
        host: String,
    },
    Missing,
    /// No request may go to the host before this time, in seconds since 1970.
    RateLimited {
        until: u64,
    },
    Other(String),
}

pub struct Look {
    pub address: Address,
    pub began: Instant,
    pub outcome: Result<Standing, Failure>,
}

/// For each host that has said so, when its rate limit ends.
pub type RateLimits = BTreeMap<String, u64>;

/// Takes them one at a time, as GitHub asks, and leaves a host alone while its rate limit lasts. Blocks.
pub fn look_at(addresses: impl IntoIterator<Item = Address>, mut limits: RateLimits) -> Vec<Look> {
    let look = |address: Address| {
        let began = Instant::now();
        let outcome = match limits.get(address.host()) {
            Some(&until) if until > text::now() => Err(Failure::RateLimited { until }),
            _ => gh::Gh::signed_in_to(address.host()).and_then(|gh| query::standing(&gh, &address)),
        };
        if let Err(Failure::RateLimited { until }) = outcome {
            limits.insert(address.host().into(), until);
        }
        Look { address, began, outcome }
    };
    addresses.into_iter().map(look).collect()
}

impl Failure {
    /// Whether it may pass with nobody's help.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::RateLimited { .. } | Self::Other(_))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoGh => f.write_str(
                "`gh` is not on VCode's PATH; have the user install it (https://cli.github.com) and run `gh auth login`",
            ),
            Self::SignedOut { host } => {
                write!(f, "`gh` is not signed in to {host}; have the user run `gh auth login --hostname {host}`")
            }
            Self::Missing => f.write_str(
                "there is no such pull request, or `gh`'s account cannot see it; `gh pr view --json url` prints this branch's",
            ),
            Self::RateLimited { .. } => f.write_str("GitHub's rate limit is used up"),
            Self::Other(cause) => f.write_str(cause),
        }
    }
}
