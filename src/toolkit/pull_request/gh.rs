//! Asking GitHub's GraphQL API through `gh`, and telling its failures apart.

use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::Failure;
use crate::model::text;
use crate::sys::run::{self, Limits, Ran};

const LIMITS: Limits = Limits { time: Duration::from_secs(20), bytes: 16 << 20 };
/// `gh` sends these to hosts other than the one that they were set for.
const TOKENS: [&str; 4] = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
/// These would change what it prints.
const DRESSINGS: [&str; 4] = ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"];
/// In seconds. GitHub asks for at least a minute, and its limits last an hour.
const RATE_LIMIT_WAIT: (u64, u64) = (60, 3_600);

/// There is one only for a host that the user has signed in to.
pub(super) struct Gh<'a> {
    host: &'a str,
}

impl<'a> Gh<'a> {
    /// Sends no request, and keeps none of the token.
    pub fn signed_in_to(host: &'a str) -> Result<Self, Failure> {
        let gh = Self { host };
        let has_token =
            gh.run(["auth", "token"].map(String::from), &Limits { bytes: 0, ..LIMITS })?.succeeded();
        if has_token { Ok(gh) } else { Err(Failure::SignedOut { host: host.into() }) }
    }

    /// The `data` of the answer. Variables are strings or numbers, and null ones are left out.
    pub fn ask(&self, query: &str, variables: &[(&str, Value)]) -> Result<Value, Failure> {
        let field = |(name, value): &(&str, Value)| match value {
            Value::Null => None,
            Value::String(text) => Some(format!("--raw-field={name}={text}")),
            number => Some(format!("--field={name}={number}")),
        };
        let start = ["api", "graphql", "--include", &format!("--raw-field=query={query}")].map(String::from);
        let ran = self.run(start.into_iter().chain(variables.iter().filter_map(field)), &LIMITS)?;
        let silence = || Failure::Other(format!("`gh` failed: {}", text::one_line(&ran.stderr, 200)));
        Response::parse(&ran.stdout).ok_or_else(silence)?.data(self.host, text::now())
    }

    fn run(&self, args: impl IntoIterator<Item = String>, limits: &Limits) -> Result<Ran, Failure> {
        let mut gh = Command::new("gh");
        gh.args(args).args(["--hostname", self.host]).current_dir("/");
        gh.envs([("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1")]);
        let is_meant = self.host == "github.com"
            || std::env::var("GH_HOST").is_ok_and(|meant| meant.eq_ignore_ascii_case(self.host));
        for name in DRESSINGS.iter().chain(TOKENS.iter().filter(|_| !is_meant)) {
            gh.env_remove(name);
        }
        match run::run(gh, &[], limits) {
            Ok(ran) if ran.status.is_some() => Ok(ran),
            Ok(_) => Err(Failure::Other(format!("`gh` gave no answer in {} s", limits.time.as_secs()))),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Failure::NoGh),
            Err(error) => Err(Failure::Other(format!("cannot run `gh`: {error}"))),
        }
    }
}

/// What `gh api --include` prints.
struct Response<'a> {
    status: u16,
    head: &'a str,
    body: Value,
}

impl<'a> Response<'a> {
    fn parse(printed: &'a str) -> Option<Self> {
        let (head, body) = printed.split_once("\n\r\n")?;
        let status = head.split_whitespace().nth(1)?.parse().ok()?;
        Some(Self { status, head, body: serde_json::from_str(body).unwrap_or_default() })
    }

    fn number(&self, header: &str) -> Option<u64> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(header))?.1.trim().parse().ok()
    }

    fn data(mut self, host: &str, now: u64) -> Result<Value, Failure> {
        // A token that may read checks need not be one that may read their workflows' names.
        let matters = |error: &&Value| {
            error["path"].as_array().is_none_or(|path| path.iter().all(|step| step != "workflowRun"))
        };
        let error = self.body["errors"].as_array().and_then(|errors| errors.iter().find(matters));
        if self.status == 200 && error.is_none() && self.body["data"].is_object() {
            return Ok(self.body["data"].take());
        }
        let error = error.unwrap_or(&self.body);
        let message = error["message"].as_str().unwrap_or("no answer that can be read");
        let reset =
            self.number("x-ratelimit-reset").filter(|_| self.number("x-ratelimit-remaining") == Some(0));
        let wait = self.number("retry-after").max(reset.map(|reset| reset.saturating_sub(now)));
        Err(if self.status == 401 {
            Failure::SignedOut { host: host.into() }
        } else if error["type"] == "NOT_FOUND" {
            Failure::Missing
        } else if wait.is_some() || self.status == 429 || message.to_lowercase().contains("rate limit") {
            Failure::RateLimited {
                until: now + wait.unwrap_or(0).clamp(RATE_LIMIT_WAIT.0, RATE_LIMIT_WAIT.1),
            }
        } else {
            Failure::Other(format!("{host} answered {}: {}", self.status, text::one_line(message, 200)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(status: u16, headers: &str, body: &str) -> Result<Value, Failure> {
        Response::parse(&format!("HTTP/2.0 {status} X\n{headers}\r\n{body}")).unwrap().data("host", 1_000)
    }

    #[test]
    fn a_rate_limit_lasts_as_long_as_github_says_and_at_least_a_minute() {
        let spent = "X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 1900\r\n";
        let secondary = r#"{"message":"You have exceeded a secondary rate limit."}"#;
        for (status, headers, body, until) in [
            (200, spent, r#"{"errors":[{"type":"RATE_LIMITED"}]}"#, 1_900),
            (403, "Retry-After: 120\r\n", secondary, 1_120),
            (403, "X-Ratelimit-Remaining: 9\r\nX-Ratelimit-Reset: 1900\r\n", secondary, 1_060),
            (429, "Retry-After: 18446744073709551615\r\n", "", 4_600),
        ] {
            assert_eq!(data(status, headers, body), Err(Failure::RateLimited { until }));
        }
        assert!(data(200, spent, r#"{"data":{}}"#).is_ok());
    }

    #[test]
    fn half_an_answer_is_a_failure_unless_it_lacks_only_a_workflows_name() {
        let lacking =
            |field| format!(r#"{{"data":{{}},"errors":[{{"message":"No","path":[0,"{field}"]}}]}}"#);
        assert_eq!(data(200, "", &lacking("contexts")), Err(Failure::Other("host answered 200: No".into())));
        assert!(data(200, "", &lacking("workflowRun")).is_ok());
    }
}
