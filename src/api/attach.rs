//! What an attaching client and the server say to each other, on the API's own socket.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{NewTab, TabName};
use crate::model::{Arrangement, TabId};
use crate::tty::Traits;

/// The first byte of an attaching client's connection, with which no HTTP request starts.
pub const FIRST_BYTE: u8 = b'{';

/// Sent with the terminal's descriptor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub opening: Opening,
    /// The tab that the client itself runs in, if any.
    pub inside: Option<TabId>,
    pub traits: Traits,
    /// The client's `SSH_AUTH_SOCK`.
    pub ssh_agent: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Opening {
    /// This folder's project.
    Project {
        folder: Option<PathBuf>,
    },
    /// The latest conversation of this folder's project.
    Continue {
        folder: Option<PathBuf>,
    },
    New(NewTab),
    /// This tab alone, by its id, or this box's own `commander`.
    Solo(TabName),
    /// What this client showed before its server went away.
    Resume(Arrangement),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToServer {
    Resized,
    /// What its clipboard gave, or why nothing.
    Pasted(Result<String, String>),
    /// The client is about to restore its terminal, and waits for the server to let go.
    Leaving,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToClient {
    /// What to come back to, should the server go away.
    Showing(Arrangement),
    /// For the clipboard of the client's display, if it has one.
    Copy(String),
    WantsClipboard,
    /// The server has let go of the terminal.
    Farewell(String),
    Refused(String),
}
