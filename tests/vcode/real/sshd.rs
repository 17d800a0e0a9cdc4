//! A real `sshd` on loopback, whose logins land in a devbox and nowhere else.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::process::Child;

use crate::rig::{Devbox, Process, Running, Terminal, found};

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
        devbox.add_tools(&["ssh"]);
        configure(devbox, "");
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

/// Writes the keys and both ends' settings to `~/ssh`. A login runs `/bin/sh` with these arguments.
fn configure(devbox: &Devbox, arguments: &str) {
    devbox.add_tools(&["ssh-keygen"]);
    let (home, keys) = (devbox.path("~/"), devbox.path("~/ssh"));
    let (home, keys) = (home.display(), keys.display());
    let env = shlex::try_join(Vec::from_iter(devbox.env()).iter().map(String::as_str)).unwrap();
    // The account's own shell runs the forced command, and must not read the real home's files.
    let server = format!(
        "HostKey {keys}/host\nAuthorizedKeysFile {keys}/user.pub\nAuthenticationMethods publickey\n\
         StrictModes no\nUsePAM no\nPermitUserRC no\nDisableForwarding yes\nSetEnv HOME={home}\n\
         ForceCommand cd {home} && exec /usr/bin/env -i {env} /bin/sh {arguments}\n"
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
}

/// A second box, which `ssh far` reaches from the first through a real `sshd`.
pub struct Far<'a>(&'a Devbox);

impl<'a> Far<'a> {
    pub fn beside(near: &Devbox, far: &'a Devbox) -> Self {
        configure(far, "-c \"$SSH_ORIGINAL_COMMAND\"");
        let keys = far.path("~/ssh");
        let keys = keys.display();
        let daemon = format!("exec {SSHD} -i -e -f {keys}/sshd_config -o LogLevel=ERROR");
        far.write("~/ssh/answer", &format!("[ ! -e {keys}/down ] && echo $$ >> {keys}/daemons && {daemon}"));
        // `ssh` finds its settings by the account's home, which a test must not read.
        let ssh = which::which("ssh").unwrap();
        let options = format!("-F {keys}/config -o 'ProxyCommand=sh {keys}/answer'");
        near.install("ssh", &format!("exec {} {options} \"$@\"", ssh.display()));
        Self(far)
    }

    /// Breaks every link, with no goodbye.
    pub fn cut(&self) {
        self.take_daemons().into_iter().filter(|each| each.is_alive()).for_each(Process::kill);
    }

    /// The processes that serve the links made since the last call.
    pub fn take_daemons(&self) -> Vec<Process> {
        let daemons = self.0.read("~/ssh/daemons").unwrap();
        self.0.write("~/ssh/daemons", "");
        let daemons = daemons.lines().map(|pid| Process::new(pid.parse().unwrap()));
        let living = daemons.filter(|daemon| daemon.is_alive());
        living.flat_map(|daemon| daemon.children().into_iter().chain([daemon])).collect()
    }

    pub fn go_down(&self) {
        self.0.write("~/ssh/down", "");
        self.cut();
    }

    pub fn come_up(&self) {
        std::fs::remove_file(self.0.path("~/ssh/down")).unwrap();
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
