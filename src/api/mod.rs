//! The requests that the workspace takes, its replies, and the small blocking client that makes them.

pub mod attach;
mod client;
pub mod errand;
mod launch;
pub mod link;
pub mod mailbox;
pub mod preview;
mod reply;
mod request;
pub mod session;
pub mod watch;

pub use self::client::{CallError, Client, SUSPICION, check_alive};
pub use self::launch::{
    await_stop, check_started, check_upgraded, connect, connect_or_start, kill_server, propose_upgrade,
};
pub use self::reply::*;
pub use self::request::*;
pub use crate::model::{Notice, TabName};

/// The variables through which a process inside a tab finds its way back.
pub mod env {
    pub const THREAD: &str = "VCODE_THREAD";
    pub const API: &str = "VCODE_API";
    pub const TOKEN: &str = "VCODE_TOKEN";
    pub const HOME: &str = "VCODE_HOME";
    pub const MAILBOX: &str = "VCODE_MAILBOX";
}

/// The header of a reply that lists, as JSON, what the caller should know besides.
pub const WARNINGS: &str = "vcode-warnings";

/// The most that one request may hold, a message included.
pub const LARGEST_REQUEST: usize = 16 << 20;
