//! Tests that need real programs, which `.ci/run` installs. Agents talk to the scripted model.

mod agents;
mod bang_lines;
mod cards;
mod claude;
mod claude_and_codex;
mod clipboard;
mod codex;
mod commander;
mod conformance;
mod copilot;
mod fidelity;
mod gemini;
mod mailbox;
mod message_box;
mod modes;
mod opencode;
mod opencode_and_copilot;
mod programs;
mod recovery;
mod replay;
mod rights;
mod ssh;
mod sshd;
mod transcript;
mod undo;
mod waiting;
