//! The ports that are on show, and whose they are.

mod door;
mod tickets;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::door::Door;
use super::requests::{Carried, invalid};
use super::{Caller, Conversation, Tab, Workspace};
use crate::api::preview::{Added, Link, PreviewInfo, PreviewReply, PreviewRequest, Serving};
use crate::api::{Refusal, RefusalKind, Reply};
use crate::model::{TabId, random_hex};
use crate::store::Store;
use crate::sys::descent::{self, Descent};
use crate::sys::process::Pid;
use crate::toolkit::preview::{self, Admission, Found, Site};

const FACT: &str = "previews";
const MOST_PREVIEWS: usize = 64;
const LONGEST_PATH: usize = 2000;

#[derive(Serialize, Deserialize)]
struct Preview {
    path: String,
    tab: Option<TabId>,
    key: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Previews {
    ports: BTreeMap<u16, Preview>,
    /// The port that the door took for want of a setting.
    door_port: Option<u16>,
    #[serde(skip)]
    door: Option<Door>,
    #[serde(skip)]
    admission: Arc<Admission>,
    /// The sites that are files, oldest first.
    #[serde(skip)]
    files: VecDeque<String>,
}

/// The process on each port, and how it descends from the keeper.
type Census = HashMap<u16, (Serving, Descent)>;

impl Previews {
    pub fn load(store: &Store) -> anyhow::Result<Self> {
        Ok(store.fact(FACT)?.unwrap_or_default())
    }

    fn find(&self, port: u16) -> Result<&Preview, Refusal> {
        self.ports.get(&port).ok_or_else(|| {
            RefusalKind::NotFound
                .because(format!("port {port} has no preview; `v-code preview {port}` makes one"))
        })
    }

    fn close_site(&mut self, name: &str) {
        self.admission.close(name);
        if self.admission.is_empty() {
            (self.door, self.door_port) = (None, None);
        }
    }
}

impl Workspace {
    /// Serves the stored previews, at the address that is set now.
    pub(super) fn resume_previews(&mut self) {
        self.close_previews(|workspace, port, _| workspace.is_api_port(port));
        for (port, preview) in &self.previews.ports {
            self.previews.admission.open(Site::port(*port, &preview.key));
        }
        if !self.previews.admission.is_empty()
            && let Err(refusal) = self.preview_door()
        {
            self.changes.complaints.push(refusal.message);
        }
    }

    pub(super) fn close_previews_of(&mut self, tab: TabId) {
        self.close_previews(|_, _, preview| preview.tab == Some(tab));
    }

    pub(super) fn preview_request(
        &mut self,
        caller: Caller,
        request: PreviewRequest,
    ) -> Result<Carried, Refusal> {
        match request {
            PreviewRequest::Open { target } => self.open_preview(caller, &target),
            PreviewRequest::List {} if self.previews.ports.is_empty() => {
                Ok(Carried::Done(Reply::Preview(PreviewReply::List(Vec::new()))))
            }
            PreviewRequest::List {} => {
                let ports = Vec::from_iter(self.previews.ports.keys().copied());
                Ok(Carried::after(
                    None,
                    move || census(&ports),
                    |workspace, census| {
                        let each =
                            |(port, preview): (&u16, _)| workspace.preview_info(*port, preview, &census);
                        Ok(Reply::Preview(PreviewReply::List(
                            workspace.previews.ports.iter().map(each).collect(),
                        )))
                    },
                ))
            }
            PreviewRequest::Add { port, path } => {
                let path = path.unwrap_or_default();
                if path.len() > LONGEST_PATH || path.starts_with("http://") || path.starts_with("https://") {
                    return Err(invalid(format!(
                        "--path takes a path such as /docs/, of at most {LONGEST_PATH} bytes"
                    )));
                }
                self.check_port(port)?;
                Ok(Carried::after(
                    None,
                    move || census(&[port]),
                    move |workspace, census| workspace.add_preview(caller, Link::new(port, &path), &census),
                ))
            }
            PreviewRequest::Close { port } => {
                let missing =
                    || format!("port {port} has no preview; `v-code preview list` shows those that do");
                let preview = self.previews.find(port).map_err(|refusal| refusal.kind.because(missing()))?;
                if matches!(caller, Caller::Agent(tab) if preview.tab != Some(tab)) {
                    return Err(RefusalKind::Forbidden.because(format!(
                        "the preview of port {port} is not this tab's; the user can run `vcode preview --close {port}`"
                    )));
                }
                self.close_previews(|_, each, _| each == port);
                Ok(Carried::DONE)
            }
        }
    }

    fn add_preview(
        &mut self,
        caller: Caller,
        Link { port, path }: Link,
        census: &Census,
    ) -> Result<Reply, Refusal> {
        let tab = caller.tab();
        if tab.is_some_and(|tab| self.tabs.get(tab).is_none()) {
            return Err(invalid("this tab has been closed"));
        }
        if self.previews.ports.len() >= MOST_PREVIEWS && !self.previews.ports.contains_key(&port) {
            return Err(invalid(format!(
                "there can be at most {MOST_PREVIEWS} previews; run `v-code preview --close PORT` first"
            )));
        }
        self.preview_door()?;
        let is_starter = tab.is_some() && self.serving(port, census).and_then(|it| it.started_by) == tab;
        let new = || Preview { path: path.clone(), tab, key: random_hex::<32>() };
        let preview = self.previews.ports.entry(port).or_insert_with(new);
        // Naming a port does not take its preview from another tab. Serving it does.
        if is_starter || preview.tab == tab {
            (preview.tab, preview.path) = (tab, path.clone());
        }
        self.previews.admission.open(Site::port(port, &preview.key));
        self.journal.fact(FACT, &self.previews);
        let info = self.preview_info(port, self.previews.find(port)?, census);
        Ok(Reply::Preview(PreviewReply::Added(Added {
            preview: PreviewInfo { link: Link { port, path }.to_string(), ..info },
            is_foreign: matches!(caller, Caller::Agent(_)) && !is_starter,
        })))
    }

    fn close_previews(&mut self, is_due: impl Fn(&Self, u16, &Preview) -> bool) {
        let due = self.previews.ports.iter().filter(|(port, preview)| is_due(self, **port, preview));
        for port in Vec::from_iter(due.map(|(port, _)| *port)) {
            self.previews.ports.remove(&port);
            self.previews.close_site(&port.to_string());
            self.journal.fact(FACT, &self.previews);
        }
    }

    /// Opens it if need be, or moves it to where the setting now says.
    fn preview_door(&mut self) -> Result<&Door, Refusal> {
        let setting = self.host.config.settings.preview_address;
        let door = match self.previews.door.take().filter(|door| door.setting == setting) {
            Some(door) => door,
            None => {
                let door = Door::open(setting, self.previews.door_port, &self.previews.admission)?;
                self.previews.door_port = setting.is_none().then(|| door.port());
                self.journal.fact(FACT, &self.previews);
                door
            }
        };
        Ok(self.previews.door.insert(door))
    }

    fn is_api_port(&self, port: u16) -> bool {
        self.host.api_url.parse::<hyper::Uri>().is_ok_and(|url| url.port_u16() == Some(port))
    }

    fn check_port(&self, port: u16) -> Result<(), Refusal> {
        let taken = |what: &str| {
            RefusalKind::Forbidden.because(format!(
                "port {port} {what}; serve the page on a free port, and run `v-code preview` with that"
            ))
        };
        if self.is_api_port(port) {
            return Err(taken("is VCode's own API"));
        }
        if self.previews.door.as_ref().is_some_and(|door| door.port() == port) {
            return Err(taken("is where VCode serves previews"));
        }
        match preview::locate(port) {
            Ok(Found::Ours(_)) => Ok(()),
            Ok(Found::AnotherUsers) => Err(taken("belongs to another user")),
            Ok(Found::Nothing) => Err(RefusalKind::NotFound.because(format!(
                "nothing listens on port {port} of 127.0.0.1 or ::1; start a server there, outside any sandbox, \
                 such as `python3 -m http.server {port} --bind 127.0.0.1`, and try again"
            ))),
            Err(error) => Err(RefusalKind::Internal.because(format!("cannot tell whose port {port} is: {error}"))),
        }
    }

    fn serving(&self, port: u16, census: &Census) -> Option<Serving> {
        let (serving, descent) = census.get(&port)?;
        let started = |tab: &&Tab| {
            tab.conversation().and_then(Conversation::warden).map(Descent::Through) == Some(*descent)
        };
        Some(Serving { started_by: self.tabs.iter().find(started).map(|tab| tab.id), ..serving.clone() })
    }

    fn preview_info(&self, port: u16, preview: &Preview, census: &Census) -> PreviewInfo {
        let link = Link::new(port, &preview.path).to_string();
        PreviewInfo { port, link, tab: preview.tab, process: self.serving(port, census) }
    }
}

fn census(ports: &[u16]) -> Census {
    let with_descent = |(port, serving): (u16, Serving)| {
        let descent = Pid::from_raw(serving.pid.cast_signed()).map_or(Descent::Unknown, descent::from_parent);
        (port, (serving, descent))
    };
    preview::processes(ports).into_iter().map(with_descent).collect()
}
