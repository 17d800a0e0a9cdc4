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

use self::errand::KEY_LENGTH;
use self::linux::{BROKEN_PIPE, Shortfall, Socket, Start};

/// `server::launcher` writes over this.
static WHOLE_PROGRAM: [u8; 512] = [b'?'; 512];

fn main(start: Start) -> ! {
    let mut key = [0; KEY_LENGTH + 1];
    let program = core::hint::black_box(&WHOLE_PROGRAM);
    let Some(socket) = dial(&start).filter(|_| make_key(&mut key[..KEY_LENGTH]).is_some()) else {
        start.replace_with(program)
    };
    linux::ignore_broken_pipes();
    match ask(socket, &start, &key[..KEY_LENGTH]).map(linux::print) {
        Some(Ok(()) | Err(Shortfall { cause: BROKEN_PIPE, .. })) => linux::exit(0),
        // The whole program could name the cause, but would print the beginning again.
        Some(Err(Shortfall { written: 1.., .. })) => {
            linux::fail(b"vcode: the output took only part of the answer\n", 1)
        }
        _ => start.replace_with_part(program, &key, c"__errand"),
    }
}

/// `None` if this call is no errand, or no server is in reach.
fn dial(start: &Start) -> Option<Socket> {
    let is_sandboxed = start.variable(b"VCODE_MAILBOX=").is_some();
    (!is_sandboxed && errand::is_worth_trying(start.words())).then_some(())?;
    let home = start.variable(b"VCODE_HOME=").filter(|home| matches!(home, [b'/', ..]))?;
    Socket::connect(home, b"/run/socket", errand::PATIENCE_SECONDS)
}

fn make_key(key: &mut [u8]) -> Option<()> {
    linux::randomise(key)?;
    key.iter_mut().for_each(|byte| *byte = b'a' + *byte % 16);
    Some(())
}

/// Closes the socket, which may have the number of a closed standard stream.
fn ask(socket: Socket, start: &Start, key: &[u8]) -> Option<&'static [u8]> {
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
