//! Accepting connections, and telling attaching clients from callers of the API.

use std::io;
use std::net::TcpListener;
use std::os::fd::AsFd;
use std::os::unix::net::UnixListener;
use std::time::Duration;

use rustix::net::{RecvFlags, recv};
use rustix::process::{Pid, getuid};
use tokio::io::{AsyncRead, AsyncWrite, Interest};
use tokio::net::UnixStream;
use tokio::task::{spawn_local, yield_now};
use tokio::time::timeout;

use super::capacity::{self, MOST_ON_LOOPBACK, MOST_ON_SOCKET, Place, Places, TIME_TO_LEAVE, TIME_TO_SEND};
use super::http::{self, Door};
use super::line::Line;
use super::{Attachment, Event, SeatId};
use crate::api::attach::{self, Hello, Opening, ToClient};
use crate::api::{errand, link};
use crate::sys::channel;
use crate::sys::descent::{self, Descent};
use crate::workspace::Credentials;

/// Accepting fails when descriptors run out, and would then fail again at once.
const AFTER_FAILURE: Duration = Duration::from_millis(100);

pub(super) fn listen(
    unix: UnixListener,
    loopback: TcpListener,
    line: Line,
) -> io::Result<impl Future<Output = ()>> {
    unix.set_nonblocking(true)?;
    loopback.set_nonblocking(true)?;
    let (unix, loopback) =
        (tokio::net::UnixListener::from_std(unix)?, tokio::net::TcpListener::from_std(loopback)?);
    let (on_socket, on_loopback) = (Places::new(MOST_ON_SOCKET), Places::new(MOST_ON_LOOPBACK));
    Ok(async move {
        for number in 0.. {
            let accepted = tokio::select! {
                accepted = unix.accept() => accepted.map(|(socket, _)| {
                    on_socket.take().map(|place| spawn_local(greet(socket, place, SeatId(number), line.clone())));
                }),
                accepted = loopback.accept() => accepted.map(|(socket, _)| {
                    on_loopback.take().map(|place| spawn_local(attend(socket, place, Door::Loopback, line.clone())));
                }),
            };
            if accepted.is_err() {
                tokio::time::sleep(AFTER_FAILURE).await;
            }
        }
    })
}

async fn attend(stream: impl AsyncRead + AsyncWrite + Unpin, place: Place, door: Door, line: Line) {
    match &place.refusal {
        Some(refusal) => capacity::turn_away(stream, refusal).await,
        None => http::serve(stream, door, line).await,
    }
}

async fn greet(socket: UnixStream, place: Place, seat: SeatId, line: Line) -> io::Result<()> {
    let peer = socket.peer_cred()?;
    if peer.uid() != getuid().as_raw() {
        return Ok(());
    }
    let descent = peer.pid().and_then(Pid::from_raw).map_or(Descent::Unrelated, descent::from_parent);
    let mut first = [0];
    let peek = socket.async_io(Interest::READABLE, || Ok(recv(&socket, &mut first, RecvFlags::PEEK)?));
    timeout(if place.refusal.is_some() { TIME_TO_LEAVE } else { TIME_TO_SEND }, peek).await??;
    if first == [link::FIRST_BYTE] {
        line.send(Event::Link(Credentials::Local { descent, token: None }, socket));
        return Ok(());
    }
    if first == [errand::FIRST_BYTE] {
        if place.refusal.is_none() {
            super::errand::run(socket, descent, &line).await;
        }
        return Ok(());
    }
    if first != [attach::FIRST_BYTE] {
        attend(socket, place, Door::Socket(descent), line).await;
        return Ok(());
    }

    let channel = std::os::unix::net::UnixStream::from(socket.as_fd().try_clone_to_owned()?);
    let mut receiver = channel::Receiver::default();
    let Some(hello) = socket.async_io(Interest::READABLE, || receiver.receive::<Hello>(&channel)).await?
    else {
        return Ok(());
    };
    if let Some(refusal) = &place.refusal {
        return channel::send(&channel, &ToClient::Refused(refusal.message.clone()), &[]);
    }
    let (terminal, credentials) = (receiver.take_fd()?, Credentials::Local { descent, token: None });
    // A new tab needs the latest settings and agents. A screen can catch up with them after its first frame.
    let opens_tab = matches!(hello.opening, Opening::New(_));
    if opens_tab {
        line.refresh_setup().await;
    }
    line.send(Event::Attach(Box::new(Attachment {
        seat,
        credentials,
        hello,
        socket: channel.try_clone()?,
        terminal,
    })));
    if !opens_tab {
        yield_now().await;
        line.refresh_setup().await;
    }
    while let Ok(Some(message)) = socket.async_io(Interest::READABLE, || receiver.receive(&channel)).await {
        line.send(Event::FromClient(seat, Some(message)));
    }
    line.send(Event::FromClient(seat, None));
    Ok(())
}
