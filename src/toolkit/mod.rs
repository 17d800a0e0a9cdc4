//! What lets a user judge an agent's work without leaving the workspace. All of it is for worker threads and tasks.

pub mod checkout;
pub mod git;
pub mod jobs;
pub mod preview;
pub mod proof;
pub mod pull_request;
pub mod shots;
pub mod worktree;
