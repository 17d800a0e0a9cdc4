//! Asks the kernel whose socket a connection would reach, as in sock_diag(7).
//! That takes microseconds, where reading `/proc/net/tcp` takes milliseconds.

use std::io;
use std::net::SocketAddr;

/// The user who listens at `address`, be it through a wildcard.
#[cfg(target_os = "linux")]
pub(super) fn of_listener(address: SocketAddr) -> io::Result<Option<u32>> {
    use std::net::IpAddr;

    use rustix::io::Errno;
    use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

    const SOCK_DIAG_BY_FAMILY: u16 = 20;
    const NLM_F_REQUEST: u16 = 1;
    const IPPROTO_TCP: u8 = 6;
    /// The sizes of `nlmsghdr` and `inet_diag_req_v2`, and where `inet_diag_msg` has its user.
    const HEADER: usize = 16;
    const QUERY: usize = 56;
    const USER_AT: usize = 64;

    let (family, ip) = match address.ip() {
        IpAddr::V4(ip) => (AddressFamily::INET, [&ip.octets()[..], &[0; 12]].concat()),
        IpAddr::V6(ip) => (AddressFamily::INET6, ip.octets().into()),
    };
    let request: [&[u8]; _] = [
        &((HEADER + QUERY) as u32).to_ne_bytes(),
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &NLM_F_REQUEST.to_ne_bytes(),
        &[0; 8], // Sequence and sender.
        &[family.as_raw() as u8, IPPROTO_TCP, 0, 0],
        &[0xff; 4], // In any state.
        &address.port().to_be_bytes(),
        &[0; 2], // No peer's port.
        &ip,
        &[0; 20],   // No peer's address, and any interface.
        &[0xff; 8], // No cookie.
    ];
    let socket = net::socket_with(
        AddressFamily::NETLINK,
        SocketType::DGRAM,
        SocketFlags::CLOEXEC,
        Some(netlink::SOCK_DIAG),
    )?;
    net::send(&socket, &request.concat(), SendFlags::empty())?;
    let mut reply = [0; 512];
    // The kernel has answered by the time that `send` returns.
    net::recv(&socket, &mut reply, RecvFlags::DONTWAIT)?;
    let word = |at: usize| std::array::from_fn(|byte| reply[HEADER + at + byte]);
    if reply[4..6] == SOCK_DIAG_BY_FAMILY.to_ne_bytes() {
        return Ok(Some(u32::from_ne_bytes(word(USER_AT))));
    }
    match -i32::from_ne_bytes(word(0)) {
        error if error == Errno::NOENT.raw_os_error() => Ok(None),
        error => Err(io::Error::from_raw_os_error(error)),
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn of_listener(_: SocketAddr) -> io::Result<Option<u32>> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "previews need Linux"))
}
