//! Previews: pages served on this box, which the user reaches with a ticket.

use std::fmt;
use std::str::FromStr;

use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use serde::{Deserialize, Serialize};

use crate::model::TabId;

/// How every preview's link begins.
pub const LINK_PREFIX: &str = "vcode://preview/";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum PreviewRequest {
    List {},
    Add {
        port: u16,
        #[serde(default)]
        path: Option<String>,
    },
    Close {
        port: u16,
    },
    /// A port, a preview's link, or the path of a video or an image in the shots folder.
    Open {
        target: String,
    },
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum PreviewReply {
    List(Vec<PreviewInfo>),
    Added(Added),
    Ticket(Ticket),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PreviewInfo {
    pub port: u16,
    pub link: String,
    /// The tab with which it ends.
    pub tab: Option<TabId>,
    /// `None` if no process of the user's can be seen to serve the port.
    pub process: Option<Serving>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Added {
    #[serde(flatten)]
    pub preview: PreviewInfo,
    /// An agent asked, and what serves the port is not a process that it started.
    pub is_foreign: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Serving {
    pub pid: u32,
    pub command: String,
    /// The tab whose agent started it.
    pub started_by: Option<TabId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    /// It works once.
    pub url: String,
    /// The `ssh -L` line that leads to it from another machine; empty if none is needed.
    pub forward: String,
    /// In seconds.
    pub expires_in: u64,
}

/// A page of a preview. It holds no secret, so it may stay in a transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub port: u16,
    /// From its leading slash on, escaped so that it is safe in a header and in Markdown.
    pub path: String,
}

impl PreviewRequest {
    /// A ticket counts as read, since it must never be stored.
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::List {} | Self::Open { .. })
    }
}

impl Link {
    pub fn new(port: u16, path: &str) -> Self {
        // A second slash would make a redirect to it name another host.
        let escaped = path.trim_start_matches('/').bytes().map(|byte| {
            if byte.is_ascii_alphanumeric() || b"-._~/?#@!$&*+,;=:%".contains(&byte) {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        });
        Self { port, path: format!("/{}", escaped.collect::<String>()) }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{LINK_PREFIX}{}{}", self.port, self.path)
    }
}

impl FromStr for Link {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let rest = text.strip_prefix(LINK_PREFIX).ok_or(())?;
        let (port, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        Ok(Self::new(port.parse().map_err(drop)?, path))
    }
}

/// A QR code as rows of half-blocks with their quiet zone, to be drawn light on dark. Too long a text has none.
pub fn qr(text: &str) -> Vec<String> {
    let Ok(code) = QrCode::with_error_correction_level(text, EcLevel::L) else { return Vec::new() };
    let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    picture.lines().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_on_its_host_and_inside_its_link() {
        let link = Link::new(80, "//\\other.example/a (é)\r\n?b=1#c");
        assert_eq!(link.to_string(), "vcode://preview/80/%5Cother.example/a%20%28%C3%A9%29%0D%0A?b=1#c");
        assert_eq!(link.to_string().parse(), Ok(link));
        assert_eq!("vcode://preview/80".parse(), Ok(Link::new(80, "")));
        assert_eq!("vcode://preview/65536/".parse::<Link>(), Err(()));
    }

    #[test]
    fn a_code_has_a_light_margin_round_its_dark_corner() {
        let rows = qr("a");
        assert_eq!(rows[..2], ["█".repeat(29), "█".repeat(29)]);
        assert!(rows[2].starts_with("████ ▄▄▄▄▄ █"), "{}", rows[2]);
    }
}
