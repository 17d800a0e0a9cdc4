//! Ids of eight hex digits, typed by what they name.

use std::fmt;
use std::str::FromStr;

use rand::TryRng;
use rand::rngs::SysRng;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id<const KIND: char>(u32);

pub type TabId = Id<'t'>;
pub type ProjectId = Id<'p'>;

impl<const KIND: char> Id<KIND> {
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    pub fn random() -> Self {
        Self(fastrand::u32(1..))
    }
}

/// Hex digits from the system's secure source, fit for a secret.
pub fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    SysRng.try_fill_bytes(&mut bytes).expect("the system has a source of randomness");
    bytes
        .iter()
        .flat_map(|byte| [byte / 16, byte % 16])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

impl<const KIND: char> fmt::Display for Id<KIND> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl<const KIND: char> fmt::Debug for Id<KIND> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<const KIND: char> FromStr for Id<KIND> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match u32::from_str_radix(text, 16) {
            Ok(number) if text.len() == 8 && !text.starts_with('+') => Ok(Self(number)),
            _ => Err(format!("`{text}` is not an id of eight hex digits")),
        }
    }
}

impl<const KIND: char> TryFrom<String> for Id<KIND> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl<const KIND: char> From<Id<KIND>> for String {
    fn from(id: Id<KIND>) -> Self {
        id.to_string()
    }
}
