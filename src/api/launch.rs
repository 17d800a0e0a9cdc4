//! Reaching the server, and starting it when there is none. Whoever gets the lock binds the socket
//! and hands both to the keeper, so two starters never race and nobody waits for a server to appear.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, bail};
use rustix::process::{Pid, Signal, kill_process};

use super::env;
use crate::config::Paths;
use crate::sys::process;

/// How long another process may take to start or stop the server.
const PATIENCE: Duration = Duration::from_secs(10);
/// What fits in a socket address on every system.
const LONGEST_SOCKET_PATH: usize = 100;

/// `None` when no server runs.
pub fn connect(paths: &Paths) -> anyhow::Result<Option<UnixStream>> {
    use io::ErrorKind::{ConnectionRefused, NotADirectory, NotFound};
    match at_short_path(&paths.socket(), |path| UnixStream::connect(path)) {
        Ok(socket) => Ok(Some(socket)),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | ConnectionRefused) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot reach {}", paths.socket().display())),
    }
}

pub fn connect_or_start(paths: &Paths) -> anyhow::Result<UnixStream> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(socket) = connect(paths)? {
            return Ok(socket);
        }
        let unusable = || {
            format!("cannot use {}; set {} to a folder that you can write", paths.root().display(), env::HOME)
        };
        if let Some(lock) = paths.create().and_then(|()| try_lock(paths)).with_context(unusable)? {
            return start(paths, lock).context("cannot start the server");
        }
        if Instant::now() > deadline {
            bail!(
                "a server holds {} but its socket is gone; end the `vcode __keeper` process",
                paths.lock().display()
            );
        }
        thread::sleep(Duration::from_millis(2));
    }
}

/// Fails with the reason that the last server left, if it could not start.
pub fn check_started(paths: &Paths) -> anyhow::Result<()> {
    match fs::read_to_string(paths.failure()) {
        Ok(reason) if reason.is_empty() => {
            bail!("the server cannot start, or write why: the disk of {} seems full", paths.root().display())
        }
        Ok(reason) => bail!("the server cannot start: {reason}"),
        Err(_) => Ok(()),
    }
}

/// Has the keeper try this very program for the next server.
pub fn propose_upgrade(paths: &Paths) {
    _ = fs::remove_file(paths.upgrade());
    // Failing this, the keeper looks where it found the last one.
    _ = process::own_program().and_then(|own| std::os::unix::fs::symlink(own, paths.upgrade()));
}

/// Fails with the reason that the keeper left, if it went back to the version before.
pub fn check_upgraded(paths: &Paths) -> anyhow::Result<()> {
    fs::read_to_string(paths.rejection()).map_or(Ok(()), |reason| bail!(reason))
}

/// For a server that does not answer. The keeper starts another.
pub fn kill_server(paths: &Paths) -> anyhow::Result<()> {
    let pid = fs::read_to_string(paths.lock())?.parse().ok().and_then(Pid::from_raw);
    kill_process(pid.context("the keeper has not started a server")?, Signal::KILL)
        .context("the server does not answer, and cannot be ended")
}

/// Returns once the keeper has ended its children and gone.
pub fn await_stop(paths: &Paths) -> anyhow::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    while try_lock(paths)?.is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}

fn try_lock(paths: &Paths) -> io::Result<Option<File>> {
    let lock = OpenOptions::new().create(true).append(true).open(paths.lock())?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn start(paths: &Paths, lock: File) -> io::Result<UnixStream> {
    _ = fs::remove_file(paths.socket());
    _ = fs::remove_file(paths.failure());
    let listener = at_short_path(&paths.socket(), |path| UnixListener::bind(path))?;
    let socket = at_short_path(&paths.socket(), |path| UnixStream::connect(path))?;
    let mut keeper = Command::new(process::own_program()?);
    keeper.arg("__keeper").current_dir("/").env(env::HOME, paths.root());
    for inherited in [env::THREAD, env::API, env::TOKEN, env::MAILBOX] {
        keeper.env_remove(inherited);
    }
    let log = OpenOptions::new().create(true).append(true).open(paths.log())?;
    keeper.stdin(OwnedFd::from(listener)).stdout(lock).stderr(log).spawn()?;
    Ok(socket)
}

/// Reaches a socket whose path is too long for an address by way of its open folder.
fn at_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if path.as_os_str().len() > LONGEST_SOCKET_PATH && cfg!(target_os = "linux") => {
            let folder = File::open(folder)?;
            open(&Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name))
        }
        _ => open(path),
    }
}
