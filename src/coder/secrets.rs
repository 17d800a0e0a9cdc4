//! Keeping providers' keys from tools, from the model and from the transcript.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::config::{Credentials, Paths, Settings};

/// A shorter one is a stand-in, such as `none`, and hiding it would garble ordinary text.
const SHORTEST: usize = 12;

/// What has once been a secret stays one.
pub struct Secrets {
    variables: RefCell<BTreeSet<String>>,
    values: RefCell<BTreeSet<String>>,
    paths: Paths,
}

impl Secrets {
    pub fn new(paths: &Paths) -> Self {
        Self { variables: RefCell::default(), values: RefCell::default(), paths: paths.clone() }
    }

    /// A login, a changed setting or a refresh in any tab may bring new ones at any time.
    fn catch_up(&self) {
        for provider in Settings::load(&self.paths).providers.into_values() {
            provider.key_from_environment().inspect(|key| self.add(key));
            self.variables.borrow_mut().extend(provider.key_variable);
        }
        let credentials = Credentials::load(&self.paths).unwrap_or_default();
        credentials
            .all()
            .flat_map(|(_, credential)| credential.secrets())
            .for_each(|secret| self.add(secret));
    }

    pub fn add(&self, secret: &str) {
        self.values.borrow_mut().extend((secret.len() >= SHORTEST).then(|| secret.into()));
    }

    /// Those that no command or MCP server gets.
    pub fn variables(&self) -> Vec<String> {
        self.catch_up();
        self.variables.borrow().iter().cloned().collect()
    }

    pub fn hidden_in(&self, text: &str) -> String {
        self.catch_up();
        // Backwards, so that one is hidden before any that it begins with.
        self.values
            .borrow()
            .iter()
            .rfold(text.into(), |text: String, secret| text.replace(secret, "[a credential]"))
    }
}
