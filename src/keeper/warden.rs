//! The parent of one agent. Whatever the agent starts stays below it, detached or not, so that the
//! server can tell whose a process is, and closing a tab leaves nothing running.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::process::{
    Pid, Signal, WaitOptions, getpid, ioctl_tiocsctty, kill_process, kill_process_group, setsid, wait,
};

use super::protocol::{Exit, Program, shell_code};
use crate::sys::{channel, process};

/// How long processes get between being asked to end and being killed.
pub(super) const GRACE: Duration = Duration::from_secs(2);

/// Runs the program that the keeper names on standard input, and returns when no descendant is left.
pub fn run() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(getpid()))?;
    let leash = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let agent = match spawn(&leash) {
        Ok(agent) => agent,
        Err(cause) => return channel::send(&leash, &Exit::unstarted(cause), &[]),
    };
    let mut pulled = leash.try_clone()?;
    thread::spawn(move || {
        // The keeper sends nothing more: this returns when it lets go, or dies.
        _ = pulled.read(&mut [0]);
        signal_all(agent, Signal::TERM);
        thread::sleep(GRACE);
        loop {
            signal_all(agent, Signal::KILL);
            thread::sleep(Duration::from_millis(20));
        }
    });
    while let Ok(Some((pid, status))) = retry_on_intr(|| wait(WaitOptions::empty())) {
        if pid == agent {
            _ = channel::send(&leash, &Exit { code: shell_code(status), complaint: String::new() }, &[]);
        }
    }
    Ok(())
}

fn spawn(leash: &UnixStream) -> io::Result<Pid> {
    let mut receiver = channel::Receiver::default();
    let program: Program = receiver.receive(leash)?.ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut command = Command::new(&program.path);
    command.args(&program.args).current_dir(&program.folder);
    let stdin = receiver.take_fd()?;
    if rustix::termios::isatty(&stdin) {
        let take_terminal = || Ok(setsid().and_then(|_| ioctl_tiocsctty(rustix::stdio::stdin()))?);
        // SAFETY: between fork and exec this makes two system calls and allocates nothing.
        unsafe { command.pre_exec(take_terminal) };
    } else {
        command.process_group(0);
    }
    command.stdin(stdin).stdout(receiver.take_fd()?).stderr(receiver.take_fd()?);
    for (name, value) in &program.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Ok(Pid::from_child(&command.spawn()?))
}

fn signal_all(agent: Pid, signal: Signal) {
    if cfg!(target_os = "linux") {
        process::descendants(getpid()).into_iter().for_each(|pid| _ = kill_process(pid, signal));
    } else {
        _ = kill_process_group(agent, signal);
    }
}
