//! What one client has on its screen, across all projects.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Axis, Layout, Project, ProjectId, TabId};

/// The open tabs of each project that has any, in order.
pub type Strips = BTreeMap<ProjectId, Vec<TabId>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrangement {
    pub front: ProjectId,
    /// A project with no tabs has no layout.
    layouts: BTreeMap<ProjectId, Layout>,
    pub commander_open: bool,
    /// There is room for only one pane.
    pub narrow: bool,
}

impl Default for Arrangement {
    fn default() -> Self {
        Self { front: Project::WORKTOP, layouts: BTreeMap::new(), commander_open: false, narrow: false }
    }
}

impl Arrangement {
    pub fn layout(&self) -> Option<&Layout> {
        self.layouts.get(&self.front)
    }

    pub fn layout_mut(&mut self) -> Option<&mut Layout> {
        self.layouts.get_mut(&self.front)
    }

    pub fn focus(&self) -> Option<TabId> {
        self.focus_in(self.front)
    }

    pub fn focus_in(&self, project: ProjectId) -> Option<TabId> {
        self.layouts.get(&project).map(Layout::focus)
    }

    /// The tabs whose panes are in sight.
    pub fn shown(&self) -> Vec<TabId> {
        match self.layout() {
            Some(layout) if self.narrow || layout.is_zoomed() => vec![layout.focus()],
            Some(layout) => layout.tabs(),
            None => Vec::new(),
        }
    }

    pub fn show(&mut self, project: ProjectId, tab: TabId) {
        self.bring_forward(project, tab).show(tab);
    }

    pub fn split(&mut self, project: ProjectId, axis: Axis, tab: TabId) {
        self.bring_forward(project, tab).split(axis, tab);
    }

    fn bring_forward(&mut self, project: ProjectId, tab: TabId) -> &mut Layout {
        self.front = project;
        self.commander_open = false;
        self.layouts.entry(project).or_insert_with(|| Layout::new(tab))
    }

    /// Follows a change in the strips: closed tabs lose their panes, and a project's last pane goes
    /// to the tab that stood beside its own. A project that gains its first tab shows it.
    pub fn follow(&mut self, before: &Strips, strips: &Strips) {
        self.layouts.retain(|project, _| strips.contains_key(project));
        for (project, strip) in strips {
            let Some(&last) = strip.last() else { continue };
            let layout = self.layouts.entry(*project).or_insert_with(|| Layout::new(last));
            for closed in layout.tabs().into_iter().filter(|tab| !strip.contains(tab)) {
                if !layout.close(closed) {
                    let place =
                        before.get(project).and_then(|before| before.iter().position(|tab| *tab == closed));
                    layout.show(place.and_then(|place| strip.get(place)).copied().unwrap_or(last));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tab_beside_a_closed_one_takes_its_pane() {
        let [a, b, c] = [1, 2, 3].map(TabId::new);
        let strips = |tabs: &[TabId]| Strips::from([(Project::WORKTOP, tabs.to_vec())]);
        let mut arrangement = Arrangement::default();
        arrangement.show(Project::WORKTOP, b);
        arrangement.follow(&strips(&[a, b, c]), &strips(&[a, c]));
        assert_eq!(arrangement.focus(), Some(c));
        arrangement.follow(&strips(&[a, c]), &strips(&[a]));
        assert_eq!(arrangement.focus(), Some(a));
        arrangement.follow(&strips(&[a]), &Strips::new());
        assert_eq!(arrangement.focus(), None);
    }
}
