//! Nothing is lost when the server is killed or upgraded, or the keeper dies.

mod crowd;
mod hangs;
mod kills;
mod once;
pub mod reboots;
mod scrollback;
mod upgrades;

/// What `%% slow COUNT MS` says.
fn words(count: usize) -> String {
    Vec::from_iter((0..count).map(|number| format!("w{number}"))).join(" ")
}
