//! `v-code preview`.

use std::process::ExitCode;

use crate::api::Client;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _client: &Client) -> anyhow::Result<ExitCode> {
    Ok(ExitCode::SUCCESS)
}
