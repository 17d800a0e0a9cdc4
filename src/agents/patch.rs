//! The `*** Begin Patch` format, in which OpenAI's models edit files whichever agent runs them.

use std::path::Path;

use super::wire::resolve;
use crate::model::Action;

const NAMING: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

pub fn action(patch: &str, folder: &Path) -> Action {
    let (mut paths, mut diff) = (Vec::new(), String::new());
    for line in patch.lines() {
        // Vendors forgive space around a heading, so one that is indented still names a file.
        match NAMING.iter().find_map(|heading| Some((heading, line.trim().strip_prefix(heading)?))) {
            Some((heading, path)) => {
                paths.push(resolve(folder, path));
                diff += &format!("@@ {} {}\n", &heading[4..], path.trim());
            }
            None if line.starts_with("***") || line == "@@" => {}
            None => diff += &format!("{line}\n"),
        }
    }
    Action::Patch { paths, diff }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_a_patch_is_named_a_moves_target_too() {
        let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: /b\n@@\n-x\n+y\n  *** Delete File: c\n*** End Patch";
        let paths = ["/p/a", "/b", "/p/c"].map(Into::into).into();
        let diff = "@@ Update File: a\n@@ Move to: /b\n-x\n+y\n@@ Delete File: c\n".into();
        assert_eq!(action(patch, Path::new("/p")), Action::Patch { paths, diff });
    }
}
