//! Where things are kept, and the files that users edit. A bad entry is named and the rest loads.

mod agent;
mod command;
mod file;
mod key;
mod keymap;
mod paths;
mod theme;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

pub use self::agent::{AgentSettings, Protocol};
pub use self::command::Command;
use self::file::{Entry, Source};
pub use self::key::Key;
pub use self::keymap::{Keymap, Scope};
pub use self::paths::Paths;
pub use self::theme::{Role, Theme};
use crate::model::Mode;

const MOST_HISTORY_LINES: usize = 10_000_000;

/// The contents of `config.toml`.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The agent of a new tab; the first one installed when unset.
    pub agent: Option<String>,
    pub permission_mode: Mode,
    /// `$SHELL` when unset.
    pub shell: Option<PathBuf>,
    pub history_lines: usize,
    pub mouse: bool,
    /// Follows our own instructions to every agent.
    pub system_prompt: String,
    /// How long an agent may be idle before its process is ended; `None` for ever.
    pub sleep_after: Option<Duration>,
    pub agents: BTreeMap<String, AgentSettings>,
    keymap: String,
    theme: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            agent: None,
            permission_mode: Mode::Ask,
            shell: None,
            history_lines: 50_000,
            mouse: true,
            system_prompt: String::new(),
            sleep_after: Some(Duration::from_secs(30 * 60)),
            agents: BTreeMap::new(),
            keymap: keymap::DEFAULT.into(),
            theme: theme::DEFAULT.into(),
        }
    }
}

impl Settings {
    fn set(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        if let ["agents", name, setting] = entry.keys[..] {
            return self.agents.entry(name.to_lowercase()).or_default().set(setting, entry);
        }
        match entry.name().as_str() {
            "agent" => self.agent = Some(entry.value()?),
            "permission_mode" => self.permission_mode = entry.value()?,
            "shell" => self.shell = Some(entry.value()?),
            "history_lines" => match entry.value()? {
                lines @ ..=MOST_HISTORY_LINES => self.history_lines = lines,
                _ => return Err(format!("history_lines can be at most {MOST_HISTORY_LINES}")),
            },
            "mouse" => self.mouse = entry.value()?,
            "system_prompt" => self.system_prompt = entry.value()?,
            "sleep_after_minutes" => {
                let span = Duration::try_from_secs_f64(entry.value::<f64>()? * 60.0);
                let span =
                    span.map_err(|_| "sleep_after_minutes must be a number of minutes, or 0 for never")?;
                self.sleep_after = Some(span).filter(|span| !span.is_zero());
            }
            "keymap" => self.keymap = entry.value()?,
            "theme" => self.theme = entry.value()?,
            other => {
                let known = "agent, permission_mode, system_prompt, sleep_after_minutes, shell, history_lines, \
                    mouse, keymap, theme and [agents.NAME]";
                return Err(format!("`{other}` is not a setting; there are {known}"));
            }
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct Config {
    pub settings: Settings,
    pub keymap: Keymap,
    pub theme: Theme,
    /// What was skipped, each with its file and line.
    pub problems: Vec<String>,
}

impl Config {
    pub fn load(paths: &Paths) -> Self {
        let mut problems = Vec::new();
        let mut settings = Settings::default();
        if let Some(source) = Source::read(paths.config(), &mut problems) {
            source.apply(&mut problems, |entry| settings.set(entry));
        }
        let mut keymap = Keymap::default();
        for source in Source::layers(&paths.keymaps(), keymap::BUILT_IN, &settings.keymap, &mut problems) {
            source.apply(&mut problems, |entry| keymap.set(entry));
        }
        let mut theme = Theme::default();
        for source in Source::layers(&paths.themes(), theme::BUILT_IN, &settings.theme, &mut problems) {
            source.apply(&mut problems, |entry| theme.set(entry));
        }
        Self { settings, keymap, theme, problems }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use ratatui::style::{Color, Style};

    use super::*;

    fn load(files: &[(&str, &str)]) -> Config {
        let home = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = home.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut config = Config::load(&Paths::at(home.path().into(), home.path().into()));
        let prefix = format!("{}/", home.path().display());
        config.problems.iter_mut().for_each(|problem| *problem = problem.replace(&prefix, ""));
        config
    }

    #[test]
    fn the_built_in_files_are_sound() {
        assert_eq!(load(&[]).problems, [""; 0]);
    }

    #[test]
    fn a_bad_entry_is_named_with_its_line_and_the_rest_loads() {
        let config = load(&[(
            "config.toml",
            "mouse = false\npermission_mode = \"yolo\"\nshell = \nhistory_lines = 7\n",
        )]);
        let places: Vec<_> =
            config.problems.iter().map(|problem| problem.split(": ").next().unwrap()).collect();
        assert_eq!(places, ["config.toml:2", "config.toml:3"]);
        let Settings { mouse, permission_mode, history_lines, shell, .. } = config.settings;
        assert_eq!((mouse, permission_mode, history_lines, shell), (false, Mode::Ask, 7, None));
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let config = load(&[("config.toml", "\u{feff}mouse = false\r\n\r\nhistory_lines = 7\r\n")]);
        assert_eq!(
            (config.problems.len(), config.settings.mouse, config.settings.history_lines),
            (0, false, 7)
        );
    }

    #[test]
    fn a_users_keys_and_colours_merge_over_the_built_in_ones() {
        let config = load(&[
            (
                "keymaps/default.toml",
                "prefix = 'C-a'\n[prefixed]\nv = 'split-right'\nz = 'none'\n'hyper+q' = 'zoom'",
            ),
            ("themes/terminal.toml", "accent = 'bold #102030 on 4'\nfailure = 'rouge'"),
        ]);
        let bound = |key: &str| config.keymap.command(Scope::Prefixed, key.parse().unwrap());
        assert_eq!(config.keymap.prefix(), Some("ctrl+a".parse().unwrap()));
        assert_eq!((bound("v"), bound("z"), bound("d")), (bound("%"), None, Some(Command::Detach)));
        assert_eq!(
            config.theme[Role::Accent],
            Style::new().bold().fg(Color::Rgb(16, 32, 48)).bg(Color::Indexed(4))
        );
        assert_eq!(config.theme[Role::Failure], Style::new().red());
        assert!(config.problems[0].starts_with("keymaps/default.toml:5: "), "{:?}", config.problems);
        assert!(config.problems[1].starts_with("themes/terminal.toml:2: `rouge`"), "{:?}", config.problems);
    }

    #[test]
    fn a_theme_that_does_not_exist_is_reported() {
        assert!(load(&[("config.toml", "theme = 'gone'")]).problems[0].contains("themes/gone.toml"));
    }
}
