//! What lets a user judge an agent's work without leaving the workspace. All of it is for worker threads and tasks.

pub mod preview;
pub mod pull_request;
