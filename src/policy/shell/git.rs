//! The uses of git that only look.

use std::path::PathBuf;

use super::Argument;
use super::options::Options;
use crate::policy::paths::{Access, Touch};

const HISTORY: Options = Options {
    flags: "-b -i -M -p -R -s -u -U -w -z --abbrev --abbrev-commit --all --branches --cached --check --color \
            --count --decorate --exit-code --first-parent --follow --format --full-history --graph \
            --ignore-all-space --left-right --merge-base --merges --name-only --name-status --no-color \
            --no-decorate --no-ext-diff --no-merges --no-patch --no-renames --no-textconv --numstat \
            --oneline --patch --pretty --quiet --raw --relative --remotes --reverse --shortstat --staged \
            --stat --summary --tags --unified --word-diff",
    valued: "-G -L -n -S --after --author --before --date --diff-filter --grep --max-count --since --skip \
             --until",
};
const STATUS: Options = Options {
    flags: "-b -s -u -uall -uno -v -z --branch --ignored --long --porcelain --short --untracked-files",
    valued: "",
};
const BLAME: Options =
    Options { flags: "-C -e -l -M -n -p -s -w --line-porcelain --porcelain", valued: "-L --date" };
const GREP: Options = Options {
    flags: "-c -E -F -h -i -I -l -L -n -o -P -q -v -w --cached --count --ignore-case --line-number --name-only",
    valued: "-A -B -C -e",
};
const FILES: Options = Options {
    flags: "-c -d -l -m -o -r -s -t -z --cached --deleted --error-unmatch --exclude-standard --full-name \
            --modified --name-only --others --stage",
    valued: "",
};
const REVISIONS: Options = Options {
    flags: "-q --abbrev --abbrev-ref --always --git-common-dir --git-dir --is-ancestor \
            --is-inside-work-tree --long --quiet --short --show-prefix --show-toplevel --symbolic-full-name \
            --tags --verify",
    valued: "",
};
const BRANCHES: Options = Options {
    flags: "-a -r -v --all --color --list --no-color --remotes --show-current --verbose",
    valued: "--contains --format --merged --no-merged --points-at --sort",
};
const TAGS: Options = Options { flags: "-l -n --list", valued: "--contains --format --points-at --sort" };
const REMOTES: Options = Options { flags: "-v --verbose", valued: "" };

pub fn looks_at(mut arguments: &[Argument]) -> Option<Vec<Touch>> {
    let mut folder = PathBuf::from(".");
    loop {
        let (first, rest) = arguments.split_first()?;
        arguments = rest;
        match first.text()? {
            "--no-pager" | "--no-optional-locks" => {}
            "-C" => {
                let (path, rest) = arguments.split_first()?;
                folder.push(path.text()?);
                arguments = rest;
            }
            command => {
                let named = operands(command, arguments)?.into_iter();
                let mut touches: Vec<_> = named.map(|(access, path)| (access, folder.join(path))).collect();
                touches.push((Access::List, folder));
                return Some(touches);
            }
        }
    }
}

/// Revisions are judged as paths too, since `git diff` compares any two files on the disk.
fn operands(command: &str, arguments: &[Argument]) -> Option<Vec<Touch>> {
    match command {
        "diff" => HISTORY.parse(arguments)?.paths(Access::SearchUnignored).map(with_stored_files),
        "log" | "show" => HISTORY.parse(arguments)?.paths(Access::List).map(with_stored_files),
        "shortlog" | "rev-list" => HISTORY.parse(arguments)?.paths(Access::List),
        "status" => STATUS.parse(arguments)?.paths(Access::List),
        "blame" => BLAME.parse(arguments)?.paths(Access::Read),
        "ls-files" | "ls-tree" => FILES.parse(arguments)?.paths(Access::List),
        "rev-parse" | "merge-base" | "describe" => REVISIONS.parse(arguments)?.paths(Access::Read),
        "grep" => {
            let mut parsed = GREP.parse(arguments)?;
            if !parsed.has_any("-e") {
                parsed.take_first()?;
            }
            parsed.paths_or_here(Access::SearchUnignored)
        }
        "branch" => listing(&BRANCHES, arguments),
        "tag" => listing(&TAGS, arguments),
        "remote" => listing(&REMOTES, arguments),
        "stash" | "worktree" => matches!(arguments, [only] if only.text() == Some("list")).then(Vec::new),
        _ => None,
    }
}

/// `HEAD:.env` names a file too.
fn with_stored_files(mut touches: Vec<Touch>) -> Vec<Touch> {
    let stored = touches.iter().filter_map(|(_, path)| Some(path.to_str()?.rsplit_once(':')?.1.into()));
    let stored: Vec<_> = stored.map(|path| (Access::Read, path)).collect();
    touches.extend(stored);
    touches
}

/// Without `--list`, an operand names something to create.
fn listing(options: &Options, arguments: &[Argument]) -> Option<Vec<Touch>> {
    let parsed = options.parse(arguments)?;
    (parsed.operands.is_empty() || parsed.has_any("-l --list")).then(Vec::new)
}
