//! The policy in force, for the user to read.

use super::Place;
use super::rules::rule::Effect;

impl Place {
    pub fn report(&self) -> String {
        let (book, survey) = (self.rulebook(), self.survey());
        let rules = |effect| book.rules.iter().filter(move |rule| rule.effect == effect);
        let lines = |effect| rules(effect).map(|rule| format!("{rule}  ({})", rule.place)).collect();
        let sections: [(_, Vec<_>); 5] = [
            ("Denied", lines(Effect::Deny)),
            ("Allowed", lines(Effect::Allow)),
            ("Hooks", book.hooks.iter().map(|hook| format!("{hook}  ({})", hook.place)).collect()),
            (
                "Off until `vcode project trust`",
                survey.untrusted.into_iter().map(|claim| claim.words).collect(),
            ),
            ("Problems", survey.problems),
        ];
        let section = |(title, lines): (&str, Vec<String>)| {
            (!lines.is_empty()).then(|| format!("{title}\n  {}\n", lines.join("\n  ")))
        };
        let report: String = sections.into_iter().filter_map(section).collect();
        if report.is_empty() { "No rules and no hooks.\n".into() } else { report }
    }

    /// Words about files, with their paths as short as they can be from here.
    pub fn shortened(&self, words: &str) -> String {
        let (root, home) = (self.root.display(), self.paths.user_home().display());
        words.replace(&format!("{root}/"), "").replace(&format!("{home}/"), "~/")
    }
}
