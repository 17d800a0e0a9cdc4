//! The programs that only look, and what each looks at.

use std::path::Path;

use super::options::{Options, Parsed, listed};
use super::{Argument, git};
use crate::policy::paths::{Access, Touch};

const LS: Options = Options {
    flags: "-a -A -c -C -d -F -g -G -h -i -l -m -n -o -p -r -R -s -S -t -u -U -v -x -X --all --almost-all \
            --classify --color --directory --full-time --group-directories-first --human-readable \
            --recursive --reverse",
    valued: "--sort --time-style",
};
const DU: Options = Options { flags: "-a -b -c -h -k -m -s -x", valued: "-d --exclude --max-depth" };
const TREE: Options = Options {
    flags: "-a -C -d -f -F -h -i -n -p -s --dirsfirst --gitignore --noreport --prune",
    valued: "-I -L -P",
};
const UNIQ: Options = Options { flags: "-c -d -i -u --count", valued: "" };
const DIFF: Options = Options {
    flags: "-a -b -B -c -i -N -p -q -r -s -u -w -y --brief --color --side-by-side --unified",
    valued: "-U -W",
};
const SED: Options = Options { flags: "-E -n -r --quiet", valued: "" };
const GREP: Options = Options {
    flags: "-a -b -c -E -F -G -h -H -i -I -l -L -n -o -P -q -r -s -v -w -x -z --color --colour --count \
            --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case \
            --invert-match --line-number --no-filename --only-matching --quiet --recursive --word-regexp",
    valued: "-A -B -C -e -m --exclude --exclude-dir --include --max-count --regexp",
};
const RG: Options = Options {
    flags: "-. -a -b -c -F -H -i -I -l -n -N -o -p -P -q -s -S -u -U -v -w -x --case-sensitive --column \
            --count --count-matches --files --files-with-matches --files-without-match --fixed-strings \
            --heading --hidden --ignore-case --invert-match --json --line-number --multiline \
            --multiline-dotall --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number \
            --no-messages --only-matching --pcre2 --quiet --smart-case --stats --trim --vimgrep \
            --with-filename --word-regexp",
    valued: "-A -B -C -d -e -g -m -M -r -t -T --after-context --before-context --color --context --glob \
             --iglob --max-columns --max-count --max-depth --max-filesize --regexp --replace --sort --type \
             --type-not",
};

const FIND_FLAGS: &str = "( ) ! -a -and -depth -empty -executable -false -ls -not -o -or -print -print0 \
                          -prune -quit -readable -true -xdev";
const FIND_VALUED: &str = "-iname -ipath -iregex -maxdepth -mindepth -mmin -mtime -name -path -perm \
                           -printf -regex -size -type -user -wholename";

/// The paths, relative to `folder`, that this call reads, if that is all that it does.
pub fn looks_at(program: &str, arguments: &[Argument], folder: &Path) -> Option<Vec<Touch>> {
    let reads = |flags, valued| Options { flags, valued }.parse(arguments)?.paths(Access::Read);
    match program {
        "echo" | "true" | "false" | "pwd" | "basename" | "dirname" | "tr" => Some(Vec::new()),
        "which" => Options { flags: "-a", valued: "" }.parse(arguments).map(|_| Vec::new()),
        "printf" => is_plain_format(arguments.first()?.text()?).then(Vec::new),
        "cat" => reads("-A -b -e -E -n -s -t -T -v --number", ""),
        "cmp" => reads("-l -s", ""),
        "cut" => reads("-s --complement", "-b -c -d -f --characters --delimiter --fields"),
        "file" => reads("-b -i --brief --mime --mime-type", ""),
        "head" | "tail" => reads("-q -v", "-c -n --bytes --lines"),
        "nl" => reads("", "-b -n -s -v -w"),
        "readlink" | "realpath" => reads("-e -f -m", ""),
        "sort" => reads("-b -d -f -g -h -n -r -s -u -V -z --numeric-sort --reverse --unique", "-k -t --key"),
        "stat" => reads("-f -L -t", "-c --format --printf"),
        "tac" => reads("", ""),
        "wc" => reads("-c -l -L -m -w --bytes --chars --lines --words", ""),
        "cd" => cd(arguments),
        "diff" => diff(arguments, folder),
        "du" => DU.parse(arguments)?.paths_or_here(Access::List),
        "find" => find(arguments),
        "git" => git::looks_at(arguments),
        "grep" | "egrep" | "fgrep" => grep(arguments),
        "ls" => ls(arguments),
        "rg" => rg(arguments),
        "sed" => sed(arguments),
        "tree" => tree(arguments),
        "uniq" => uniq(arguments),
        _ => None,
    }
}

/// Globs, one of which matches the name of each file that this search reads. `None` if it may read any.
pub fn searched_names(program: &str, arguments: &[Argument]) -> Option<Vec<String>> {
    let (options, choosing, muddling, signs) = match program {
        "rg" => (RG, "-g --glob", "--iglob", "*._-{,}"),
        "grep" | "egrep" | "fgrep" => (GREP, "--include", "--exclude", "*._-"),
        _ => return None,
    };
    let parsed = options.parse(arguments).filter(|parsed| !parsed.has_any(muddling))?;
    let chosen = parsed.values(choosing).filter(|glob| program != "rg" || !glob.starts_with('!'));
    let names: Vec<String> = chosen.map(|glob| glob.trim_start_matches("**/").into()).collect();
    // Programs differ on what other signs mean.
    let is_plain = |name: &String| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    (!names.is_empty() && names.iter().all(is_plain)).then_some(names)
}

/// `-v` and `%n` assign to variables, and zsh evaluates the argument of a `%d`.
fn is_plain_format(format: &str) -> bool {
    let is_string = |spec: &str| spec.trim_start_matches(|c| "-.0123456789".contains(c)).starts_with('s');
    // zsh decodes numeric escapes first, and one could spell `%`.
    let is_simple = |escape: &str| !escape.starts_with(|c: char| c.is_ascii_digit() || "xuU".contains(c));
    !format.starts_with('-')
        && format.replace("%%", "").split('%').skip(1).all(is_string)
        && format.split('\\').skip(1).all(is_simple)
}

/// `-` and zsh's `+1` name folders from the shell's history.
fn cd(arguments: &[Argument]) -> Option<Vec<Touch>> {
    let [Argument::Text(target)] = arguments else { return None };
    (!target.starts_with(['-', '+'])).then(|| vec![(Access::Read, target.into())])
}

/// In a folder, `diff` follows every link.
fn diff(arguments: &[Argument], folder: &Path) -> Option<Vec<Touch>> {
    let files = DIFF.parse(arguments)?.paths(Access::Read)?;
    files.iter().all(|(_, path)| !folder.join(path).is_dir()).then_some(files)
}

fn find(arguments: &[Argument]) -> Option<Vec<Touch>> {
    let is_test = |argument: &Argument| {
        argument.text().is_some_and(|text| text.starts_with('-') || text == "(" || text == "!")
    };
    let (roots, tests) = arguments.split_at(arguments.iter().position(is_test).unwrap_or(arguments.len()));
    let mut tests = tests.iter();
    while let Some(test) = tests.next() {
        if listed(FIND_FLAGS, test.text()?).is_none() {
            listed(FIND_VALUED, test.text()?)?;
            tests.next()?.text()?;
        }
    }
    Parsed::from(roots).paths_or_here(Access::List)
}

fn grep(arguments: &[Argument]) -> Option<Vec<Touch>> {
    let mut parsed = GREP.parse(arguments)?;
    if !parsed.has_any("-e --regexp") {
        parsed.take_first()?;
    }
    if parsed.has_any("-r --recursive") {
        parsed.paths_or_here(Access::Search)
    } else {
        parsed.paths(Access::Read)
    }
}

fn ls(arguments: &[Argument]) -> Option<Vec<Touch>> {
    let parsed = LS.parse(arguments)?;
    parsed.paths_or_here(if parsed.has_any("-R --recursive") { Access::List } else { Access::Read })
}

fn rg(arguments: &[Argument]) -> Option<Vec<Touch>> {
    let mut parsed = RG.parse(arguments)?;
    if !parsed.has_any("-e --regexp --files") {
        parsed.take_first()?;
    }
    // A file that a glob chooses is read even if it is ignored.
    let chooses = parsed.values("-g --glob --iglob").any(|glob| !glob.starts_with('!'));
    parsed.paths_or_here(match chooses || parsed.has_any("-u --no-ignore --no-ignore-vcs") {
        _ if parsed.has_any("--files") => Access::List,
        true => Access::Search,
        false => Access::SearchUnignored,
    })
}

/// Only scripts that print chosen lines, such as `10,20p` or `/^fn /,/^}/p;99q`.
fn sed(arguments: &[Argument]) -> Option<Vec<Touch>> {
    let mut parsed = SED.parse(arguments)?;
    let mut script = parsed.take_first()?;
    while !script.is_empty() {
        script = after_sed_address(script)?;
        if let Some(second) = script.strip_prefix(',') {
            script = after_sed_address(second)?;
        }
        script = script.strip_prefix(['p', 'q', '='])?;
        if !script.is_empty() {
            script = script.strip_prefix(';')?.trim_start_matches(' ');
        }
    }
    parsed.paths(Access::Read)
}

fn after_sed_address(script: &str) -> Option<&str> {
    let Some(pattern) = script.strip_prefix('/') else {
        return Some(script.trim_start_matches(|c: char| c.is_ascii_digit() || c == '$' || c == '+'));
    };
    // After a backslash or within brackets, a slash would not end the pattern.
    let (pattern, rest) = pattern.split_once('/')?;
    (!pattern.ends_with('\\') && !pattern.contains(['[', '\n'])).then_some(rest)
}

/// `tree` takes a letter's value from the next argument even in a cluster, so `-Lo 1 x` writes `x`.
fn tree(arguments: &[Argument]) -> Option<Vec<Touch>> {
    let hides_a_value =
        |text: &str| text.starts_with('-') && text.len() > 2 && text.contains(['I', 'L', 'P']);
    if arguments.iter().filter_map(Argument::text).any(hides_a_value) {
        return None;
    }
    TREE.parse(arguments)?.paths_or_here(Access::List)
}

/// A second operand is a file to write.
fn uniq(arguments: &[Argument]) -> Option<Vec<Touch>> {
    UNIQ.parse(arguments)?.paths(Access::Read).filter(|files| files.len() <= 1)
}
