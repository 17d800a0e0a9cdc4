//! Finds the commands that a line may run by way of another, as in `sudo rm` or `sh -c '…'`.
//!
//! This serves deny rules, so it errs the other way from the parser: whatever could be a command is one.

const WRAPPERS: &str = ". ash bash builtin bunx busybox chroot chrt command dash doas env eval exec find fish flock \
                        ionice ksh nice nohup npx nsenter parallel runuser script setsid sh source ssh stdbuf strace \
                        su sudo taskset time timeout unshare watch xargs zsh";

pub fn is_wrapper(first_word: &str) -> bool {
    first_word.contains('=') || super::options::listed(WRAPPERS, program(first_word)).is_some()
}

/// `/bin/rm` is `rm`.
pub fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// The runs of words between any characters that can part commands, without their quotes.
pub fn stretches(line: &str) -> Vec<String> {
    let bare = line.replace("\\\n", "").replace("$'", "").replace(['\'', '"', '\\'], "");
    let tidy = |stretch: &str| stretch.split_whitespace().collect::<Vec<_>>().join(" ");
    bare.split([';', '&', '|', '(', ')', '`', '\n']).map(tidy).collect()
}

/// A stretch from each of its words on, since any of them may be the program.
pub fn tails(stretch: &str) -> impl Iterator<Item = &str> {
    [stretch].into_iter().chain(stretch.match_indices([' ', '/', '=']).map(|(at, _)| &stretch[at + 1..]))
}

/// `git -C site push` is `git push` too.
pub fn without_gits_options(command: &str) -> Option<String> {
    let mut rest = command.strip_prefix("git ").filter(|rest| rest.starts_with('-'))?;
    while let Some((option, after)) = rest.split_once(' ').filter(|(word, _)| word.starts_with('-')) {
        let is_valued = matches!(option, "-C" | "-c" | "--git-dir" | "--work-tree");
        rest = if is_valued { after.split_once(' ')?.1 } else { after };
    }
    Some(format!("git {rest}"))
}
