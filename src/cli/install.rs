//! `vcode install`.

use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};
use std::{env, fs, io};

use anyhow::Context;
use clap::CommandFactory;
use serde_json::json;

use super::output::{Output, warn};
use super::{Cli, Json};
use crate::config::Paths;
use crate::model::text;

/// Where people keep their own programs, below the home folder.
const USUAL_FOLDERS: [&str; 3] = [".local/bin", "bin", ".cargo/bin"];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Put it here, rather than in ~/.local/bin, ~/bin or ~/.cargo/bin, whichever is on PATH
    #[arg(long)]
    dir: Option<PathBuf>,
    #[command(flatten)]
    form: Json,
}

pub(super) fn run(Args { dir, form }: Args, paths: &Paths) -> anyhow::Result<ExitCode> {
    let home = paths.user_home();
    let on_path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let folder = std::path::absolute(dir.unwrap_or_else(|| usual_folder(home, &on_path)))?;
    // Beside each `bin` on PATH, `man` looks in `share/man`.
    let prefix = folder.parent().filter(|_| folder.ends_with("bin")).map_or(home.join(".local"), Into::into);
    let (program, pages) = (folder.join("vcode"), prefix.join("share/man/man1"));
    let unwritable =
        |folder: &Path| format!("cannot write in {}; --dir names another folder", folder.display());
    copy_self(&program).with_context(|| unwritable(&folder))?;
    fs::create_dir_all(&pages).and_then(|()| clap_mangen::generate_to(Cli::command(), &pages)).with_context(
        || format!("installed {}, but cannot write in {}", program.display(), pages.display()),
    )?;
    let short = |path: &Path| text::from_home(path, home);
    match which::which_global("vcode") {
        _ if !on_path.contains(&folder) => {
            warn(&format!("{} is not on PATH; add it in your shell's profile", short(&folder)))
        }
        Ok(first) if !is_same(&first, &program) => {
            warn(&format!("{} comes first on PATH; remove it", short(&first)))
        }
        _ => {}
    }
    let installed = json!({ "program": program.to_string_lossy(), "man": pages.to_string_lossy() });
    Output { json: form.json }
        .print(&installed, |_| format!("Installed {}, with man pages in {}.", short(&program), short(&pages)))
}

/// One that has a `vcode` already is preferred, so that installing again is an upgrade.
fn usual_folder(home: &Path, on_path: &[PathBuf]) -> PathBuf {
    let usual = USUAL_FOLDERS.map(|folder| home.join(folder));
    let upgraded = on_path.iter().find(|folder| usual.contains(folder) && folder.join("vcode").exists());
    upgraded.or_else(|| usual.iter().find(|folder| on_path.contains(folder))).unwrap_or(&usual[0]).clone()
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// In one step, as the old file may be running. A link there is replaced, and what it led to is left alone.
fn copy_self(target: &Path) -> io::Result<()> {
    let source = env::current_exe()?;
    if is_same(&source, target) && !target.is_symlink() {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    let fresh = target.with_file_name(format!(".vcode-{}", process::id()));
    fs::copy(source, &fresh)
        .and_then(|_| fs::rename(&fresh, target))
        .inspect_err(|_| _ = fs::remove_file(&fresh))
}
