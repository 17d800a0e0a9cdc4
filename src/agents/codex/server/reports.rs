//! What Codex says of its models, its account and its failures, in our words.

use serde_json::Value;

use crate::agents::wire::{list, string};
use crate::agents::{Output, Update};
use crate::model::{CommandOffer, Event, Meter, ModelOffer, text};

pub(super) const SIGN_IN: &str = "Run `codex login` in a shell tab, then send the message again.";

pub(super) fn models(listed: &Value) -> Vec<ModelOffer> {
    let offer = |model: &Value| ModelOffer {
        id: string(&model["id"]).into(),
        label: string(&model["displayName"]).into(),
        note: string(&model["description"]).into(),
        efforts: list(&model["supportedReasoningEfforts"])
            .iter()
            .map(|effort| string(&effort["reasoningEffort"]).into())
            .collect(),
    };
    list(&listed["data"]).iter().map(offer).collect()
}

/// Codex's own slash commands belong to its terminal interface, so its skills take their place.
pub(super) fn skills(listed: &Value) -> Vec<CommandOffer> {
    let offer = |skill: &Value| CommandOffer {
        name: string(&skill["name"]).into(),
        note: text::one_line(string(&skill["description"]), 120),
    };
    list(&listed["data"][0]["skills"]).iter().filter(|skill| skill["enabled"] == true).map(offer).collect()
}

pub(super) fn limits(report: &Value, out: &mut Output) {
    let meter = |limit: &Value| {
        let window = match limit["windowDurationMins"].as_u64() {
            Some(minutes @ 1_440..) => format!("{}d", (minutes + 720) / 1_440),
            Some(minutes @ 60..) => format!("{}h", (minutes + 30) / 60),
            Some(minutes) => format!("{minutes}m"),
            None => "limit".into(),
        };
        let percent = limit["usedPercent"].as_f64()?.round().min(100.0) as u8;
        Some(Meter { window, percent, resets_at: limit["resetsAt"].as_u64() })
    };
    let meters: Vec<_> =
        ["primary", "secondary"].iter().filter_map(|name| meter(&report["rateLimits"][name])).collect();
    if !meters.is_empty() {
        out.update(Update::Meters(meters));
    }
}

/// A subagent's tokens count, but its context is its own.
pub(super) fn tokens(usage: &Value, ours: bool, out: &mut Output) {
    let last = |name: &str| usage["last"][name].as_u64().unwrap_or_default();
    out.update(Update::Tokens { input: last("inputTokens"), output: last("outputTokens") });
    if ours {
        out.update(Update::Context { tokens: last("totalTokens") });
        out.updates
            .extend(usage["modelContextWindow"].as_u64().map(|tokens| Update::ContextWindow { tokens }));
    }
}

pub(super) fn cause(error: &Value) -> String {
    let parts: Vec<_> =
        ["message", "additionalDetails"].iter().filter_map(|part| error[part].as_str()).collect();
    text::abridged(&parts.join(": "), 2_000)
}

pub(super) fn failure(error: &Value, out: &mut Output) {
    let info = &error["codexErrorInfo"];
    let status = info.as_object().and_then(|kinds| kinds.values().next()?["httpStatusCode"].as_u64());
    if status == Some(401) || info == "unauthorized" {
        // It has read its credentials already, and would not notice new ones.
        out.give_up(format!("Codex's sign-in was refused: {}\n{SIGN_IN}", cause(error)));
    } else {
        out.event(Event::error(format!("Codex's request failed: {}", cause(error))));
    }
}
