//! The user's terminal: a real PTY, whose output is read into vt100.

use std::fs::File;
use std::io::{Read, Write};
use std::marker::PhantomData;
use std::num::NonZero;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use memchr::memmem;
use portable_pty::{MasterPty, PtySize, native_pty_system};
use rustix::fs::{OFlags, fcntl_getfl};
use rustix::process::{ioctl_tiocsctty, setsid};
use unicode_width::UnicodeWidthStr;

use super::keys::{CTRL_B, ENTER};
use super::{Devbox, Process, eventually, found};

/// A column and a row, from zero.
type Place = (u16, u16);

pub struct Terminal<'a> {
    program: Child,
    master: Box<dyn MasterPty + Send>,
    /// Not portable-pty's writer, which types Ctrl+D when it is dropped.
    keyboard: File,
    /// Shares its flags with the program, as the shell that started it would.
    tty: File,
    settings_at_first: String,
    display: Arc<Mutex<vt100::Parser<Desktop>>>,
    /// Nothing is read while this is locked.
    link: Arc<Mutex<()>>,
    /// A client that outlived its devbox would start the server again.
    devbox: PhantomData<&'a Devbox>,
}

#[derive(Default)]
struct Desktop {
    /// In base64, as OSC 52 carries it.
    clipboard: String,
    alerts: Vec<String>,
    received: Vec<u8>,
}

impl vt100::Callbacks for Desktop {
    fn copy_to_clipboard(&mut self, _: &mut vt100::Screen, _: &[u8], data: &[u8]) {
        self.clipboard = String::from_utf8_lossy(data).into();
    }

    fn audible_bell(&mut self, _: &mut vt100::Screen) {
        self.alerts.push("bell".into());
    }

    fn unhandled_osc(&mut self, _: &mut vt100::Screen, fields: &[&[u8]]) {
        if matches!(fields, [b"9" | b"99" | b"777", ..]) {
            self.alerts.push(String::from_utf8_lossy(&fields.join(&b';')).into());
        }
    }
}

fn cells(count: u16) -> NonZero<u16> {
    count.try_into().unwrap()
}

fn pty_size((cols, rows): (u16, u16)) -> PtySize {
    PtySize { cols, rows, ..PtySize::default() }
}

impl Terminal<'_> {
    pub const USUAL_SIZE: (u16, u16) = (100, 30);

    pub fn open(mut command: Command, size: (u16, u16)) -> Self {
        let pty = native_pty_system().openpty(pty_size(size)).unwrap();
        let mut options = File::options();
        options.read(true).write(true).custom_flags(OFlags::NOCTTY.bits().cast_signed());
        let tty = options.open(pty.master.tty_name().unwrap()).unwrap();
        let end = || tty.try_clone().unwrap();
        command.stdin(end()).stdout(end()).stderr(end());
        // SAFETY: two system calls that allocate nothing and take no lock.
        unsafe { command.pre_exec(|| Ok(setsid().and_then(|_| ioctl_tiocsctty(rustix::stdio::stdin()))?)) };

        // SAFETY: `pty.master` owns the descriptor, and outlives this borrow.
        let keyboard = unsafe { BorrowedFd::borrow_raw(pty.master.as_raw_fd().unwrap()) };
        let keyboard = keyboard.try_clone_to_owned().unwrap();
        let display = Arc::new(Mutex::new(vt100::Parser::new_with_callbacks(
            cells(size.1),
            cells(size.0),
            0,
            Desktop::default(),
        )));
        let (output, shown) = (pty.master.try_clone_reader().unwrap(), Arc::clone(&display));
        let link = Arc::default();
        let carrier = Arc::clone(&link);
        thread::spawn(move || show(output, &carrier, &shown));
        Self {
            settings_at_first: settings(&tty),
            program: command.spawn().unwrap(),
            keyboard: keyboard.into(),
            master: pty.master,
            tty,
            display,
            link,
            devbox: PhantomData,
        }
    }

    pub fn press(&self, keys: &str) -> &Self {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn prefixed(&self, key: &str) -> &Self {
        self.press(CTRL_B).press(key)
    }

    pub fn paste(&self, text: &str) -> &Self {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Types the text, with Ctrl+J between its lines, and presses Enter.
    pub fn enter(&self, text: &str) -> &Self {
        self.press(text).press(ENTER)
    }

    #[track_caller]
    pub fn click(&self, text: &str) -> &Self {
        self.click_at(self.find(text))
    }

    pub fn click_at(&self, place: Place) -> &Self {
        self.mouse(0, place, 'M').mouse(0, place, 'm')
    }

    pub fn drag(&self, from: Place, to: Place) -> &Self {
        self.mouse(0, from, 'M').mouse(32, to, 'M').mouse(0, to, 'm')
    }

    pub fn wheel_up(&self, place: Place) -> &Self {
        self.mouse(64, place, 'M')
    }

    fn mouse(&self, button: u8, (column, row): Place, action: char) -> &Self {
        self.press(&format!("\x1b[<{button};{};{}{action}", column + 1, row + 1))
    }

    pub fn resize(&self, size: (u16, u16)) -> &Self {
        self.display.lock().unwrap().set_size(cells(size.1), cells(size.0));
        self.master.resize(pty_size(size)).unwrap();
        self
    }

    /// Takes no output until the result is dropped, as over a link that has gone quiet.
    pub fn stall(&self) -> impl Drop {
        self.link.lock().unwrap()
    }

    /// As a tmux client does to the terminal that it inherits.
    pub fn make_blocking(&self) {
        rustix::io::ioctl_fionbio(&self.tty, false).unwrap();
    }

    pub fn screen(&self) -> vt100::Screen {
        self.display.lock().unwrap().screen().clone()
    }

    /// All that it has been sent.
    pub fn received(&self) -> String {
        String::from_utf8_lossy(&self.display.lock().unwrap().callbacks().received).into()
    }

    pub fn clipboard(&self) -> String {
        self.display.lock().unwrap().callbacks().clipboard.clone()
    }

    /// Waits for this many bells and notifications, and returns all that have come.
    #[track_caller]
    pub fn alerts(&self, count: usize) -> Vec<String> {
        let alerts = || self.display.lock().unwrap().callbacks().alerts.clone();
        found(&format!("{count} alerts"), || Some(alerts()).filter(|alerts| alerts.len() >= count))
    }

    /// Waits for exactly this text to arrive by OSC 52.
    #[track_caller]
    pub fn is_sent(&self, text: &str) -> &Self {
        let wanted = BASE64_STANDARD.encode(text);
        eventually(text, || self.clipboard() == wanted);
        self
    }

    /// The colours of the first cell of this text.
    #[track_caller]
    pub fn colours_of(&self, text: &str) -> (vt100::Color, vt100::Color) {
        let ((column, row), screen) = (self.find(text), self.screen());
        screen.cell(row, column).map(|cell| (cell.fgcolor(), cell.bgcolor())).unwrap()
    }

    pub fn text(&self) -> String {
        let screen = self.screen();
        screen.rows(0, screen.size().1.get()).map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// The screen without its last row, which names the machine.
    pub fn snapshot(&self) -> String {
        self.text().trim_end().rsplit_once('\n').unwrap().0.into()
    }

    /// Waits for the text, and says where it first is.
    #[track_caller]
    pub fn find(&self, text: &str) -> Place {
        let in_row = |(line, row): (&str, u16)| Some((line[..line.find(text)?].width() as u16, row));
        found(&format!("{text:?} on the screen"), || self.text().lines().zip(0..).find_map(in_row))
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        self.find(text);
        self
    }

    #[track_caller]
    pub fn loses(&self, text: &str) -> &Self {
        eventually(&format!("{text:?} to leave the screen"), || !self.text().contains(text));
        self
    }

    pub fn process(&self) -> Process {
        Process::new(self.program.id().into())
    }

    /// Waits for the program to end with this code, and to leave the terminal as it found it.
    #[track_caller]
    pub fn exits(&mut self, code: i32) -> &Self {
        assert_eq!(found("the program to end", || self.program.try_wait().unwrap()).code(), Some(code));
        assert_eq!(settings(&self.tty), self.settings_at_first);
        // What it wrote last has been drawn once this has.
        (&self.tty).write_all("∎".as_bytes()).unwrap();
        let screen = self.sees("∎").screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(screen.input_mode_formatted(), vt100::Parser::default().screen().input_mode_formatted());
        self
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("--- screen\n{}", self.text());
        }
        _ = self.program.kill();
        _ = self.program.wait();
    }
}

fn settings(tty: &File) -> String {
    format!("{:?} {:?}", rustix::termios::tcgetattr(tty).unwrap(), fcntl_getfl(tty).unwrap())
}

/// Holds a synchronised frame back until its end, as a good terminal does, so no test sees half of one.
fn show(mut output: impl Read, link: &Mutex<()>, display: &Mutex<vt100::Parser<Desktop>>) {
    let (mut pending, mut chunk) = (Vec::new(), [0; 16 * 1024]);
    while let Ok(count @ 1..) = output.read(&mut chunk) {
        drop(link.lock());
        pending.extend(&chunk[..count]);
        let open_frame = memmem::rfind(&pending, b"\x1b[?2026h")
            .filter(|&start| memmem::find(&pending[start..], b"\x1b[?2026l").is_none());
        let whole = open_frame.unwrap_or(pending.len());
        let mut display = display.lock().unwrap();
        display.callbacks_mut().received.extend(&pending[..whole]);
        display.process(pending.drain(..whole).as_slice());
    }
}
