//! What `vcode login` has stored, in a file that only the user can read and no agent may.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use serde::{Deserialize, Serialize};

use super::Paths;
use crate::sys::files;

/// It has no `Debug`, so that it cannot slip into a log.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Credential {
    Key {
        key: String,
    },
    SignOn {
        access_token: String,
        refresh_token: Option<String>,
        /// Seconds since 1970.
        expires_at: Option<u64>,
        /// Whom the issuer says that it is for.
        account: Option<String>,
    },
}

impl Credential {
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        match self {
            Self::Key { key } => [Some(key), None],
            Self::SignOn { access_token, refresh_token, .. } => [Some(access_token), refresh_token.as_ref()],
        }
        .into_iter()
        .flatten()
    }
}

/// By provider.
#[derive(Default, Serialize, Deserialize)]
pub struct Credentials(BTreeMap<String, Credential>);

impl Credentials {
    pub fn load(paths: &Paths) -> Result<Self, String> {
        let damaged = || {
            format!(
                "{} cannot be read; delete it, and run `vcode login` again",
                paths.credentials().display()
            )
        };
        let text = files::read_text(&paths.credentials()).map_err(|_| damaged())?;
        text.map_or_else(|| Ok(Self::default()), |text| serde_json::from_str(&text).map_err(|_| damaged()))
    }

    pub fn of(&self, provider: &str) -> Option<&Credential> {
        self.0.get(provider)
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &Credential)> {
        self.0.iter()
    }

    /// Held from loading to saving, since a refresh token may be good only once.
    pub fn lock(paths: &Paths) -> io::Result<File> {
        paths.create()?;
        let lock = File::create(paths.credentials().with_extension("lock"))?;
        lock.lock().map(|()| lock)
    }

    /// `None` forgets it.
    pub fn save(
        &mut self,
        provider: &str,
        credential: Option<Credential>,
        paths: &Paths,
    ) -> Result<(), String> {
        match credential {
            Some(credential) => _ = self.0.insert(provider.into(), credential),
            None => _ = self.0.remove(provider),
        }
        files::replace(&paths.credentials(), serde_json::json!(self).to_string(), 0o600)
            .map_err(|error| format!("cannot write {}: {error}", paths.credentials().display()))
    }
}
