//! Finds the commands that a line may run by way of another, as in `sudo rm` or `sh -c '…'`.
//!
//! This serves deny rules, so it errs the other way from the parser: whatever could be a command is one.

use super::UNKNOWN;
use super::options::listed;

const WRAPPERS: &str = ". ash bash builtin bunx busybox chroot chrt command dash doas env eval exec find fish flock \
                        ionice ksh nice nohup npx nsenter parallel runuser script setsid sh source ssh stdbuf strace \
                        su sudo taskset time timeout unshare watch xargs zsh";
/// Their `run` takes a command, where npm's takes the name of a script.
const RUNNERS: &str = "conda hatch mamba micromamba pdm pipenv pipx pixi poetry rustup uv";

pub fn runs_others(words: &[String]) -> bool {
    let Some(first) = words.first() else { return false };
    let is_among = |names| listed(names, program(first)).is_some();
    first.contains([UNKNOWN, '='])
        || is_among(WRAPPERS)
        || words
            .get(1)
            .is_some_and(|verb| verb == "exec" || verb == "dlx" || (verb == "run" && is_among(RUNNERS)))
}

/// `/bin/rm` is `rm`.
pub fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// The runs of words between any characters that can part commands, without their quotes.
pub fn stretches(line: &str) -> Vec<String> {
    let bare = line.replace("\\\n", "").replace("$'", "").replace(['\'', '"', '\\'], "");
    let tidy = |stretch: &str| stretch.split_whitespace().collect::<Vec<_>>().join(" ");
    let whole = bare.split([';', '&', '|', '(', ')', '`', '\n']);
    // A redirection is no part of the command before it.
    whole
        .flat_map(|stretch| [Some(stretch), stretch.split_once(['<', '>']).map(|(head, _)| head)])
        .flatten()
        .map(tidy)
        .collect()
}

/// `git -C site push` is `git push` too.
pub fn without_gits_options(command: &str) -> String {
    let (mut words, mut kept) = (command.split(' ').peekable(), Vec::new());
    while let Some(word) = words.next() {
        kept.push(word);
        while let Some(option) = words.next_if(|next| program(word) == "git" && next.starts_with('-')) {
            words.next_if(|_| matches!(option, "-C" | "-c" | "--git-dir" | "--work-tree"));
        }
    }
    kept.join(" ")
}
