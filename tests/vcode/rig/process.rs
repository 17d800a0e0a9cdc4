//! Commands that run without a terminal, and processes that are known only by their id.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::{eventually, patiently};

/// A command line, as a shell would split it or word by word.
pub trait Words {
    fn words(self) -> Vec<String>;
}

impl Words for &str {
    fn words(self) -> Vec<String> {
        shlex::split(self).expect("balanced quotes")
    }
}

impl Words for String {
    fn words(self) -> Vec<String> {
        self.as_str().words()
    }
}

impl<const N: usize> Words for [&str; N] {
    fn words(self) -> Vec<String> {
        self.map(String::from).into()
    }
}

pub struct Running {
    child: Child,
    /// Files rather than pipes, which would fill up unless someone kept reading them.
    outputs: [File; 2],
}

#[derive(Debug)]
#[must_use]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let outputs = [(); 2].map(|()| tempfile::tempfile().unwrap());
        let [stdout, stderr] = outputs.each_ref().map(|file| file.try_clone().unwrap());
        Self { child: command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn().unwrap(), outputs }
    }

    #[track_caller]
    pub fn finish(self) -> Ran {
        self.try_finish().expect("gave up waiting for the command to end")
    }

    pub(super) fn try_finish(mut self) -> Option<Ran> {
        let code = patiently(|| self.child.try_wait().unwrap())?.code();
        let [stdout, stderr] = self.outputs.each_mut().map(|file| {
            let mut text = String::new();
            file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
            text.trim_end().to_owned()
        });
        Some(Ran { code, stdout, stderr })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Ran {
    /// What it printed, given that it exited with this code.
    #[track_caller]
    pub fn exits(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0)
    }

    /// Its complaint, given that it failed and printed nothing else.
    #[track_caller]
    pub fn refused(self) -> String {
        assert_eq!((self.code, self.stdout.as_str()), (Some(1), ""), "{self:#?}");
        self.stderr
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Resident memory that no file backs.
    pub heap_kb: usize,
    pub descriptors: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Process(Pid);

impl Process {
    pub fn new(pid: i64) -> Self {
        Self(Pid::from_raw(pid.try_into().unwrap()).unwrap())
    }

    pub fn signal(self, signal: Signal) {
        kill_process(self.0, signal).unwrap();
    }

    /// As `kill -9`.
    #[track_caller]
    pub fn kill(self) {
        self.signal(Signal::KILL);
        self.ends();
    }

    /// Its writes to files fail from now on, provided that it ignores `SIGXFSZ`.
    #[cfg(target_os = "linux")]
    pub fn forbid_writing(self) {
        use rustix::process::{Resource, Rlimit, prlimit};
        prlimit(Some(self.0), Resource::Fsize, Rlimit { current: Some(0), maximum: Some(0) }).unwrap();
    }

    pub fn is_alive(self) -> bool {
        // In a container, nobody may be there to reap an orphan.
        test_kill_process(self.0).is_ok() && !self.status().contains("\nState:\tZ")
    }

    fn all() -> impl Iterator<Item = Self> {
        let names = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| name.to_str()?.parse().ok()).map(Self::new)
    }

    pub fn children(self) -> Vec<Self> {
        Self::all()
            .filter(|other| other.status().contains(&format!("\nPPid:\t{}\n", self.0.as_raw_pid())))
            .collect()
    }

    /// Codex, run outside VCode, installs a daemon in the home folder and leaves it running.
    pub(super) fn kill_all_installed_in(folder: &Path) {
        for process in
            Self::all().filter(|process| process.program().is_ok_and(|path| path.starts_with(folder)))
        {
            _ = kill_process(process.0, Signal::KILL);
        }
    }

    /// The file that it runs.
    pub fn program(self) -> std::io::Result<PathBuf> {
        fs::read_link(format!("/proc/{}/exe", self.0.as_raw_pid()))
    }

    /// The most memory that it has had, in megabytes.
    pub fn peak_memory(self) -> usize {
        self.figure("VmHWM:") / 1024
    }

    pub fn footprint(self) -> Footprint {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", self.0.as_raw_pid())).unwrap().count();
        Footprint { heap_kb: self.figure("RssAnon:"), descriptors }
    }

    fn figure(self, label: &str) -> usize {
        self.status().split_once(label).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    fn status(self) -> String {
        fs::read_to_string(format!("/proc/{}/status", self.0.as_raw_pid())).unwrap_or_default()
    }

    #[track_caller]
    pub fn ends(self) {
        eventually("the process to end", || !self.is_alive());
    }
}
