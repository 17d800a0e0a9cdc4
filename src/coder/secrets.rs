//! Keeping providers' keys from tools, from the model and from the transcript.

use std::cell::RefCell;

use crate::config::{Credentials, Settings};

/// A shorter one is a stand-in, such as `none`, and hiding it would garble ordinary text.
const SHORTEST: usize = 12;

pub struct Secrets {
    /// The variables that no command or MCP server gets.
    pub variables: Vec<String>,
    values: RefCell<Vec<String>>,
}

impl Secrets {
    pub fn new(settings: &Settings, credentials: &Credentials) -> Self {
        let providers = || settings.providers.values();
        let secrets = Self {
            variables: providers().filter_map(|each| each.key_variable.clone()).collect(),
            values: RefCell::default(),
        };
        providers().filter_map(|each| each.key_from_environment()).for_each(|key| secrets.add(&key));
        credentials
            .all()
            .flat_map(|(_, credential)| credential.secrets())
            .for_each(|secret| secrets.add(secret));
        secrets
    }

    pub fn add(&self, secret: &str) {
        let mut values = self.values.borrow_mut();
        if secret.len() >= SHORTEST && !values.iter().any(|known| known == secret) {
            values.push(secret.into());
        }
    }

    pub fn hidden_in(&self, text: &str) -> String {
        self.values
            .borrow()
            .iter()
            .fold(text.into(), |text: String, secret| text.replace(secret, "[a credential]"))
    }
}
