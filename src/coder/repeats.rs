//! Noticing a model that goes round in circles.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use genai::chat::ToolCall;

const RECENT_STEPS: usize = 20;
const PATIENT_SECONDS: u64 = 10;

#[derive(Default)]
pub struct Repeats {
    hasher: RandomState,
    /// The latest first.
    recent: VecDeque<u64>,
    /// A check may well say the same after each of many edits, so only steps since the last new one count.
    since_new: Vec<u64>,
}

impl Repeats {
    /// How often these calls have had these results, with nothing new between.
    pub fn count(&mut self, calls: &[ToolCall], results: &[String]) -> usize {
        // A long build is silent for a long time.
        if calls.iter().any(|call| call.fn_arguments["wait_seconds"].as_u64() >= Some(PATIENT_SECONDS)) {
            return 0;
        }
        let calls = Vec::from_iter(calls.iter().map(|call| (&call.fn_name, call.fn_arguments.to_string())));
        let step = self.hasher.hash_one((calls, results));
        if !self.recent.contains(&step) {
            self.since_new.clear();
        }
        self.recent.truncate(RECENT_STEPS);
        self.recent.push_front(step);
        self.since_new.push(step);
        self.since_new.iter().filter(|earlier| **earlier == step).count()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn waiting_long_for_a_terminal_is_no_circle() {
        for (wait_seconds, expected) in [(60, 0), (1, 2)] {
            let call = json!({ "call_id": "a", "fn_name": "terminal", "fn_arguments": { "wait_seconds": wait_seconds } });
            let (calls, mut repeats) = ([serde_json::from_value(call).unwrap()], Repeats::default());
            repeats.count(&calls, &[]);
            assert_eq!(repeats.count(&calls, &[]), expected);
        }
    }
}
