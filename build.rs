//! Chooses how the binary is linked, and prepares what it carries: the runner and the manual.

use std::env::var;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

const HOT_FUNCTIONS: &str = "tools/hot-functions.txt";

fn main() -> Result<(), Box<dyn Error>> {
    link()?;
    build_runner()?;
    list_manual()
}

/// Every call of the command line and of a hook is a new process, and most of an idle VCode's memory is its code, so
/// linking sets both. `docs/performance.md` has the figures and the price.
fn link() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={HOT_FUNCTIONS}");
    let has = |key, wanted| var(key).is_ok_and(|values| values.split(',').any(|value| value == wanted));
    if !has("CARGO_CFG_TARGET_OS", "linux") {
        return Ok(());
    }
    if has("CARGO_CFG_TARGET_ENV", "gnu") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        // At a fixed address nothing is relocated, which halves the page faults of a start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder built in, and `sys::math`, libc is the only library to load.
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
    // A linker of the user's choice, such as mold, may take no script.
    let has_own_linker = var("RUSTC_LINKER").is_ok()
        || var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("link"));
    if has("PROFILE", "release") && !has_own_linker { gather_hot_functions() } else { Ok(()) }
}

/// The kernel maps code in large pieces, so one function that is in use brings all its neighbours into memory.
fn gather_hot_functions() -> Result<(), Box<dyn Error>> {
    let sections = |name: &str| format!("*(.text.{name} .text.unlikely.{name})\n");
    let hot: String = fs::read_to_string(HOT_FUNCTIONS)?.lines().map(sections).collect();
    let script = Path::new(&var("OUT_DIR")?).join("hot.ld");
    // Every start runs libc's entry code, `.init` and `.fini` too.
    fs::write(
        &script,
        format!("SECTIONS {{ .text.hot : {{ *crt*.o(.text)\n{hot}}} }} INSERT AFTER .fini;\n"),
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

/// Cargo cannot build it, since a program without `std` cannot unwind as the rest of the package must.
fn build_runner() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/runner\ncargo::rerun-if-changed=src/api/errand.rs");
    let (runner, target) = (Path::new(&var("OUT_DIR")?).join("runner"), var("TARGET")?);
    fs::write(&runner, "")?;
    if !target.starts_with("x86_64-unknown-linux") {
        return Ok(());
    }
    let options = "opt-level=2 lto=fat panic=abort relocation-model=static strip=symbols \
        link-arg=-nostdlib link-arg=-static link-arg=-Wl,-z,noseparate-code";
    let mut rustc = Command::new(var("RUSTC")?);
    rustc.args(["src/runner/main.rs", "--edition=2024", "--target", &target, "-o"]).arg(&runner);
    rustc.args(options.split_whitespace().map(|option| format!("-C{option}")));
    if !rustc.status()?.success() {
        println!("cargo::warning=the runner did not build, so `v-code` will be slower");
        fs::write(&runner, "")?;
    }
    Ok(())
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
