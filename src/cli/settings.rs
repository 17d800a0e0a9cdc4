//! `vcode settings`.

use std::collections::BTreeMap;
use std::process::ExitCode;

use super::output::{Output, table};
use crate::api::{Client, Request, SettingsRequest};
use crate::config::Setting;
use crate::model::text;

type Values = BTreeMap<String, String>;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print every setting
    #[command(visible_alias = "show")]
    List,
    /// Print one setting's value
    Get { name: String },
    /// Change a setting in config.toml; an empty value gives back the default
    Set {
        /// One that `list` prints, or one in a table, such as providers.NAME.base_url
        name: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let list = || client.call::<Values>(Request::Settings(SettingsRequest::List {}));
    match command {
        Command::List => out.print(&list()?, |values| {
            table(
                &values
                    .iter()
                    .map(|(name, value)| [name.clone(), text::one_line(value, 80)])
                    .collect::<Vec<_>>(),
            )
        }),
        Command::Get { name } => {
            let unlisted = || Setting::named(&name).map(|_| String::new()).map_err(anyhow::Error::msg);
            out.print(&list()?.remove(&name).map_or_else(unlisted, Ok)?, Clone::clone)
        }
        Command::Set { name, value } => {
            out.quiet(&client.call(Request::Settings(SettingsRequest::Set { name, value }))?)
        }
    }
}
