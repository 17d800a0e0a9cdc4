//! The secret to send to a provider.

use crate::config::{Credential, Credentials, Paths, Provider};

pub struct Secret {
    pub value: String,
    /// An OAuth access token, rather than an API key.
    pub is_token: bool,
}

/// `None` for a provider that has been given none. `refused` is a secret that the provider has just turned down.
pub async fn secret(
    provider: &Provider,
    paths: &Paths,
    _refused: Option<&str>,
) -> Result<Option<Secret>, String> {
    Ok(match Credentials::load(paths)?.of(&provider.name).cloned() {
        Some(Credential::Key { key }) => Some(Secret { value: key, is_token: false }),
        Some(Credential::SignOn { access_token, .. }) => Some(Secret { value: access_token, is_token: true }),
        None => provider.key_from_environment().map(|value| Secret { value, is_token: false }),
    })
}
