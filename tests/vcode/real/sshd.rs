//! A real `sshd` on loopback, whose logins land in a devbox and nowhere else.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::process::Child;

use crate::rig::{Devbox, Running, Terminal, found};

const SSHD: &str = "/usr/sbin/sshd";

/// Listens as inetd would, so that no other test can take the port before `sshd` has it.
pub struct Sshd<'a> {
    devbox: &'a Devbox,
    listener: TcpListener,
}

pub struct Connection {
    socket: TcpStream,
    sshd: Child,
}

impl<'a> Sshd<'a> {
    pub fn start(devbox: &'a Devbox) -> Self {
        devbox.add_tools(&["ssh", "ssh-keygen"]);
        let (home, keys) = (devbox.path("~/"), devbox.path("~/ssh"));
        let (home, keys) = (home.display(), keys.display());
        let env = shlex::try_join(Vec::from_iter(devbox.env()).iter().map(String::as_str)).unwrap();
        // The account's own shell runs the forced command, and must not read the real home's files.
        let server = format!(
            "HostKey {keys}/host\nAuthorizedKeysFile {keys}/user.pub\nAuthenticationMethods publickey\n\
             StrictModes no\nUsePAM no\nPermitUserRC no\nDisableForwarding yes\nSetEnv HOME={home}\n\
             ForceCommand cd {home} && exec /usr/bin/env -i {env} /bin/sh\n"
        );
        let client = format!(
            "IdentityFile {keys}/user\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n\
             UserKnownHostsFile {keys}/known_hosts\nStrictHostKeyChecking accept-new\n"
        );
        devbox.write("~/ssh/sshd_config", &server);
        devbox.write("~/ssh/config", &client);
        for key in ["host", "user"] {
            let mut keygen = devbox.command(format!("ssh-keygen -q -t ed25519 -N '' -f {keys}/{key}"));
            Running::start(&mut keygen).finish().ok();
        }
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { devbox, listener }
    }

    /// Runs `ssh -tt` in a new terminal, and waits for the prompt.
    pub fn log_in(&self) -> (Terminal<'a>, Connection) {
        let (keys, port) = (self.devbox.path("~/ssh"), self.listener.local_addr().unwrap().port());
        let keys = keys.display();
        let terminal = self.devbox.terminal(format!("ssh -tt -F {keys}/config -p {port} 127.0.0.1"));
        let (socket, _) = found("ssh to connect", || self.listener.accept().ok());
        let end = || OwnedFd::from(socket.try_clone().unwrap());
        let mut sshd = self.devbox.command(format!("{SSHD} -i -e -f {keys}/sshd_config -o LogLevel=ERROR"));
        let sshd = sshd.stdin(end()).stdout(end()).spawn().expect("this test needs sshd; see .ci/run");
        let connection = Connection { socket, sshd };
        terminal.sees("sh>");
        (terminal, connection)
    }
}

impl Connection {
    /// Breaks the link under both ends, with no goodbye from either.
    pub fn cut(self) {}
}

impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
        _ = self.sshd.wait();
    }
}
