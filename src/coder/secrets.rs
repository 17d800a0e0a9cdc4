//! Keeping providers' keys from tools, from the model and from the transcript.

use std::cell::RefCell;

use crate::config::{Credentials, Paths, Settings};

/// A shorter one is a stand-in, such as `none`, and hiding it would garble ordinary text.
const SHORTEST: usize = 12;

pub struct Secrets {
    /// The variables that no command or MCP server gets.
    pub variables: Vec<String>,
    values: RefCell<Vec<String>>,
    paths: Paths,
}

impl Secrets {
    pub fn new(settings: &Settings, paths: &Paths) -> Self {
        let providers = || settings.providers.values();
        let secrets = Self {
            variables: providers().filter_map(|each| each.key_variable.clone()).collect(),
            values: RefCell::default(),
            paths: paths.clone(),
        };
        providers().filter_map(|each| each.key_from_environment()).for_each(|key| secrets.add(&key));
        secrets.add_stored();
        secrets
    }

    /// A login, or a refresh in any tab, may have stored new ones at any time.
    fn add_stored(&self) {
        let credentials = Credentials::load(&self.paths).unwrap_or_default();
        credentials
            .all()
            .flat_map(|(_, credential)| credential.secrets())
            .for_each(|secret| self.add(secret));
    }

    pub fn add(&self, secret: &str) {
        let mut values = self.values.borrow_mut();
        if secret.len() >= SHORTEST && !values.iter().any(|known| known == secret) {
            values.push(secret.into());
        }
    }

    pub fn hidden_in(&self, text: &str) -> String {
        self.add_stored();
        self.values
            .borrow()
            .iter()
            .fold(text.into(), |text: String, secret| text.replace(secret, "[a credential]"))
    }
}
