//! Who may see what. A ticket works once, and buys a pass: a signed cookie for one site.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tokio::sync::watch;

use super::Shot;
use crate::model::random_hex;

/// Long enough to set up a tunnel.
pub const TICKET_LIFE: Duration = Duration::from_secs(5 * 60);
const PASS_LIFE: Duration = Duration::from_secs(24 * 60 * 60);
pub(super) const TICKET_PATH: &str = "/.vcode/t/";

pub enum Source {
    Port(u16),
    File(Shot),
}

pub struct Site {
    /// Fit for a host name and for a cookie.
    pub name: String,
    pub source: Source,
    /// Signs its passes, which therefore last across a restart and end with the site.
    key: String,
    is_closed: watch::Sender<bool>,
}

struct Ticket {
    site: Arc<Site>,
    page: String,
    expiry: SystemTime,
}

#[derive(Default)]
struct Book {
    sites: HashMap<String, Arc<Site>>,
    tickets: HashMap<blake3::Hash, Ticket>,
}

/// Shared by the workspace, which opens sites and issues tickets, and the proxy, which honours them.
#[derive(Default)]
pub struct Admission(Mutex<Book>);

impl Site {
    pub fn port(port: u16, key: &str) -> Self {
        Self::new(port.to_string(), Source::Port(port), key.into())
    }

    pub fn file(shot: Shot) -> Self {
        Self::new(format!("file-{}", random_hex::<4>()), Source::File(shot), random_hex::<32>())
    }

    fn new(name: String, source: Source, key: String) -> Self {
        Self { name, source, key, is_closed: watch::Sender::new(false) }
    }

    /// How all its paths begin. A file keeps to its own, so that it can share an address with a page.
    pub fn root(&self) -> String {
        match self.source {
            Source::Port(_) => "/".into(),
            Source::File(_) => format!("/.vcode/{}/", self.name),
        }
    }

    /// Runs `work` as a task that ends, at the latest, with the site.
    pub(super) fn spawn(&self, work: impl Future + Send + 'static) {
        let mut is_closed = self.is_closed.subscribe();
        tokio::spawn(async move {
            tokio::select! {
                _ = work => {}
                _ = is_closed.wait_for(|is_closed| *is_closed) => {}
            }
        });
    }

    pub(super) fn pass(&self, now: SystemTime) -> String {
        let expiry = seconds(now + PASS_LIFE);
        format!("{}.{expiry}.{}", self.name, self.signature(expiry))
    }

    fn signature(&self, expiry: u64) -> blake3::Hash {
        blake3::keyed_hash(blake3::hash(self.key.as_bytes()).as_bytes(), &expiry.to_be_bytes())
    }
}

impl Admission {
    fn book(&self) -> MutexGuard<'_, Book> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A site of that name that is open already stays as it is.
    pub fn open(&self, site: Site) {
        self.book().sites.entry(site.name.clone()).or_insert_with(|| Arc::new(site));
    }

    /// Voids its tickets and passes, and cuts its connections.
    pub fn close(&self, name: &str) {
        let mut book = self.book();
        book.tickets.retain(|_, ticket| ticket.site.name != name);
        if let Some(site) = book.sites.remove(name) {
            site.is_closed.send_replace(true);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.book().sites.is_empty()
    }

    /// The path that leads, once, to this page of the site.
    pub fn issue(&self, name: &str, page: String, now: SystemTime) -> Option<String> {
        let (mut book, secret) = (self.book(), random_hex::<16>());
        let ticket = Ticket { site: book.sites.get(name)?.clone(), page, expiry: now + TICKET_LIFE };
        book.tickets.retain(|_, ticket| now < ticket.expiry);
        book.tickets.insert(blake3::hash(secret.as_bytes()), ticket);
        Some(format!("{TICKET_PATH}{secret}"))
    }

    pub(super) fn redeem(&self, secret: &str, now: SystemTime) -> Option<(Arc<Site>, String)> {
        let ticket = self.book().tickets.remove(&blake3::hash(secret.as_bytes()))?;
        (now < ticket.expiry).then_some((ticket.site, ticket.page))
    }

    pub(super) fn admit(&self, pass: &str, now: SystemTime) -> Option<Arc<Site>> {
        let mut parts = pass.splitn(3, '.');
        let site = self.book().sites.get(parts.next()?)?.clone();
        let expiry = parts.next()?.parse().ok()?;
        // Hashes compare in constant time.
        let is_signed = blake3::Hash::from_hex(parts.next()?).ok()? == site.signature(expiry);
        (is_signed && seconds(now) < expiry).then_some(site)
    }
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tickets_and_passes_run_out() {
        let (admission, now) = (Admission::default(), SystemTime::now());
        admission.open(Site::port(80, "key"));
        let ticket = || admission.issue("80", "/".into(), now).unwrap().replace(TICKET_PATH, "");
        assert!(admission.redeem(&ticket(), now + TICKET_LIFE).is_none());
        let pass = admission.redeem(&ticket(), now + TICKET_LIFE / 2).unwrap().0.pass(now);
        assert!(admission.admit(&pass, now + PASS_LIFE / 2).is_some());
        assert!(admission.admit(&pass, now + PASS_LIFE).is_none());
    }

    #[test]
    fn a_pass_fits_no_other_site_and_cannot_be_prolonged() {
        let (admission, now) = (Admission::default(), SystemTime::now());
        admission.open(Site::port(80, "key"));
        admission.open(Site::port(81, "another"));
        let pass = Site::port(80, "key").pass(now);
        assert!(admission.admit(&pass, now).is_some());
        for altered in ["81.", "80.9"] {
            assert!(admission.admit(&pass.replacen("80.", altered, 1), now).is_none());
        }
    }
}
