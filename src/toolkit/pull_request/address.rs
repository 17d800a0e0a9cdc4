//! Which pull request a URL names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::model::text;

const LONGEST_NAME: usize = 253;

/// Each part is in lower case, and safe as it is in an argument or a message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    host: String,
    pub(super) owner: String,
    pub(super) repository: String,
    pub(super) number: i32,
}

impl Address {
    pub fn host(&self) -> &str {
        &self.host
    }

    /// Such as `acme/site#7`.
    pub fn short(&self) -> String {
        format!("{}/{}#{}", self.owner, self.repository, self.number)
    }

    fn parse(url: &str) -> Option<Self> {
        let url = url.trim().split(['?', '#']).next()?.to_ascii_lowercase();
        let rest = ["https://", "http://"].iter().find_map(|scheme| url.strip_prefix(scheme)).unwrap_or(&url);
        let [host, owner, repository, "pull", number, ..] = rest.split('/').collect::<Vec<_>>()[..] else {
            return None;
        };
        let host = if host == "www.github.com" { "github.com" } else { host };
        let is_valid = [host, owner, repository].into_iter().all(is_name)
            && !host.starts_with(['-', '.'])
            && !borrows_sign_in(host);
        let number = number.parse().ok().filter(|number| is_valid && *number > 0)?;
        Some(Self { host: host.into(), owner: owner.into(), repository: repository.into(), number })
    }
}

fn is_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// `gh` would send such a host the token of the domain above it.
fn borrows_sign_in(host: &str) -> bool {
    host.ends_with(".github.com")
        || host.ends_with(".github.localhost")
        || host.strip_suffix(".ghe.com").is_some_and(|tenant| tenant.contains('.'))
}

impl FromStr for Address {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        Self::parse(url).ok_or_else(|| {
            format!(
                "`{}` is not a pull request's URL, which looks like https://github.com/OWNER/REPO/pull/7; \
                 `gh pr view --json url` prints this branch's",
                text::one_line(url, 120)
            )
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "https://{}/{}/{}/pull/{}", self.host, self.owner, self.repository, self.number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_of_a_pull_request_names_the_same_one() {
        for url in [
            "https://github.com/acme/site/pull/7",
            " http://www.GitHub.com/Acme/Site/pull/7/files?w=1\n",
            "github.com/acme/site/pull/7#issuecomment-1",
        ] {
            assert_eq!(Address::parse(url).unwrap().to_string(), "https://github.com/acme/site/pull/7");
        }
    }

    #[test]
    fn what_is_no_pull_request_or_hides_its_host_is_refused() {
        for url in [
            "7",
            "https://github.com/acme/site/issues/7",
            "https://github.com/acme/site/pull/0",
            "https://github.com/acme/site/pull/99999999999",
            "https://github.com/acme/{repo}/pull/7",
            "https://github.com@other.test/acme/site/pull/7",
            "https://github.com:8443/acme/site/pull/7",
            "https://other.github.com/acme/site/pull/7",
            "https://other.acme.ghe.com/acme/site/pull/7",
            "--hostname/acme/site/pull/7",
        ] {
            assert_eq!(Address::parse(url), None, "{url}");
        }
    }
}
