//! What `vcode login` has stored, in a file that only the user can read and no agent may.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::Paths;
use crate::sys::files;

/// It has no `Debug`, so that it cannot slip into a log.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Credential {
    Key { key: String },
    SignOn(SignOn),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SignOn {
    pub access_token: String,
    pub refresh_token: Option<String>,
    /// Seconds since 1970.
    pub expires_at: Option<u64>,
    /// Whom the issuer says that it is for.
    pub account: Option<String>,
    #[serde(default)]
    pub grant: Grant,
}

/// Where the tokens came from. They go back only there, whatever the settings say by then.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub client_id: String,
    pub token_url: String,
    pub revocation_url: Option<String>,
}

impl SignOn {
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.access_token).chain(&self.refresh_token)
    }
}

impl Credential {
    pub fn secrets(&self) -> Vec<&String> {
        match self {
            Self::Key { key } => vec![key],
            Self::SignOn(sign_on) => sign_on.secrets().collect(),
        }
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

    /// Waits for the lock, then loads. It is held until saving, since a refresh token may be good only once.
    pub fn lock(paths: &Paths) -> Result<Locked<'_>, String> {
        let path = paths.credentials().with_extension("lock");
        let lock =
            paths.create().and_then(|()| File::create(&path)).and_then(|file| file.lock().map(|()| file));
        let lock = lock.map_err(|error| format!("cannot lock {}: {error}", path.display()))?;
        Ok(Locked { credentials: Self::load(paths)?, paths, _lock: lock })
    }
}

/// The only way to change them.
pub struct Locked<'a> {
    credentials: Credentials,
    paths: &'a Paths,
    _lock: File,
}

impl Locked<'_> {
    /// `None` forgets it.
    pub fn save(&mut self, provider: &str, credential: Option<Credential>) -> Result<(), String> {
        match credential {
            Some(credential) => _ = self.credentials.0.insert(provider.into(), credential),
            None => _ = self.credentials.0.remove(provider),
        }
        let path = self.paths.credentials();
        files::replace(&path, serde_json::json!(self.credentials).to_string(), 0o600)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}

impl Deref for Locked<'_> {
    type Target = Credentials;

    fn deref(&self) -> &Credentials {
        &self.credentials
    }
}
