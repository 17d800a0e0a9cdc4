//! Reading and changing the user's settings.

use super::opening::invalid;
use crate::api::{Refusal, Reply, SettingsRequest};
use crate::config::{SETTINGS, Setting};
use crate::workspace::{Setup, Workspace};

impl Workspace {
    pub(super) fn settings_request(&mut self, request: SettingsRequest) -> Result<Reply, Refusal> {
        if let SettingsRequest::Set { name, value } = request {
            if name == "agent" && !value.is_empty() {
                self.host.agents.named(&value).map_err(invalid)?;
            }
            if name == "shell" && !value.is_empty() && which::which_global(&value).is_err() {
                return Err(invalid(format!("there is no program `{value}`")));
            }
            Setting::named(&name)
                .and_then(|setting| setting.write(&value, &self.host.paths))
                .map_err(invalid)?;
            self.reconfigure(Setup::load(&self.host.paths));
        }
        let values =
            SETTINGS.iter().map(|setting| (setting.name.into(), (setting.show)(&self.host.config.settings)));
        Ok(Reply::Settings(values.collect()))
    }
}
