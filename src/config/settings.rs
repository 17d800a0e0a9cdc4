//! The settings of `config.toml`, and the one table of them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::file::{Entry, Source};
use super::{AgentSettings, Paths, Provider, keymap, theme};
use crate::model::Mode;

const MOST_HISTORY_LINES: usize = 10_000_000;

#[derive(Clone, Debug)]
pub struct Settings {
    pub agent: Option<String>,
    pub permission_mode: Mode,
    pub system_prompt: String,
    pub sleep_after: Option<Duration>,
    pub shell: Option<PathBuf>,
    pub history_lines: usize,
    pub mouse: bool,
    pub notify_command: Option<String>,
    pub preview_address: Option<SocketAddr>,
    pub work_on: WorkOn,
    pub commander: CommanderSettings,
    pub colors: Colors,
    pub agents: BTreeMap<String, AgentSettings>,
    /// Of the built-in agent, as `PROVIDER/NAME`.
    pub model: Option<String>,
    pub providers: BTreeMap<String, Provider>,
    pub(super) keymap: String,
    pub(super) theme: String,
}

/// Where agents are told to make their changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkOn {
    Folder,
    Worktree,
}

const WORK_ON: [&str; 2] = ["folder", "worktree"];

/// For a Commander that is made, or cleared, from now on.
#[derive(Clone, Debug, Default)]
pub struct CommanderSettings {
    pub workstation: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
}

/// How many colours a terminal is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Colors {
    #[default]
    Auto,
    True,
    #[serde(rename = "256")]
    Indexed,
    #[serde(rename = "16")]
    Basic,
    None,
}

/// One setting, for reading it, showing it and offering its choices.
pub struct Setting {
    pub name: &'static str,
    pub meaning: &'static str,
    /// As it is typed; empty when it is unset.
    pub show: fn(&Settings) -> String,
    read: fn(&mut Settings, &Entry<'_>) -> Result<(), String>,
}

const COLORS: [&str; 5] = ["auto", "true", "256", "16", "none"];

pub const SETTINGS: &[Setting] = &[
    Setting {
        name: "theme",
        meaning: "Colours",
        show: |settings| settings.theme.clone(),
        read: |settings, entry| entry.value().map(|name| settings.theme = name),
    },
    Setting {
        name: "keymap",
        meaning: "Keys",
        show: |settings| settings.keymap.clone(),
        read: |settings, entry| entry.value().map(|name| settings.keymap = name),
    },
    Setting {
        name: "agent",
        meaning: "The agent of a new tab; the first installed if unset",
        show: |settings| settings.agent.clone().unwrap_or_default(),
        read: |settings, entry| entry.value().map(|name| settings.agent = Some(name)),
    },
    Setting {
        name: "model",
        meaning: "The built-in agent's model, as PROVIDER/NAME",
        show: |settings| settings.model.clone().unwrap_or_default(),
        read: |settings, entry| entry.value().map(|name| settings.model = Some(name)),
    },
    Setting {
        name: "permission_mode",
        meaning: "The mode of a new tab",
        show: |settings| settings.permission_mode.to_string(),
        read: |settings, entry| entry.value().map(|mode| settings.permission_mode = mode),
    },
    Setting {
        name: "system_prompt",
        meaning: "Your own words to every agent",
        show: |settings| settings.system_prompt.clone(),
        read: |settings, entry| entry.value().map(|text| settings.system_prompt = text),
    },
    Setting {
        name: "commander_workstation",
        meaning: "The box that runs the Commander; this one if unset",
        show: |settings| settings.commander.workstation.clone().unwrap_or_default(),
        read: |settings, entry| entry.value().map(|value| settings.commander.workstation = Some(value)),
    },
    Setting {
        name: "commander_agent",
        meaning: "The agent of a fresh Commander; as for a new tab if unset",
        show: |settings| settings.commander.agent.clone().unwrap_or_default(),
        read: |settings, entry| entry.value().map(|value| settings.commander.agent = Some(value)),
    },
    Setting {
        name: "commander_model",
        meaning: "The model of a fresh Commander",
        show: |settings| settings.commander.model.clone().unwrap_or_default(),
        read: |settings, entry| entry.value().map(|value| settings.commander.model = Some(value)),
    },
    Setting {
        name: "commander_effort",
        meaning: "The effort of a fresh Commander",
        show: |settings| settings.commander.effort.clone().unwrap_or_default(),
        read: |settings, entry| entry.value().map(|value| settings.commander.effort = Some(value)),
    },
    Setting {
        name: "notify_command",
        meaning: "Runs for each notification while no terminal is attached",
        show: |settings| settings.notify_command.clone().unwrap_or_default(),
        read: |settings, entry| entry.value().map(|value| settings.notify_command = Some(value)),
    },
    Setting {
        name: "work_on",
        meaning: "Where agents make their changes: the folder itself, or a git worktree",
        show: |settings| WORK_ON[settings.work_on as usize].into(),
        read: |settings, entry| entry.value().map(|place| settings.work_on = place),
    },
    Setting {
        name: "preview_address",
        meaning: "The IP address and port that serve previews; on loopback if unset",
        show: |settings| settings.preview_address.iter().map(ToString::to_string).collect(),
        read: |settings, entry| entry.value().map(|address| settings.preview_address = Some(address)),
    },
    Setting {
        name: "sleep_after_minutes",
        meaning: "How long an idle agent stays running; 0 for ever",
        show: |settings| (settings.sleep_after.unwrap_or_default().as_secs_f64() / 60.0).to_string(),
        read: |settings, entry| {
            let span = Duration::try_from_secs_f64(entry.value::<f64>()? * 60.0);
            let span = span.map_err(|_| "sleep_after_minutes must be a number of minutes, or 0 for never")?;
            settings.sleep_after = Some(span).filter(|span| !span.is_zero());
            Ok(())
        },
    },
    Setting {
        name: "shell",
        meaning: "The shell; $SHELL if unset",
        show: |settings| settings.shell.iter().map(|shell| shell.display().to_string()).collect(),
        read: |settings, entry| entry.value().map(|shell| settings.shell = Some(shell)),
    },
    Setting {
        name: "history_lines",
        meaning: "Lines of history for each new terminal",
        show: |settings| settings.history_lines.to_string(),
        read: |settings, entry| {
            let lines = entry
                .value::<i64>()
                .ok()
                .and_then(|lines| lines.try_into().ok())
                .filter(|lines| *lines <= MOST_HISTORY_LINES);
            settings.history_lines =
                lines.ok_or(format!("history_lines is a whole number, at most {MOST_HISTORY_LINES}"))?;
            Ok(())
        },
    },
    Setting {
        name: "mouse",
        meaning: "Whether VCode takes the mouse",
        show: |settings| settings.mouse.to_string(),
        read: |settings, entry| entry.value().map(|wanted| settings.mouse = wanted),
    },
    Setting {
        name: "colors",
        meaning: "How many colours a terminal is sent",
        show: |settings| COLORS[settings.colors as usize].into(),
        read: |settings, entry| {
            let word: toml::Value = entry.value()?;
            let word = toml::Value::from(word.as_str().map_or(word.to_string(), Into::into));
            settings.colors =
                word.try_into().map_err(|_| format!("colors is one of {}", COLORS.join(", ")))?;
            Ok(())
        },
    },
];

impl Default for Settings {
    fn default() -> Self {
        Self {
            agent: None,
            permission_mode: Mode::Ask,
            system_prompt: String::new(),
            sleep_after: Some(Duration::from_secs(30 * 60)),
            shell: None,
            history_lines: 50_000,
            mouse: true,
            notify_command: None,
            preview_address: None,
            work_on: WorkOn::Folder,
            commander: CommanderSettings::default(),
            colors: Colors::Auto,
            agents: BTreeMap::new(),
            model: None,
            providers: Provider::built_in(),
            keymap: keymap::DEFAULT.into(),
            theme: theme::DEFAULT.into(),
        }
    }
}

impl Settings {
    /// For a caller that has no use for keys and colours, and leaves problems for the server to report.
    pub fn load(paths: &Paths) -> Self {
        Self::read(paths, &mut Vec::new())
    }

    pub(super) fn read(paths: &Paths, problems: &mut Vec<String>) -> Self {
        let mut settings = Self::default();
        if let Some(source) = Source::read(paths.config(), problems) {
            source.apply(problems, |entry| settings.set(entry));
        }
        settings
    }

    /// The mode of a new tab with this agent.
    pub fn mode_for(&self, agent: &str) -> Mode {
        self.agents.get(agent).and_then(|own| own.permission_mode).unwrap_or(self.permission_mode)
    }

    pub(super) fn set(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        match entry.keys[..] {
            ["agents", name, setting] => {
                self.agents.entry(name.to_lowercase()).or_default().set(setting, entry)
            }
            ["providers", name, ref setting @ ..] => self
                .providers
                .entry(name.to_lowercase())
                .or_insert_with(|| Provider::custom(name))
                .set(setting, entry),
            _ => (Setting::named(&entry.name())?.read)(self, entry),
        }
    }
}

impl Setting {
    pub fn named(name: &str) -> Result<&'static Self, String> {
        SETTINGS.iter().find(|setting| setting.name == name).ok_or_else(|| {
            let known: Vec<_> = SETTINGS.iter().map(|setting| setting.name).collect();
            format!(
                "`{name}` is not a setting; there are {}, [agents.NAME] and [providers.NAME]",
                known.join(", ")
            )
        })
    }

    /// All of its values, where there are few. The agents are for the caller to add.
    pub fn choices(&self, paths: &Paths) -> Vec<String> {
        match self.name {
            "theme" => Source::names(&paths.themes(), theme::BUILT_IN),
            "keymap" => Source::names(&paths.keymaps(), keymap::BUILT_IN),
            "permission_mode" => Mode::ALL.map(|mode| mode.to_string()).into(),
            "work_on" => WORK_ON.map(Into::into).into(),
            "mouse" => vec!["true".into(), "false".into()],
            "colors" => COLORS.map(Into::into).into(),
            _ => Vec::new(),
        }
    }
}
