//! `v-code` on x86-64 Linux. It runs an errand itself, and hands any other call over to the whole program.
//!
//! Starting libc takes longer than an errand does, so this is a program of its own with no library at all.
//! `build.rs` compiles it, and the server writes it out with the whole program's path in it.

#![no_std]
#![no_main]
#![no_builtins]

#[path = "../api/errand.rs"]
mod errand;
mod linux;

use self::linux::{Socket, Start};

/// `server::launcher` writes over this.
static WHOLE_PROGRAM: [u8; 512] = [b'?'; 512];

fn main(start: Start) -> ! {
    let mut key = [0; 33];
    let program = core::hint::black_box(&WHOLE_PROGRAM);
    let is_sandboxed = start.variable(b"VCODE_MAILBOX=").is_some();
    if is_sandboxed || !errand::is_worth_trying(start.words()) || make_key(&mut key[..32]).is_none() {
        start.replace_with(program)
    }
    linux::ignore_broken_pipes();
    match ask(&start, &key[..32]).and_then(linux::print) {
        Some(()) => linux::exit(0),
        None => start.replace_with_part(program, &key, c"__errand"),
    }
}

fn make_key(key: &mut [u8]) -> Option<()> {
    linux::randomise(key)?;
    key.iter_mut().for_each(|byte| *byte = b'a' + *byte % 16);
    Some(())
}

fn ask(start: &Start, key: &[u8]) -> Option<&'static [u8]> {
    let home = start.variable(b"VCODE_HOME=").filter(|home| matches!(home, [b'/', ..]))?;
    let socket = Socket::connect(home, b"/run/socket", errand::PATIENCE_SECONDS)?;
    let room = linux::allocate(errand::LONGEST_ANSWER)?;
    let token = start.variable(b"VCODE_TOKEN=").unwrap_or_default();
    let fields = [key, token].into_iter().chain(start.words());
    socket.send(errand::compose(room.get_mut(..errand::LONGEST)?, fields)?)?;
    let mut received = 0;
    while errand::answer_in(room.get(..received)?).is_none() {
        received += socket.receive(room.get_mut(received..)?)?;
    }
    errand::answer_in(room)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    linux::exit(101)
}
