//! `vcode feed`, `vcode inbox` and `vcode search`.

use std::process::ExitCode;

use super::Json;
use super::output::{Output, ago, table};
use crate::api::{Client, Feed, FeedRequest, Hit, InboxItem, SearchRequest};
use crate::model::text;

#[derive(clap::Args)]
pub(super) struct FeedArgs {
    /// How many of the newest lines; each box keeps 500 [default: 50]
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    #[command(flatten)]
    form: Json,
}

#[derive(clap::Args)]
pub(super) struct SearchArgs {
    /// A message must hold all of these words
    #[arg(required = true, allow_hyphen_values = true, num_args = 1, value_name = "TEXT")]
    text: String,
    #[arg(value_name = "MORE")]
    more: Vec<String>,
    /// How many of the newest hits
    #[arg(long, value_name = "N", default_value = "50")]
    last: usize,
    #[command(flatten)]
    form: Json,
}

pub(super) fn feed(
    FeedArgs { last, form: Json { json } }: FeedArgs,
    client: &Client,
) -> anyhow::Result<ExitCode> {
    let feed: Feed = client.call(FeedRequest::Read { last })?;
    Output { json }.print(&feed, |feed| feed.iter().map(|notice| format!("{notice}\n")).collect())
}

pub(super) fn inbox(client: &Client, out: Output) -> anyhow::Result<ExitCode> {
    let row = |item: &InboxItem| {
        let card = item
            .card
            .as_ref()
            .map(|card| format!("{}: {}", card.question.title, card.question.detail.text()));
        let gist =
            card.map_or_else(|| text::plain_line(&item.summary, 100), |card| text::one_line(&card, 100));
        [
            item.address.to_string(),
            item.status.name().into(),
            ago(item.since),
            text::one_line(&item.title, 40),
            gist,
        ]
    };
    out.print(&client.call(FeedRequest::Inbox {})?, |items: &Vec<_>| {
        table(&items.iter().map(row).collect::<Vec<_>>())
    })
}

pub(super) fn search(
    SearchArgs { text, more, last, form }: SearchArgs,
    client: &Client,
) -> anyhow::Result<ExitCode> {
    let text = [vec![text], more].concat().join(" ");
    let describe = |hit: &Hit| {
        let (title, closed) = (text::quoted(&hit.title), if hit.closed { " (closed)" } else { "" });
        format!(
            "{} {title}{closed} · {} · {}: {}\n",
            hit.address,
            ago(hit.at),
            text::bare(&hit.who),
            hit.excerpt
        )
    };
    let hits: Vec<_> = client.call(SearchRequest::Text { text, most: last })?;
    Output { json: form.json }.print(&hits, |hits| hits.iter().map(describe).collect())
}
