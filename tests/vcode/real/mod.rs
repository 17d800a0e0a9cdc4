//! Tests that need real programs, which `.ci/run` installs. Agents talk to the scripted model.

mod agents;
mod ssh;
mod sshd;
