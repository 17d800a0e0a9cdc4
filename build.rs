//! Chooses how the binary is linked, and lists the pages of the manual that it carries.

use std::env::var;
use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    link();
    list_manual()
}

/// Every call of the command line and of a hook is a new process, so how the binary is linked sets their speed.
fn link() {
    let has = |key, wanted| var(key).is_ok_and(|values| values.split(',').any(|value| value == wanted));
    let loads_glibc = has("CARGO_CFG_TARGET_OS", "linux")
        && has("CARGO_CFG_TARGET_ENV", "gnu")
        && !has("CARGO_CFG_TARGET_FEATURE", "crt-static");
    // At a fixed address nothing is relocated, which halves the page faults of a start.
    // docs/performance.md has the price.
    if loads_glibc {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

fn list_manual() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=docs");
    let mut pages = vec![("readme".into(), "README.md".into())];
    for folder in ["docs", "docs/agents"] {
        let mut names =
            Vec::from_iter(fs::read_dir(folder)?.flatten().flat_map(|file| file.file_name().into_string()));
        names.sort();
        for path in names.iter().map(|name| format!("{folder}/{name}")) {
            let topic = path.strip_prefix("docs/").and_then(|topic| topic.strip_suffix(".md"));
            pages.extend(topic.map(|topic| (topic.to_owned(), path.clone())));
        }
    }
    let entry = |(topic, path): &(String, String)| {
        format!("({topic:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),")
    };
    let entries: String = pages.iter().map(entry).collect();
    Ok(fs::write(Path::new(&var("OUT_DIR")?).join("manual.rs"), format!("[{entries}]"))?)
}
