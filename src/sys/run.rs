//! Running a program to its end, within limits of time and output.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

/// What the program has left running may keep its pipes open for ever.
const LAST_WORDS: Duration = Duration::from_millis(50);

pub struct Limits {
    pub time: Duration,
    /// For each of the two streams. The rest is dropped.
    pub bytes: u64,
}

pub struct Ran {
    /// `None` if it ran out of time, and was ended with all that it had started.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// Blocks, so it belongs on a worker thread.
pub fn run(command: Command, input: &[u8], limits: &Limits) -> io::Result<Ran> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.process_group(0).spawn()?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let watchdog = group.and_then(|group| watchdog(group).ok());
        let (stdin, out, err) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let status = {
            let feed = async { stdin?.write_all(input).await.ok() };
            let mut talk = Box::pin(async {
                tokio::join!(
                    feed,
                    gather(out, limits.bytes, &mut stdout),
                    gather(err, limits.bytes, &mut stderr)
                )
            });
            let finish = async {
                tokio::select! {
                    _ = &mut talk => {}
                    _ = child.wait() => drop(timeout(LAST_WORDS, &mut talk).await),
                }
                child.wait().await
            };
            timeout(limits.time, finish).await.ok().transpose()?
        };
        if let (None, Some(group)) = (status, group) {
            _ = kill_process_group(group, Signal::KILL);
            _ = timeout(LAST_WORDS, child.wait()).await;
        }
        if let Some(mut watchdog) = watchdog {
            _ = watchdog.kill().await;
        }
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Ok(Ran { status, stdout: text(stdout), stderr: text(stderr) })
    })
}

/// Ends the group if we die first, and so can no longer hold it to its time. Our death closes its input.
fn watchdog(group: Pid) -> io::Result<tokio::process::Child> {
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", "read -r line; kill -s KILL 0"]).env_clear().process_group(group.as_raw_pid());
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

async fn gather(pipe: Option<impl AsyncRead + Unpin>, most: u64, kept: &mut Vec<u8>) -> Option<u64> {
    let mut head = pipe?.take(most);
    while head.read_buf(kept).await.ok()? > 0 {}
    tokio::io::copy(&mut head.into_inner(), &mut tokio::io::sink()).await.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str, time: Duration) -> Ran {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, &[b'x'; 200_000], &Limits { time, bytes: 5 }).unwrap()
    }

    #[test]
    fn a_program_that_overruns_is_ended_and_its_words_are_kept() {
        let ran = sh("echo slow >&2; sleep 600", Duration::from_secs(2));
        assert_eq!((ran.status, ran.stderr.as_str()), (None, "slow\n"));
    }

    #[test]
    fn neither_a_flood_nor_what_it_leaves_running_holds_a_program_up() {
        let ran = sh("sleep 3 & cat", Duration::from_secs(600));
        assert_eq!((ran.succeeded(), ran.stdout.as_str()), (true, "xxxxx"));
    }
}
