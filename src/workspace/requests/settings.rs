//! Reading and changing the user's settings.

use super::invalid;
use crate::api::{Refusal, Reply, SettingsRequest};
use crate::config::{SETTINGS, Setting};
use crate::workspace::{Setup, Workspace};

impl Workspace {
    pub(super) fn settings_request(&mut self, request: SettingsRequest) -> Result<Reply, Refusal> {
        if let SettingsRequest::SignIn {} = request {
            self.reconfigure(Setup::load(&self.host.paths));
        }
        if let SettingsRequest::Set { name, value } = request {
            self.check_setting(&name, &value).map_err(invalid)?;
            // One agent's models mean nothing to another.
            let is_new_agent =
                name == "commander_agent" && self.config().settings.commander.agent.as_ref() != Some(&value);
            let reset = ["commander_model", "commander_effort"]
                .into_iter()
                .filter(|_| is_new_agent)
                .map(|name| (name, ""));
            for (name, value) in [(name.as_str(), value.as_str())].into_iter().chain(reset) {
                Setting::write(name, value, &self.host.paths).map_err(invalid)?;
            }
            self.reconfigure(Setup::load(&self.host.paths));
        }
        let settings = &self.host.config.settings;
        let values = SETTINGS.iter().map(|setting| (setting.name.into(), (setting.show)(settings)));
        let addresses = settings.providers.iter().filter_map(|(name, provider)| {
            Some((format!("providers.{name}.base_url"), provider.chosen_url()?.into()))
        });
        Ok(Reply::Settings(values.chain(addresses).collect()))
    }

    /// What only the workspace can tell about a value.
    fn check_setting(&self, name: &str, value: &str) -> Result<(), String> {
        match name {
            _ if value.is_empty() => Ok(()),
            "agent" => self.host.agents.named(value).map(drop),
            "commander_agent" => self.host.agents.named(value).and_then(super::commander::check_fit),
            "commander_workstation" if value != self.host.box_name => {
                self.boxes.named(value).map(drop).map_err(|why| why.message)
            }
            "shell" => {
                which::which_global(value).map(drop).map_err(|_| format!("there is no program `{value}`"))
            }
            _ => Ok(()),
        }
    }
}
