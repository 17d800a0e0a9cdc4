//! Keeps the reference at the end of `docs/cli.md` equal to the parser's definitions.

use std::fmt::Write;
use std::{env, fs};

use clap::{Arg, Command, CommandFactory};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md");
const MARK: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test --bin vcode reference -->\n";

fn describe(command: &mut Command, page: &mut String) {
    let name = command.get_bin_name().unwrap_or(command.get_name()).to_owned();
    let depth = "#".repeat(name.split(' ').count().max(2) + 1);
    let aliases: String =
        command.get_visible_aliases().map(|alias| format!(" Also spelled `{alias}`.")).collect();
    let about = command.get_about().expect("every command says what it does");
    _ = writeln!(page, "\n{depth} {name}\n\n{about}.{aliases}");
    if command.get_positionals().next().is_some() {
        let usage = command.render_usage().to_string();
        let forms = usage.trim_start_matches("Usage:").lines().map(|form| format!("`{}`", form.trim()));
        _ = writeln!(page, "\n{}", Vec::from_iter(forms).join(" or "));
    }
    let is_common = |arg: &Arg| ["help", "version", "json"].contains(&arg.get_id().as_str());
    let rows: String =
        command.get_arguments().filter(|arg| !arg.is_hide_set() && !is_common(arg)).filter_map(row).collect();
    if !rows.is_empty() {
        _ = write!(page, "\n| | |\n|---|---|\n{rows}");
    }
    command.get_after_help().inspect(|more| _ = writeln!(page, "\n{more}"));
    command.get_subcommands_mut().filter(|each| !each.is_hide_set()).for_each(|each| describe(each, page));
}

fn row(arg: &Arg) -> Option<String> {
    let choices = arg.get_possible_values();
    let choices = Vec::from_iter(choices.iter().map(|choice| choice.get_name())).join(", ");
    let meaning = arg.get_help().map_or(choices, ToString::to_string);
    let short = arg.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let [name, meaning] = [format!("{short}{arg}"), meaning].map(|cell| cell.replace('|', "\\|"));
    (!arg.is_positional() || !meaning.is_empty()).then(|| format!("| `{name}` | {meaning} |\n"))
}

#[test]
fn the_manual_has_every_command_and_option() {
    let mut command = super::Cli::command().disable_help_subcommand(true);
    command.build();
    let stored = fs::read_to_string(PAGE).unwrap();
    let mut page = stored.split_once(MARK).expect("the mark").0.to_owned() + MARK;
    describe(&mut command, &mut page);
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == page, "docs/cli.md is stale\n{MARK}");
}
