//! Every call of the command line and of a hook is a new process, so how the binary is linked sets their speed.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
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
