//! Putting `v-code` where tabs find it: the runner where there is one that can run, and otherwise a link.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::{Access, access};

use crate::config::Paths;
use crate::sys::files::{relink, swap_in};

/// `src/runner`, or nothing on a system that it is not made for.
const RUNNER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runner"));
const PLACE_FOR_PATH: [u8; 512] = [b'?'; 512];

pub(super) fn install(paths: &Paths, binary: &Path) -> io::Result<()> {
    let (whole, launcher) = (paths.whole_program(), paths.bin().join("v-code"));
    fs::create_dir_all(whole.parent().unwrap_or(&whole))?;
    relink(&whole, binary)?;
    runner_for(&whole)
        .and_then(|runner| write(&launcher, &runner).ok())
        .map_or_else(|| relink(&launcher, &whole), Ok)
}

fn runner_for(whole: &Path) -> Option<Vec<u8>> {
    let (mut runner, path) = (RUNNER.to_vec(), [whole.as_os_str().as_bytes(), b"\0"].concat());
    let place = memchr::memmem::find(RUNNER, &PLACE_FOR_PATH)?;
    runner[place..][..PLACE_FOR_PATH.len()].get_mut(..path.len())?.copy_from_slice(&path);
    Some(runner)
}

fn write(path: &Path, program: &[u8]) -> io::Result<()> {
    let check_runs = |path: &Path| Ok(access(path, Access::EXEC_OK)?);
    if !path.is_symlink() && fs::read(path).is_ok_and(|present| present == program) {
        return check_runs(path);
    }
    swap_in(path, |fresh| {
        File::options().write(true).create_new(true).mode(0o700).open(fresh)?.write_all(program)?;
        // In a home mounted `noexec` it must not take the link's place even for a moment.
        check_runs(fresh)
    })
}
