//! Plain data and pure rules. Nothing here does I/O or knows another module.

mod action;
mod mode;

pub use action::{Action, Detail, Grant, Question, Replacement};
pub use mode::Mode;
