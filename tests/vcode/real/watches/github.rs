//! A GitHub for the real `gh` to talk to. It answers the watch's GraphQL query in the shapes of GitHub's
//! schema, on a socket to which `gh` sends the requests for every host.

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use crate::rig::Devbox;

/// Any repository has the same pull request, under the numbers up to 99.
pub const URL: &str = "https://github.localhost/acme/site/pull/7";
pub const ENTERPRISE_HOST: &str = "enterprise.localhost";
pub const TOKEN: &str = "made-up-token";

pub struct GitHub {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Clone, Copy)]
pub enum Fault {
    /// Until this time, in seconds since 1970.
    RateLimit(u64),
    /// For so many seconds.
    SecondaryRateLimit(u64),
    BadGateway,
    BadCredentials,
}

#[derive(Default)]
struct State {
    pushes: u32,
    ending: Option<&'static str>,
    mergeable: Option<&'static str>,
    checks: Vec<Value>,
    reviews: Vec<Value>,
    ids: u64,
    fault: Option<Fault>,
    requests: Vec<String>,
}

impl GitHub {
    /// Puts `gh` on the box's `PATH`, signed in to the host of [`URL`] and to [`ENTERPRISE_HOST`].
    pub fn serve(devbox: &Devbox) -> Self {
        let socket = devbox.path("~/github.sock");
        let account = |host| format!("{host}:\n  user: me\n  oauth_token: {TOKEN}\n");
        devbox.add_tools(&["gh"]);
        devbox.write("~/.config/gh/config.yml", &format!("http_unix_socket: {}\n", socket.display()));
        devbox.write("~/.config/gh/hosts.yml", &["github.localhost", ENTERPRISE_HOST].map(account).concat());
        let github = Self { server: Server::http_unix(&socket).unwrap().into(), state: Arc::default() };
        let (server, state) = (github.server.clone(), github.state.clone());
        thread::spawn(move || {
            server.incoming_requests().for_each(|request| state.lock().unwrap().serve(request))
        });
        github
    }

    fn change(&self, change: impl FnOnce(&mut State, u64)) -> &Self {
        let state = &mut *self.state.lock().unwrap();
        state.ids += 1;
        change(state, state.ids);
        self
    }

    /// A new commit, with no checks yet.
    pub fn push(&self) -> &Self {
        self.change(|state, _| (state.pushes, state.checks) = (state.pushes + 1, Vec::new()))
    }

    /// Adds a check run. `conclusion` is such as `FAILURE` or `SUCCESS`.
    pub fn check(&self, name: &str, conclusion: &str, summary: &str) -> &Self {
        self.change(|state, id| {
            state.checks.push(json!({
                "__typename": "CheckRun", "databaseId": id, "name": name, "conclusion": conclusion,
                "title": null, "summary": summary, "detailsUrl": format!("https://github.localhost/runs/{id}"),
                "checkSuite": { "workflowRun": { "event": "pull_request", "workflow": { "name": "CI" } } },
            }))
        })
    }

    /// Adds a commit status. `result` is such as `ERROR` or `PENDING`.
    pub fn status(&self, context: &str, result: &str) -> &Self {
        let status = json!({
            "__typename": "StatusContext", "context": context, "state": result, "description": null, "targetUrl": null,
        });
        self.change(|state, _| state.checks.push(status))
    }

    /// Takes the place of its author's last. `verdict` is `CHANGES_REQUESTED` or `APPROVED`.
    pub fn review(&self, author: &str, verdict: &str, body: &str) -> &Self {
        self.change(|state, id| {
            state.reviews.retain(|review| review["author"]["login"] != author);
            state.reviews.push(json!({
                "id": format!("PRR_{id}"), "state": verdict, "url": format!("{URL}#pullrequestreview-{id}"),
                "body": body, "authorAssociation": "MEMBER", "author": { "login": author },
                "comments": { "totalCount": 1, "nodes": [{ "path": "login.rs", "line": 3, "body": "Here." }] },
            }))
        })
    }

    /// `MERGEABLE`, `CONFLICTING` or `UNKNOWN`.
    pub fn mergeable(&self, mergeable: &'static str) -> &Self {
        self.change(|state, _| state.mergeable = Some(mergeable))
    }

    /// `OPEN`, `MERGED` or `CLOSED`.
    pub fn state(&self, ending: &'static str) -> &Self {
        self.change(|state, _| state.ending = Some(ending))
    }

    pub fn fault(&self, fault: Option<Fault>) -> &Self {
        self.change(|state, _| state.fault = fault)
    }

    /// The host, path and authorization of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn serve(&mut self, mut request: Request) {
        let header = |name| {
            let header = request.headers().iter().find(|header| header.field.equiv(name));
            header.map(|header| header.value.to_string()).unwrap_or_default()
        };
        self.requests.push(format!("{}{} {}", header("host"), request.url(), header("authorization")));
        let asked: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let (status, headers, body) = match self.fault {
            _ if !request.url().ends_with("/graphql") => (404, vec![], json!({ "message": "Not Found" })),
            None => (200, vec![("x-ratelimit-remaining", 4_999)], self.answer(&asked["variables"])),
            Some(Fault::RateLimit(reset)) => (
                200,
                vec![("x-ratelimit-remaining", 0), ("x-ratelimit-reset", reset)],
                json!({ "errors": [{ "type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1." }] }),
            ),
            Some(Fault::SecondaryRateLimit(wait)) => (
                403,
                vec![("retry-after", wait)],
                json!({ "message": "You have exceeded a secondary rate limit." }),
            ),
            Some(Fault::BadGateway) => (502, vec![], json!({ "message": "Server Error" })),
            Some(Fault::BadCredentials) => (401, vec![], json!({ "message": "Bad credentials" })),
        };
        let mut response = Response::from_data(body.to_string()).with_status_code(status);
        let numbers = headers.into_iter().map(|(name, value)| (name, value.to_string()));
        for (name, value) in numbers.chain([("content-type", "application/json; charset=utf-8".into())]) {
            response.add_header(Header::from_bytes(name, value).unwrap());
        }
        _ = request.respond(response);
    }

    fn answer(&self, variables: &Value) -> Value {
        let number = variables["number"].as_u64().expect("an Int");
        if number > 99 {
            let message = format!("Could not resolve to a PullRequest with the number of {number}.");
            let error =
                json!({ "type": "NOT_FOUND", "path": ["repository", "pullRequest"], "message": message });
            return json!({ "data": { "repository": { "pullRequest": null } }, "errors": [error] });
        }
        let oid = format!("{:08x}", self.pushes).repeat(5);
        let rollup = (!self.checks.is_empty())
            .then(|| json!({ "contexts": page(&self.checks, 100, &variables["checks"]) }));
        json!({ "data": { "repository": { "pullRequest": {
            "state": self.ending.unwrap_or("OPEN"),
            "mergeable": self.mergeable.unwrap_or("MERGEABLE"),
            "baseRefName": "main",
            "headRefOid": oid,
            "latestOpinionatedReviews": page(&self.reviews, 50, &variables["reviews"]),
            "commits": { "nodes": [{ "commit": { "oid": oid, "statusCheckRollup": rollup } }] },
        } } } })
    }
}

fn page(all: &[Value], size: usize, after: &Value) -> Value {
    let start = after.as_str().map_or(0, |cursor| cursor.parse().unwrap());
    let nodes: Vec<_> = all.iter().skip(start).take(size).collect();
    let end = start + nodes.len();
    let cursor = (end > start).then(|| end.to_string());
    json!({ "pageInfo": { "hasNextPage": end < all.len(), "endCursor": cursor }, "nodes": nodes })
}
