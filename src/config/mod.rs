//! Where things are kept, and the files that users edit. A bad entry is named and the rest loads.

mod agent;
mod command;
pub mod commands;
mod credentials;
mod editing;
mod file;
pub mod jsonc;
mod key;
mod keymap;
pub mod mcp;
mod paths;
mod provider;
mod repository;
mod settings;
mod theme;
mod watch;

pub use self::agent::{AgentSettings, Protocol};
pub use self::command::Command;
pub use self::credentials::{Credential, Credentials, Grant, SignOn};
use self::file::Source;
pub use self::key::Key;
pub use self::keymap::{Keymap, Scope};
pub use self::paths::Paths;
pub use self::provider::{Api, Provider};
pub use self::repository::Repository;
pub use self::settings::{Colors, SETTINGS, Setting, Settings, WorkOn};
pub use self::theme::{Role, Theme};
pub use self::watch::watch;

#[derive(Debug)]
pub struct Config {
    pub settings: Settings,
    pub keymap: Keymap,
    pub theme: Theme,
    /// The same, for a terminal with a light background.
    pub theme_on_light: Theme,
    /// What was skipped, each with its file and line.
    pub problems: Vec<String>,
}

impl Config {
    pub fn load(paths: &Paths) -> Self {
        let mut problems = Vec::new();
        let settings = Settings::read(paths, &mut problems);
        let mut keymap = Keymap::default();
        for source in Source::layers(&paths.keymaps(), keymap::BUILT_IN, &settings.keymap, &mut problems) {
            source.apply(&mut problems, |entry| keymap.set(entry));
        }
        let (mut theme, mut theme_on_light) = (Theme::default(), Theme::default());
        for source in Source::layers(&paths.themes(), theme::BUILT_IN, &settings.theme, &mut problems) {
            source.apply(&mut problems, |entry| match entry.keys[..] {
                ["light", part] => theme_on_light.set(part, entry),
                _ => theme.set(&entry.name(), entry).and_then(|()| theme_on_light.set(&entry.name(), entry)),
            });
        }
        Self { settings, keymap, theme, theme_on_light, problems }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use ratatui::style::{Color, Style};

    use super::*;
    use crate::model::Mode;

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
        for (setting, built_in) in [("keymap", keymap::BUILT_IN), ("theme", theme::BUILT_IN)] {
            for (name, _) in built_in {
                assert_eq!(load(&[("config.toml", &format!("{setting} = '{name}'"))]).problems, [""; 0]);
            }
        }
    }

    #[test]
    fn a_changed_setting_keeps_the_files_comments_and_its_link() {
        let home = tempfile::tempdir().unwrap();
        let (paths, dotfile) =
            (Paths::at(home.path().into(), home.path().into()), home.path().join("dotfile"));
        fs::write(&dotfile, "# mine\nmouse = true # why\nshell = 'sh'\n\n[agents.x]\nlabel = 'X'\n").unwrap();
        std::os::unix::fs::symlink(&dotfile, paths.config()).unwrap();
        let write = |name, value| Setting::write(name, value, &paths);
        [("mouse", "false"), ("shell", ""), ("system_prompt", "42")]
            .into_iter()
            .for_each(|(name, value)| write(name, value).unwrap());
        assert!(write("history_lines", "many").is_err() && write("theme", "gone").is_err());
        let kept = "# mine\nmouse = false # why\nsystem_prompt = \"42\"\n\n[agents.x]\nlabel = 'X'\n";
        assert_eq!(fs::read_to_string(dotfile).unwrap(), kept);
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
