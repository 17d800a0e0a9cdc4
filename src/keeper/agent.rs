//! Starting a protocol agent under its warden, and carrying its lines.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::Event;
use super::child::{Body, Child, Pipes};
use super::leash::Leash;
use super::protocol::{ChildId, Program};
use super::window::Window;

/// A longer line is cut here, and so arrives as one that does not parse.
const LONGEST_LINE: u64 = 256 << 20;
const COMPLAINT_BYTES: usize = 2_000;
/// How long a dead agent's last output is waited for, when something else holds its pipes open.
const LAST_WORDS: Duration = Duration::from_millis(250);

pub(super) fn start(
    id: ChildId,
    program: &Program,
    vcode: &Path,
    events: &Sender<Event>,
) -> anyhow::Result<Child> {
    let (stdin, stdout, stderr) = (io::pipe()?, io::pipe()?, io::pipe()?);
    let (input, lines_in) = mpsc::channel();
    let (window, released) = Window::new();
    let (reading, all_read) = mpsc::channel::<()>();
    let complaint = Arc::new(Mutex::new(VecDeque::new()));
    thread::spawn(move || write_lines(stdin.1, lines_in));
    thread::spawn({
        let (events, reading) = (events.clone(), reading.clone());
        move || (read_lines(id, stdout.0, window, &events), drop(reading))
    });
    thread::spawn({
        let complaint = complaint.clone();
        move || (keep_tail(stderr.0, &complaint), drop(reading))
    });
    let stdio = [stdin.0.as_fd(), stdout.1.as_fd(), stderr.1.as_fd()];
    let (leash, reaper) = Leash::start(id, (vcode, program), stdio, events.clone(), move |exit| {
        _ = all_read.recv_timeout(LAST_WORDS);
        if let Ok(mut tail) = complaint.lock() {
            exit.complaint.push_str(String::from_utf8_lossy(tail.make_contiguous()).trim());
        }
    })?;
    let pipes = Pipes { leash, input, written: 0, spool: VecDeque::new(), stored: 0, released };
    Ok(Child::new(Body::Agent(pipes), reaper))
}

fn write_lines(mut pipe: PipeWriter, lines: Receiver<String>) -> io::Result<()> {
    lines.into_iter().try_for_each(|line| pipe.write_all((line + "\n").as_bytes()))
}

fn read_lines(id: ChildId, pipe: PipeReader, mut window: Window, events: &Sender<Event>) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(64 * 1024, pipe);
    loop {
        let mut line = Vec::new();
        if reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.pop_if(|last| *last == b'\n').is_none() {
            line.truncate(COMPLAINT_BYTES);
            reader.skip_until(b'\n')?;
        }
        let line = String::from_utf8_lossy(&line).into_owned();
        // Once the child is forgotten its lines go nowhere, but it must not die of a closed pipe.
        if window.admit(line.len()).is_ok() {
            _ = events.send(Event::Line(id, line));
        }
    }
}

fn keep_tail(mut pipe: PipeReader, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; COMPLAINT_BYTES];
    while let (Ok(count @ 1..), Ok(mut tail)) = (pipe.read(&mut chunk), tail.lock()) {
        tail.extend(&chunk[..count]);
        let excess = tail.len().saturating_sub(COMPLAINT_BYTES);
        tail.drain(..excess);
    }
}
