//! What the runner needs of the kernel, behind safe functions.

use core::arch::{asm, naked_asm};
use core::ffi::CStr;
use core::slice;

use crate::errand::fill;

enum Call {
    Read = 0,
    Write = 1,
    Close = 3,
    Mmap = 9,
    Sigaction = 13,
    Socket = 41,
    Connect = 42,
    SetSockOpt = 54,
    Execve = 59,
    ExitGroup = 231,
    GetRandom = 318,
}

type Errno = usize;
pub const BROKEN_PIPE: Errno = 32;

/// Safe only if the arguments are what the call's manual asks for.
unsafe fn call<const N: usize>(call: Call, arguments: [usize; N]) -> Result<usize, Errno> {
    let [a, b, c, d, e, f] = core::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
    let result: isize;
    // SAFETY: the kernel changes only these registers, and the memory that the caller gives it.
    unsafe {
        asm!("syscall", inlateout("rax") call as isize => result, lateout("rcx") _, lateout("r11") _,
            in("rdi") a, in("rsi") b, in("rdx") c, in("r10") d, in("r8") e, in("r9") f, options(nostack));
    }
    result.try_into().or(Err(result.unsigned_abs()))
}

/// The stack as the kernel leaves it: a count, that many arguments, null, the environment, and null.
#[repr(transparent)]
pub struct Start(*mut *const u8);

// SAFETY: no start-up code of a library's is linked, and the stack is aligned for a call.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    extern "C" fn enter(start: Start) -> ! {
        crate::main(start)
    }
    naked_asm!("mov rdi, rsp", "call {}", sym enter)
}

impl Start {
    fn arguments(&self) -> *mut *const u8 {
        self.0.wrapping_add(1)
    }

    fn environment(&self) -> *mut *const u8 {
        // SAFETY: the count is there.
        self.arguments().wrapping_add(unsafe { *self.0 }.addr() + 1)
    }

    fn strings<'a>(list: *const *const u8) -> impl Iterator<Item = &'a [u8]> {
        // SAFETY: null ends both lists and NUL each string, and they last as long as the process.
        let strings = (0..).map_while(move |at| unsafe {
            let string = Some(*list.add(at)).filter(|string| !string.is_null())?;
            Some(slice::from_raw_parts(string, (0..).take_while(|&at| *string.add(at) != 0).count()))
        });
        // Asked again after the null, it would read on.
        strings.fuse()
    }

    /// The arguments after the program's name.
    pub fn words(&self) -> impl Iterator<Item = &[u8]> {
        Self::strings(self.arguments()).skip(1)
    }

    /// The rest of the entry of the environment that starts so.
    pub fn variable(&self, start: &[u8]) -> Option<&[u8]> {
        let mut entries =
            Self::strings(self.environment()).filter_map(|entry| entry.split_at_checked(start.len()));
        entries.find(|(head, _)| head.iter().eq(start)).map(|(_, rest)| rest)
    }

    pub fn replace_with(self, program: &[u8]) -> ! {
        execute(program, self.arguments(), self.environment())
    }

    /// The program gets `name` for its own, which NUL must end, and `part` before our words.
    pub fn replace_with_part(self, program: &[u8], name: &[u8], part: &CStr) -> ! {
        let environment = self.environment();
        // SAFETY: these are the places of the count and of our name, which nothing reads again.
        unsafe { self.0.cast::<[*const u8; 2]>().write([name.as_ptr(), part.as_ptr().cast()]) };
        execute(program, self.0, environment)
    }
}

fn execute(program: &[u8], arguments: *mut *const u8, environment: *mut *const u8) -> ! {
    // SAFETY: the kernel only reads them.
    _ = unsafe { call(Call::Execve, [program.as_ptr() as usize, arguments as usize, environment as usize]) };
    fail(b"v-code: cannot run VCode's program; put it back, or run `vcode server restart`\n", 127)
}

pub fn fail(message: &[u8], code: u8) -> ! {
    _ = write(2, message);
    exit(code)
}

pub fn exit(code: u8) -> ! {
    loop {
        // SAFETY: it takes no pointer.
        _ = unsafe { call(Call::ExitGroup, [code.into()]) };
    }
}

/// As in the whole program, a closed pipe is to be an error and not a signal.
pub fn ignore_broken_pipes() {
    let (sigpipe, ignore, size_of_mask) = (13, [1_usize, 0, 0, 0], 8);
    // SAFETY: that is a `sigaction` with no handler.
    _ = unsafe { call(Call::Sigaction, [sigpipe, ignore.as_ptr() as usize, 0, size_of_mask]) };
}

pub struct Shortfall {
    pub written: usize,
    pub cause: Errno,
}

pub fn print(text: &[u8]) -> Result<(), Shortfall> {
    write(1, text)
}

fn write(file: usize, bytes: &[u8]) -> Result<(), Shortfall> {
    let mut written = 0;
    while let Some(rest @ [_, ..]) = bytes.get(written..) {
        // SAFETY: it reads that slice.
        let count = unsafe { call(Call::Write, [file, rest.as_ptr() as usize, rest.len()]) };
        written += count.map_err(|cause| Shortfall { written, cause })?;
    }
    Ok(())
}

/// For up to 256 bytes, which the kernel always gives whole.
pub fn randomise(bytes: &mut [u8]) -> Option<()> {
    // SAFETY: it writes within that slice.
    unsafe { call(Call::GetRandom, [bytes.as_mut_ptr() as usize, bytes.len()]) }.ok().map(drop)
}

pub fn allocate(length: usize) -> Option<&'static mut [u8]> {
    let (readable_and_writable, private_and_anonymous) = (0x3, 0x22);
    // SAFETY: the memory is new and zeroed, and is never given back.
    unsafe {
        let start =
            call(Call::Mmap, [0, length, readable_and_writable, private_and_anonymous, usize::MAX]).ok()?;
        Some(slice::from_raw_parts_mut(start as *mut u8, length))
    }
}

pub struct Socket(usize);

impl Socket {
    /// No wait to receive lasts longer than `seconds`.
    pub fn connect(folder: &[u8], name: &[u8], seconds: u64) -> Option<Self> {
        let (unix, stream, sol_socket, so_rcvtimeo) = (1_u16, 1, 1, 20);
        let (mut address, time) = ([0; 110], [seconds, 0]);
        let length = fill(&mut address, unix.to_ne_bytes().iter().chain(folder).chain(name))?;
        // SAFETY: these are a `timeval` and a `sockaddr_un`, with their lengths.
        unsafe {
            let socket = Self(call(Call::Socket, [unix.into(), stream]).ok()?);
            let timeout = [socket.0, sol_socket, so_rcvtimeo, time.as_ptr() as usize, size_of_val(&time)];
            call(Call::SetSockOpt, timeout).ok()?;
            call(Call::Connect, [socket.0, address.as_ptr() as usize, length]).ok().and(Some(socket))
        }
    }

    pub fn send(&self, bytes: &[u8]) -> Option<()> {
        write(self.0, bytes).ok()
    }

    /// `None` at the end too.
    pub fn receive(&self, room: &mut [u8]) -> Option<usize> {
        // SAFETY: it writes within that slice.
        unsafe { call(Call::Read, [self.0, room.as_mut_ptr() as usize, room.len()]) }
            .ok()
            .filter(|&count| count > 0)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer.
        _ = unsafe { call(Call::Close, [self.0]) };
    }
}
