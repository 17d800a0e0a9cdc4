//! `vcode project`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::folder_or_here;
use super::output::{Output, table, warn};
use crate::api::{Client, ProjectInfo, ProjectRequest, Trusted};
use crate::model::text;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the projects with their folders
    List {
        /// Those of another box
        #[arg(long = "box", value_name = "NAME")]
        box_name: Option<String>,
    },
    /// Make a project of one or more folders; new tabs start in the first
    Add {
        #[arg(required = true, value_name = "DIR")]
        folders: Vec<PathBuf>,
        /// [default: the first folder's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Rename a project, or change its folders
    Edit {
        project: String,
        /// Call it this
        #[arg(long, required_unless_present_any = ["add", "remove"])]
        name: Option<String>,
        /// Give it this folder too
        #[arg(long, alias = "add-folder", value_name = "DIR")]
        add: Vec<PathBuf>,
        /// Take this folder out of it
        #[arg(long, alias = "remove-folder", value_name = "DIR")]
        remove: Vec<PathBuf>,
    },
    /// Forget a project that has no open tabs; no file is touched
    Remove { project: String },
    /// Let a repository's hooks, allow rules and MCP servers take effect, as they are now
    Trust {
        /// [default: the current folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// Take all trust back
        #[arg(long)]
        revoke: bool,
    },
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let whole = |folders: Vec<PathBuf>| {
        folders.into_iter().map(|each| folder_or_here(Some(each))).collect::<anyhow::Result<_>>()
    };
    let list = |request| out.print(&client.call(request)?, |projects: &Vec<_>| listing(projects));
    match command {
        Command::List { box_name } => list(ProjectRequest::List { box_name }),
        Command::Add { folders, name } => list(ProjectRequest::Add { name, folders: whole(folders)? }),
        Command::Edit { project, name, add, remove } => {
            list(ProjectRequest::Edit { project, name, add: whole(add)?, remove: whole(remove)? })
        }
        Command::Remove { project } => out.quiet(&client.call(ProjectRequest::Remove { project })?),
        Command::Trust { folder, revoke } => {
            let folder = folder_or_here(folder)?;
            let request =
                if revoke { ProjectRequest::Distrust { folder } } else { ProjectRequest::Trust { folder } };
            let reply: Trusted = client.call(request)?;
            out.print(&reply, |Trusted { repository, trusted, problems }| match &trusted[..] {
                [] if !problems.is_empty() => String::new(),
                [] if revoke => format!("Nothing in {} is trusted now.", repository.display()),
                [] => format!("{} has nothing that needs trust.", repository.display()),
                _ => format!("Trusted in {}:\n  {}", repository.display(), trusted.join("\n  ")),
            })?;
            reply.problems.iter().for_each(|problem| warn(problem));
            Ok(if reply.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
        }
    }
}

fn listing(projects: &[ProjectInfo]) -> String {
    let row = |project: &ProjectInfo| {
        let folders: Vec<_> = project.folders.iter().map(|folder| folder.to_string_lossy()).collect();
        [project.name.clone(), text::counted(project.tabs, "tab"), folders.join(", ")]
    };
    table(&projects.iter().map(row).collect::<Vec<_>>())
}
