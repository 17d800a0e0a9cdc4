//! Serving the mailboxes that [`crate::api::mailbox`] describes. Whoever can put a file in a tab's folder
//! is that tab's agent. All that is in there is the agent's doing, so none of it is followed or trusted.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{AtFlags, CWD, Dir, Mode, OFlags, mkfifoat, openat, unlinkat};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::unix::pipe;
use tokio::sync::Semaphore;
use tokio::task::{JoinHandle, spawn_blocking, spawn_local};

use super::http::{self, Door};
use super::line::Line;
use crate::api::LARGEST_REQUEST;
use crate::api::mailbox::{BELL, REPLY, REQUEST};
use crate::model::TabId;
use crate::workspace::{Changes, Workspace};

/// How many of one tab's calls are served at once. The rest stay in the folder until there is room.
const MOST_CALLS: usize = 64;
/// A request with its headers. What is cut from a longer one is never missed, since HTTP refuses it.
const LARGEST_FILE: u64 = LARGEST_REQUEST as u64 + 4_096;
/// How many of a folder's entries are looked at for each ring.
const MOST_ENTRIES: usize = 4_096;
const CHUNK: usize = 64 * 1024;

pub(super) struct Mailboxes {
    line: Line,
    served: HashMap<TabId, JoinHandle<()>>,
}

impl Mailboxes {
    /// Takes over those that the last server left, for their agents may be waiting.
    pub fn resume(line: Line, workspace: &Workspace) -> Self {
        let left = fs::read_dir(line.paths.mailboxes()).into_iter().flatten().flatten();
        let mut mailboxes = Self { line, served: HashMap::new() };
        for tab in left.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
            mailboxes.serve(tab);
        }
        mailboxes.remove_closed(workspace);
        mailboxes
    }

    pub fn follow(&mut self, changes: &Changes, workspace: &Workspace) {
        changes.mailboxes.iter().for_each(|&tab| self.serve(tab));
        if changes.overview {
            self.remove_closed(workspace);
        }
    }

    /// Takes no more requests. Those already taken are still answered.
    pub fn close(&mut self) {
        self.served.drain().for_each(|(_, task)| task.abort());
    }

    fn serve(&mut self, tab: TabId) {
        let (folder, line) = (self.line.paths.mailbox(tab), self.line.clone());
        let task = spawn_local(async move {
            if let Err(error) = answer_bell(folder, tab, line).await {
                crate::sys::log::note(format_args!("the mailbox of tab {tab} failed: {error}"));
            }
        });
        self.served.insert(tab, task).inspect(|earlier| earlier.abort());
    }

    fn remove_closed(&mut self, workspace: &Workspace) {
        for (tab, task) in self.served.extract_if(|&tab, _| workspace.tab(tab).is_none()) {
            task.abort();
            let folder = self.line.paths.mailbox(tab);
            spawn_blocking(move || fs::remove_dir_all(folder));
        }
    }
}

async fn answer_bell(path: PathBuf, tab: TabId, line: Line) -> io::Result<()> {
    let (folder, bell) = spawn_blocking(move || Folder::open(&path)).await??;
    let (folder, mut bell) = (Arc::new(folder), pipe::Receiver::from_file(bell)?);
    let room = Arc::new(Semaphore::new(MOST_CALLS));
    loop {
        let listed = folder.clone();
        for name in spawn_blocking(move || listed.requests()).await?.unwrap_or_default() {
            let (folder, place) = (folder.clone(), room.clone().acquire_owned().await);
            if let Ok((request, reply)) = spawn_blocking(move || folder.take(&name)).await? {
                let line = line.clone();
                spawn_local(async move { (relay(&request, reply, tab, line).await, place) });
            }
        }
        _ = bell.read(&mut [0; 512]).await?;
    }
}

/// Makes a connection of the file and the FIFO, which lasts until the answer or until the caller has gone.
async fn relay(request: &[u8], reply: File, tab: TabId, line: Line) -> io::Result<()> {
    let hangup = pipe::Sender::from_file(reply.try_clone()?)?;
    let mut reply = pipe::Sender::from_file(reply)?;
    let (mut caller, server) = tokio::io::duplex(CHUNK);
    spawn_local(http::serve(server, Door::Mailbox(tab), line));
    let exchange = async {
        // A request that is refused for its size is not read to its end.
        _ = caller.write_all(request).await;
        tokio::io::copy(&mut caller, &mut reply).await
    };
    tokio::select! {
        copied = exchange => copied.map(drop),
        gone = hangup.ready(Interest::ERROR) => gone.map(drop),
    }
}

struct Folder(OwnedFd);

impl Folder {
    const PLAINLY: OFlags = OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);

    /// Comes with a new bell, which is open for writing too so that it never reads as ended.
    fn open(path: &Path) -> io::Result<(Self, File)> {
        let folder = Self(openat(CWD, path, OFlags::DIRECTORY | Self::PLAINLY, Mode::empty())?);
        _ = unlinkat(&folder.0, BELL, AtFlags::empty());
        mkfifoat(&folder.0, BELL, Mode::RUSR | Mode::WUSR)?;
        let bell = folder.file(Path::new(BELL), OFlags::RDWR)?;
        Ok((folder, bell))
    }

    fn file(&self, name: &Path, access: OFlags) -> io::Result<File> {
        Ok(openat(&self.0, name, access | Self::PLAINLY, Mode::empty())?.into())
    }

    fn requests(&self) -> io::Result<Vec<PathBuf>> {
        let entries = Dir::read_from(&self.0)?.map_while(Result::ok).take(MOST_ENTRIES);
        let names = entries.filter_map(|entry| entry.file_name().to_str().ok().map(PathBuf::from));
        Ok(names.filter(|name| name.extension().is_some_and(|kind| kind == REQUEST)).collect())
    }

    /// Removes a request before it is served, so that it is served once at most. The FIFO is opened
    /// before that, so that a crash in between still tells the caller; it fails if the caller has gone.
    fn take(&self, name: &Path) -> io::Result<(Vec<u8>, File)> {
        let reply_name = name.with_extension(REPLY);
        let (reply, request) = (self.file(&reply_name, OFlags::WRONLY), self.file(name, OFlags::RDONLY));
        _ = unlinkat(&self.0, &reply_name, AtFlags::empty());
        unlinkat(&self.0, name, AtFlags::empty())?;
        let (reply, request, mut bytes) = (reply?, request?, Vec::new());
        if !request.metadata()?.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        request.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        Ok((bytes, reply))
    }
}
