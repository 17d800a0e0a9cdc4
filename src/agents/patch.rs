//! The `*** Begin Patch` format, in which OpenAI's models edit files whichever agent runs them.

use std::path::Path;

use super::wire::resolve;
use crate::model::Action;

const DELETE: &str = "*** Delete File:";
const MOVE: &str = "*** Move to:";
const NAMING: [&str; 4] = ["*** Add File:", "*** Update File:", DELETE, MOVE];

pub fn action(patch: &str, folder: &Path) -> Action {
    if let Some((path, content)) = sole_new_file(patch) {
        return Action::WriteFile { path: resolve(folder, path), content };
    }
    let (mut paths, mut deleted, mut diff) = (Vec::new(), Vec::new(), String::new());
    for line in patch.lines() {
        // Vendors forgive space around a heading, so one that is indented still names a file.
        match NAMING.iter().find_map(|heading| Some((heading, line.trim().strip_prefix(heading)?))) {
            Some((heading, path)) => {
                let named = resolve(folder, path);
                deleted.extend(match *heading {
                    DELETE => Some(named.clone()),
                    MOVE => paths.last().cloned(),
                    _ => None,
                });
                paths.push(named);
                diff += &format!("@@ {} {}\n", &heading[4..], path.trim());
            }
            None if line.starts_with("***") || line == "@@" => {}
            None => diff += &format!("{line}\n"),
        }
    }
    Action::Patch { paths, diff, deleted }
}

/// The path and the text of a patch that adds one file and does nothing else.
fn sole_new_file(patch: &str) -> Option<(&str, String)> {
    let body = patch.trim().strip_prefix("*** Begin Patch\n*** Add File:")?.strip_suffix("*** End Patch")?;
    let (path, lines) = body.split_once('\n')?;
    Some((path, lines.split_inclusive('\n').map(|line| line.strip_prefix('+')).collect::<Option<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_that_only_adds_a_file_is_a_write() {
        let adding = |more| format!("*** Begin Patch\n*** Add File: a\n+x\n{more}*** End Patch\n");
        let write = Action::WriteFile { path: "/p/a".into(), content: "x\n".into() };
        assert_eq!(action(&adding(""), Path::new("/p")), write);
        assert!(matches!(action(&adding("*** Delete File: b\n"), Path::new("/p")), Action::Patch { .. }));
    }

    #[test]
    fn every_file_of_a_patch_is_named_a_moves_target_too() {
        let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: /b\n@@\n-x\n+y\n  *** Delete File: c\n*** End Patch";
        let paths = ["/p/a", "/b", "/p/c"].map(Into::into).into();
        let diff = "@@ Update File: a\n@@ Move to: /b\n-x\n+y\n@@ Delete File: c\n".into();
        let deleted = ["/p/a", "/p/c"].map(Into::into).into();
        assert_eq!(action(patch, Path::new("/p")), Action::Patch { paths, diff, deleted });
    }
}
