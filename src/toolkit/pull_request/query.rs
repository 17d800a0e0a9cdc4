//! Reading a pull request's checks and reviews, page by page, and picking out its problems.

use std::collections::BTreeMap;

use serde_json::Value;

use super::gh::Gh;
use super::problem::Kind;
use super::{Address, Failure, Problem, Standing};
use crate::model::text;

const QUERY: &str = include_str!("query.graphql");
const MOST_PAGES: usize = 10;
/// A cancelled run is left out: a newer one usually took its place.
const FAILED: [&str; 5] = ["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED"];

/// What has been read of one of the query's two lists.
#[derive(Default)]
struct Pages {
    nodes: Vec<Value>,
    cursor: Value,
}

impl Pages {
    /// Says whether there is more.
    fn add(&mut self, page: &Value) -> bool {
        self.nodes.extend_from_slice(list(&page["nodes"]));
        // The page after the last is empty, and has no cursor.
        if page["pageInfo"]["endCursor"].is_string() {
            self.cursor = page["pageInfo"]["endCursor"].clone();
        }
        page["pageInfo"]["hasNextPage"] == true
    }
}

pub(super) fn standing(gh: &Gh<'_>, address: &Address) -> Result<Standing, Failure> {
    let (mut checks, mut reviews, mut pull) = (Pages::default(), Pages::default(), Value::Null);
    for _ in 0..MOST_PAGES {
        let variables = [
            ("owner", address.owner.as_str().into()),
            ("name", address.repository.as_str().into()),
            ("number", address.number.into()),
            ("checks", checks.cursor.clone()),
            ("reviews", reviews.cursor.clone()),
        ];
        let page = gh.ask(QUERY, &variables)?["repository"]["pullRequest"].clone();
        match page["state"].as_str() {
            None => return Err(Failure::Missing),
            Some("MERGED") => return Ok(Standing::Merged),
            Some("CLOSED") => return Ok(Standing::Closed),
            Some(_) if !pull.is_null() && pull["headRefOid"] != page["headRefOid"] => {
                (checks, reviews, pull) = (Pages::default(), Pages::default(), page);
                continue;
            }
            Some(_) => pull = page,
        }
        // Just after a push, the list of commits may still end with the one before.
        let last = &pull["commits"]["nodes"][0]["commit"];
        let more_checks =
            last["oid"] == pull["headRefOid"] && checks.add(&last["statusCheckRollup"]["contexts"]);
        if !(reviews.add(&pull["latestOpinionatedReviews"]) || more_checks) {
            break;
        }
    }
    let commit: String =
        string(&pull["headRefOid"]).chars().filter(char::is_ascii_hexdigit).take(12).collect();
    let conflict = (pull["mergeable"] == "CONFLICTING").then(|| {
        let words = format!("The branch conflicts with {}.", string(&pull["baseRefName"]));
        Problem::new(Kind::Conflict, format!("{commit} conflict"), &words)
    });
    let problems = conflict
        .into_iter()
        .chain(reviews.nodes.iter().filter_map(change_request))
        .chain(failed_checks(&checks.nodes, &commit))
        .collect();
    Ok(Standing::Open { commit, problems })
}

fn failed_checks(checks: &[Value], commit: &str) -> Vec<Problem> {
    let (statuses, mut runs): (Vec<_>, Vec<_>) =
        checks.iter().partition(|check| check["__typename"] == "StatusContext");
    // A commit keeps the runs that were repeated, and only the newest of each counts.
    runs.sort_by_key(|run| run["databaseId"].as_u64());
    let newest: BTreeMap<_, _> = runs.into_iter().map(|run| (run_name(run), run)).collect();
    let failed = |id: &Value, name: &str, result: &Value, details: &[&Value]| {
        FAILED.contains(&string(result)).then(|| {
            let heading = format!("Check {name}: {}", string(result).to_lowercase());
            let words = paragraph(heading, details.iter().map(|detail| string(detail).into()));
            Problem::new(Kind::Check, format!("{commit} {id}"), &words)
        })
    };
    let runs = newest.iter().map(|(name, run)| {
        failed(
            &run["databaseId"],
            name,
            &run["conclusion"],
            &[&run["detailsUrl"], &run["title"], &run["summary"]],
        )
    });
    let statuses = statuses.iter().map(|status| {
        let name = &status["context"];
        failed(name, string(name), &status["state"], &[&status["targetUrl"], &status["description"]])
    });
    runs.chain(statuses).flatten().collect()
}

fn run_name(run: &Value) -> String {
    let (name, workflow_run) = (string(&run["name"]), &run["checkSuite"]["workflowRun"]);
    match workflow_run["workflow"]["name"].as_str() {
        Some(workflow) => format!("{workflow} / {name} ({})", string(&workflow_run["event"])),
        None => name.into(),
    }
}

fn change_request(review: &Value) -> Option<Problem> {
    (review["state"] == "CHANGES_REQUESTED").then(|| {
        let author = review["author"]["login"].as_str().unwrap_or("a deleted account");
        let role = string(&review["authorAssociation"]).to_lowercase();
        let comments = list(&review["comments"]["nodes"]);
        let comment = |comment: &Value| {
            let line = comment["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
            format!("{}{line}: {}", string(&comment["path"]), string(&comment["body"]))
        };
        let unread =
            (review["comments"]["totalCount"].as_u64().unwrap_or(0) as usize).saturating_sub(comments.len());
        let details = [&review["url"], &review["body"]].map(|part| string(part).into()).into_iter();
        let details = details
            .chain(comments.iter().map(comment))
            .chain((unread > 0).then(|| format!("and {}", text::counted(unread, "more comment"))));
        let words =
            paragraph(format!("Changes requested by {author} (role in the repository: {role})"), details);
        Problem::new(Kind::ChangeRequest, string(&review["id"]).into(), &words)
    })
}

fn paragraph(heading: String, details: impl Iterator<Item = String>) -> String {
    details.filter(|detail| !detail.is_empty()).fold(heading, |words, detail| words + "\n" + &detail)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
