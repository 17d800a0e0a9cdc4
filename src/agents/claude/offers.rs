//! What Claude says about itself, its account and what a turn has used.

use serde_json::Value;

use crate::agents::wire::{list, string};
use crate::agents::{Output, Update};
use crate::model::{CommandOffer, Meter, ModelOffer};

const WINDOWS: [(&str, &str); 2] = [("five_hour", "5h"), ("seven_day", "7d")];

pub(super) fn handshake(response: &Value, out: &mut Output) {
    let model = |model: &Value| ModelOffer {
        id: string(&model["value"]).into(),
        label: string(&model["displayName"]).into(),
        note: string(&model["description"]).into(),
        efforts: list(&model["supportedEffortLevels"]).iter().map(|effort| string(effort).into()).collect(),
    };
    let command = |command: &Value| CommandOffer {
        name: string(&command["name"]).into(),
        note: string(&command["description"]).into(),
    };
    let commands = list(&response["commands"]).iter().map(command);
    out.update(Update::Models(list(&response["models"]).iter().map(model).collect()));
    out.update(Update::Commands(commands.filter(|command| !command.name.starts_with("__")).collect()));
}

pub(super) fn meters(limits: &Value, out: &mut Output) {
    let meter = |(name, label): &(&str, &str)| {
        let window = &limits["unifiedWindows"][name];
        let percent = (window["utilization"].as_f64()? * 100.0).round().min(100.0) as u8;
        Some(Meter { window: (*label).into(), percent, resets_at: window["resetsAt"].as_u64() })
    };
    let meters: Vec<_> = WINDOWS.iter().filter_map(meter).collect();
    if !meters.is_empty() {
        out.update(Update::Meters(meters));
    }
}

/// What the turn that ended with this `result` has used on `model`.
pub(super) fn usage(result: &Value, model: &str, out: &mut Output) {
    let (input, output) =
        (input_tokens(&result["usage"]), result["usage"]["output_tokens"].as_u64().unwrap_or(0));
    if input > 0 || output > 0 {
        out.update(Update::Tokens { input, output });
    }
    if let Some(tokens) = result["modelUsage"][model]["contextWindow"].as_u64() {
        out.update(Update::ContextWindow { tokens });
    }
    // A process that fails to start reports nothing spent, which is no new total.
    if let Some(usd) = result["total_cost_usd"].as_f64().filter(|usd| *usd > 0.0) {
        out.update(Update::Cost { usd });
    }
}

pub(super) fn input_tokens(usage: &Value) -> u64 {
    let parts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    parts.iter().filter_map(|part| usage[part].as_u64()).fold(0, u64::saturating_add)
}
