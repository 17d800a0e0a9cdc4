//! Which notices a client's terminal is told of, and when. None is marked read by that: no terminal
//! says whether it showed one.

use std::time::{Duration, Instant};

use crate::api::Notice;
use crate::ui::{View, shows};
use crate::workspace::Workspace;

/// Notices that come within this long of a notification go out together as the next.
const BREATH: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Herald {
    /// The newest of each tab.
    held: Vec<Notice>,
    quiet_until: Option<Instant>,
}

impl Herald {
    pub fn hear(&mut self, notices: &[Notice], view: &View, workspace: &Workspace) {
        if view.is_solo() || (notices.is_empty() && self.held.is_empty()) {
            return;
        }
        notices.iter().for_each(|notice| self.hold(notice.clone()));
        let watched = view.watched(workspace).into_iter().filter_map(|id| workspace.tab(id));
        for tab in watched {
            self.held.retain(|notice| !shows(tab, &notice.address, &notice.project));
        }
    }

    fn hold(&mut self, notice: Notice) {
        self.held.retain(|older| older.address != notice.address);
        self.held.push(notice);
    }

    pub fn due(&self) -> Option<Instant> {
        (!self.held.is_empty()).then(|| self.quiet_until.unwrap_or_else(Instant::now))
    }

    /// The title and the text of the notification that is due.
    pub fn take(&mut self, now: Instant) -> Option<(String, String)> {
        if self.held.is_empty() || self.quiet_until.is_some_and(|until| now < until) {
            return None;
        }
        self.quiet_until = Some(now + BREATH);
        let headline = |notice: &Notice| format!("{}: {}", notice.title, notice.kind);
        Some(match &std::mem::take(&mut self.held)[..] {
            [only] => (headline(only), only.text.clone()),
            several => (
                format!("{} tabs have news", several.len()),
                several.iter().map(headline).collect::<Vec<_>>().join(" · "),
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::NoticeKind;

    #[test]
    fn a_burst_is_one_notification_at_once_and_one_for_all_the_rest() {
        let notice = |name: &str, kind| Notice {
            at: 0,
            address: name.to_owned().into(),
            title: name.into(),
            project: String::new(),
            kind,
            text: "Words".into(),
        };
        let (mut herald, now) = (Herald::default(), Instant::now());
        herald.hold(notice("a", NoticeKind::Done));
        assert_eq!(herald.take(now), Some(("a: done".into(), "Words".into())));
        herald.hold(notice("b", NoticeKind::NeedsYou));
        herald.hold(notice("c", NoticeKind::Failed));
        herald.hold(notice("b", NoticeKind::Done));
        assert_eq!((herald.take(now), herald.due()), (None, Some(now + BREATH)));
        assert_eq!(
            herald.take(now + BREATH),
            Some(("2 tabs have news".into(), "c: failed · b: done".into()))
        );
        assert_eq!(herald.due(), None);
    }
}
