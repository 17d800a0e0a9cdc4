//! Which command lines are free.

use super::Outcome::{self, Allow, Ask, Deny};
use super::World;

#[rustfmt::skip]
pub const LOOKING: &[&str] = &[
    "ls", "ls -la src ../api", "cat README.md | head -n 2 | wc -l", "tail -5 ~/site/README.md", "pwd; true",
    "rg -n 'log(in|out)$' src -g '!*.md'", "rg --files", "rg /etc/passwd", "grep -rn --include=*.rs \"a$\\|b\" .",
    "find . \\( -name '*.rs' -o -type d \\) -mtime -1", "sed -n '1,20p;$p' README.md", "sed -n '/^a/,/^}/p' x",
    "sort -k2 -t, README.md | uniq -c | cut -d' ' -f1 | tr a b", "diff -u README.md src/main.rs", "tree -L 2",
    "stat -c %s README.md || file README.md", "which cargo", "printf '%-8s\\n' \"$x\"", "echo héllo $? ===",
    "wc -l src/*.rs src/*/l?b.[r]s", "git status -sb", "git --no-pager log --oneline -5 @{u}..HEAD",
    "git diff -U0 HEAD~1 -- src", "git -C ../api show HEAD:a", "git blame -L 1,2 README.md", "git ls-files",
    "git branch -avv", "git branch --list 'fix*'", "git rev-parse --show-toplevel", "git stash list",
    "ls 2>&1 >/dev/null", "wc < README.md", "wc <<< 'a b'", "(cd src && ls); cat README.md", "ls \\\n  src",
    "echo \"$(git rev-parse HEAD)\"", "a=1\nb=$(pwd)\nls", "ls # rm x\npwd", "ls &&\n  pwd", "ls\n\npwd",
];

#[rustfmt::skip]
pub const ROUTINE: &[&str] = &[
    r#"id=$(v-code tab new --prompt $'line\nline') && v-code tab wait "$id" --through-cards"#,
    r#"v-code todo add "Find it" "Fix it" && v-code todo next && rg -n login src"#,
    r#"v-code tab new --prompt $'%% run rm x\n%% say don\'t — “ok”' --title "a; b""#,
    r#"v-code tab send ${id} "$(cat README.md) and $more" 2>&1 | tail -1"#,
    "v-code tab send a \"$(cat <<'EOF'\nIt's `odd` $(rm x) :)\nEOF\n)\"",
    "a=$(v-code tab new); b=$(v-code tab new); v-code tab wait $a $b",
    "v-code tab new --prompt 'two\nlines' --folder /etc", "v-code tab new --prompt \"two\n\n  lines\"",
    "v-code proof add x", "v-code --help", "v-code view split right x", "v-code server status --json",
];

#[rustfmt::skip]
pub const RUNNING: &[&str] = &[
    "rm x", "npm test", "./ls", "env ls", "sh -c ls", "ls | xargs rm", "ls &", "if true; then ls; fi", "ls 'a",
    "v-code todo list; rm x", "v-code todo add \"$(rm x)\"", "v-code todo add `rm x`", "v-codex", "v-code",
    "./v-code todo list", "A=1 v-code todo list", "a=1 v-code todo list", "v-code $x", "v-code __warden",
    "v-code login", "v-code logout x", "v-code install x", "v-code --json login",
    "PATH=. ; ls", "path=.; ls", "IFS=x", "LD_PRELOAD=x", "GIT_DIR=x git log", "a[$(rm x)]=1", "export a=1",
    "cat $HOME/x", "cat \"$(echo /etc/passwd)\"", "cat ~root/x", "cat {..,.}/x", "cat $'\\x2fetc'", "cat **/x",
    "cat <(rm x)", "echo ${x:=1}", "echo ${x@P}", "echo $((x))", "echo $[x]", "echo \"$a[x]\"", "((ls))",
    "sed -n 'w x' f", "sed -n '1p;e rm x' f", "sed -i 1p f", "sed -n 1p f --in", "sed -n '/[/p;/]/w x/p' f",
    "find . -delete", "find . -exec rm {} +", "find -L .", "find . -fprint x", "find . -name R*",
    "sort -o x", "sort -ro x", "sort --out=x", "sort --compress-program=sh", "uniq a b", "uniq src/*",
    "rg --pre sh x", "rg -L x", "rg -f /etc/passwd", "grep -R x .", "wc --files0-from=x", "diff -r . src",
    "tree -o x", "tree -Lo 1 x", "file -C", "printf -v PATH .", "printf %n PATH", "cd", "cd -", "ls > $x",
    "git -c core.pager=x log", "git diff --output=x", "git diff --ext-diff", "git grep -Osh x", "git push",
    "git branch new", "git branch -D main", "git tag v1", "git remote add a b", "git stash", "git log -S --output=x",
    "cd odd && rg x *", "cd shortcut/.. && ls", "ls >&x", "echo > ./--pre=sh",
];

/// Lines that tree-sitter and the shell read differently.
#[rustfmt::skip]
const MISREAD: &[&str] = &[
    "ls\n\\rm x", "ls\n\\\nrm x", "find . -del\\\nete", "sort 2>&1 -o x", "echo $'\\\\' ; rm x ; echo '' \\'",
    "echo \"$\\\n(rm x)\"", "ls\r# ; rm x", "ls \\ #; rm x", "head -n 0<README.md x", "echo {PATH}>/dev/null",
    "cat <<EOF\n`rm x`\nEOF", "cat <<'EOF' && rm x\nEOF", "cat <<'E'\n E\necho '\nE\nrm x\n'",
    "cat <<'E'\nE #'\nE\nrm x", "sort <<'E' -o x\na\nE",
];

fn assert_lines(lines: &[&str], expected: [Outcome; 4]) {
    let world = World::new();
    let wrong: Vec<_> = lines.iter().filter(|line| world.outcomes(&world.run(line)) != expected).collect();
    assert!(wrong.is_empty(), "expected {expected:?} for {wrong:#?}");
}

#[test]
fn plain_looking_is_free_in_every_mode() {
    assert_lines(LOOKING, [Allow; 4]);
    assert_lines(&["", "cat <<'EOF' | wc -l\n$(rm x)\nEOF\nls", "cat <<\"EOF\"\n  a\nEOF"], [Allow; 4]);
}

#[test]
fn routine_v_code_calls_are_free_in_every_mode() {
    assert_lines(ROUTINE, [Allow; 4]);
}

#[test]
fn whatever_might_write_or_run_asks() {
    assert_lines(RUNNING, [Deny, Ask, Ask, Allow]);
}

#[test]
fn the_parsers_mistakes_free_nothing() {
    assert_lines(MISREAD, [Deny, Ask, Ask, Allow]);
}

#[test]
#[rustfmt::skip]
fn looking_outside_asks_even_in_plan_mode() {
    assert_lines(&[
        "cat /etc/passwd", "cat ~/x", "ls ..", "cat away/secret.txt", "cat aw*/secret.txt", "cat .*/x", "echo /*",
        "wc < ../x", "rg x away", "grep -e x ../x", "head -- ../x", "find away -name x", "cd away", "cd .. && ls",
        "git -C away status", "git diff README.md ../x", "v-code todo add \"$(cat ../x)\"",
    ], [Ask, Ask, Ask, Allow]);
}

#[test]
#[rustfmt::skip]
fn paths_follow_cd_only_as_far_as_it_is_sure() {
    assert_lines(&[
        "cd src && cat ../README.md", "cd src; cat ../README.md", "cd src/deep && cd .. && cat ../README.md",
        "cd src && ls 2>&1 | head; cat ../README.md", "ls && cd src && echo $(cat ../README.md)",
    ], [Allow; 4]);
    assert_lines(&[
        "cd missing; cat ../x", "(cd src); cat ../x", "cd src | cat ../x", "false && cd src; cat ../x",
        "true || cd src && cat ../x", "false && cd src || cat ../x", "cd src < missing; cat ../x",
        "cd src && cat ../away/secret.txt", "echo $(cd src); cat ../x", "ls | cd src; cat ../x",
    ], [Ask, Ask, Ask, Allow]);
}

#[test]
fn a_redirection_into_a_file_is_an_edit() {
    let inside = ["echo a > x", "ls 2>> src/log", "cat > x <<'E'\na\nE", "cat <<'E' > x\na\nE", "> x"];
    assert_lines(&inside, [Deny, Ask, Allow, Allow]);
    let beyond = ["echo a > ../x", "ls &> dangling", "ls > .git/config", "cd .git && ls > config"];
    assert_lines(&beyond, [Deny, Ask, Ask, Allow]);
}

#[test]
#[rustfmt::skip]
fn private_state_is_denied_wherever_a_command_names_it() {
    assert_lines(&[
        "cat ~/.vcode/state/token", "rm -rf state", "cp ~/.vc*/state/token x", "echo > ~/.vcode/state/x", "cat \"$HOME\"/.vcode/state/token",
        "sudo sh -c 'cat ~/.vcode/state/token'", "dd if=../.vcode/state/token", "cd ~ && A=1 base64 .vcode/state/token",
        "for a in 1; do cat ${HOME}/.vcode/state/token; done", "v-code tab send a - < state/token",
    ], [Deny; 4]);
}

#[test]
fn huge_and_deeply_nested_lines_ask() {
    let nested = format!("{}ls{}", "echo $(".repeat(5000), ")".repeat(5000));
    let wandering: String = (0..40).map(|n| format!("cd d{n}; ")).collect();
    let lines = [&"ls; ".repeat(20_000), &("ls && ".repeat(9000) + "ls"), &nested, &wandering];
    assert_lines(&lines.map(String::as_str), [Deny, Ask, Ask, Allow]);
}

#[test]
fn input_at_the_limits_of_the_scanner_asks() {
    let mut lines: Vec<_> = (1000..1030).map(|n| format!("cat <<{0}\na\n{0}", "E".repeat(n))).collect();
    lines.extend(["cat <<E ".repeat(300), "rm {\u{10ffff}..1}".into()]);
    assert_lines(&lines.iter().map(String::as_str).collect::<Vec<_>>(), [Deny, Ask, Ask, Allow]);
}
