//! Making room in the model's context, by having it sum up what has happened.

use genai::chat::{ChatMessage, ChatRequest, ChatRole, ContentPart};

use super::agent::Agent;
use super::history::History;
use super::models::Model;
use super::prompt;
use super::request::Failure;
use crate::model::{Event, text};

const BRIEF: &str = "The conversation above is about to be replaced by your summary, from which a coding agent must carry on with \
    nothing else. Give, in this order: what the user asked for, in their own words where those matter, with every standing \
    instruction; decisions and their reasons; the files that were read or changed and what is now in them; what was run and how \
    it went; what was being done just now, and what remains. Keep exact names, paths and error messages. Write only the summary.";
const OPENING: &str =
    "[The conversation so far was too long to keep. This is its summary. Carry on from it.]";
const PART_BYTES: usize = 4_000;
/// An image costs about as much as this much text, however many bytes it has.
const IMAGE_BYTES: usize = 5_000;

/// A rough count, on the high side.
pub fn tokens_in(messages: &[ChatMessage]) -> u64 {
    let size =
        |part: &ContentPart| if matches!(part, ContentPart::Binary(_)) { IMAGE_BYTES } else { part.size() };
    messages.iter().flat_map(|message| message.content.iter()).map(size).sum::<usize>() as u64 * 2 / 7
}

/// How many messages come before those that the model has yet to answer.
fn answered(messages: &[ChatMessage]) -> usize {
    messages.iter().rposition(|message| message.role != ChatRole::User).map_or(0, |last| last + 1)
}

/// The last resort. It spares a summary, which is all that is left of the conversation. Says whether there was one to drop.
pub fn drop_longest_unanswered(history: &History) -> Result<bool, String> {
    let longest = {
        let messages = history.messages();
        let is_ours = |text: &str| {
            text.starts_with(OPENING) || [prompt::PLANNING, prompt::SUBAGENT_PLANNING].contains(&text)
        };
        (answered(&messages)..messages.len())
            .filter(|at| !messages[*at].content.first_text().is_some_and(is_ours))
            .max_by_key(|at| tokens_in(&messages[*at..=*at]))
    };
    longest.map_or(Ok(false), |at| history.rewrite(|messages| drop(messages.remove(at))).map(|()| true))
}

impl Agent {
    /// What the user has just said and has no answer to stays word for word. Says whether there was anything else.
    pub(super) async fn compact(
        &self,
        model: &Model,
        history: &History,
        advice: &str,
    ) -> Result<bool, String> {
        let older = answered(&history.messages());
        if older == 0 {
            return Ok(false);
        }
        self.link.record(Event::info("Compacting the conversation…"));
        let retold: String = history.messages()[..older].iter().map(retell).collect();
        let mut room = self.context_tokens(model) as usize * 2;
        let end = loop {
            let request = ChatRequest::from_user(format!(
                "<conversation>\n{}</conversation>\n\n{BRIEF} {advice}",
                text::abridged(&retold, room)
            ));
            match self.request(model, &request, false).await {
                Err(Failure::TooLong(_)) if room > 2_000 => room = room.min(retold.len()) / 2,
                end => break end?,
            }
        };
        self.account_for(model, &end);
        let summary = end
            .captured_content
            .and_then(|content| content.into_joined_texts())
            .filter(|text| !text.trim().is_empty());
        let summary = summary.ok_or("The model gave no summary, so the conversation is left as it was.")?;
        let mut kept = vec![ChatMessage::user(format!("{OPENING}\n{summary}"))];
        kept.extend(prompt::planning_notice(&history.messages()[..older]).map(ChatMessage::user));
        history.rewrite(|messages| drop(messages.splice(..older, kept))).map(|()| true)
    }
}

fn retell(message: &ChatMessage) -> String {
    let part = |part: &ContentPart| match part {
        ContentPart::Text(words) if message.role == ChatRole::User => {
            format!("User: {}\n", text::abridged(words, 5 * PART_BYTES))
        }
        ContentPart::Text(words) => format!("Agent: {}\n", text::abridged(words, PART_BYTES)),
        ContentPart::ToolCall(call) => format!(
            "Agent calls {}: {}\n",
            call.fn_name,
            text::abridged(&call.fn_arguments.to_string(), PART_BYTES)
        ),
        ContentPart::ToolResponse(response) => {
            format!("Result: {}\n", text::abridged(&response.content, PART_BYTES))
        }
        ContentPart::Binary(_) => "(an image)\n".into(),
        _ => String::new(),
    };
    message.content.iter().map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_message_goes_first_and_a_summary_never() {
        let history = History::default();
        for text in [OPENING, "An enormous message", "Why?"] {
            history.add(ChatMessage::user(text)).unwrap();
        }
        assert!(drop_longest_unanswered(&history).unwrap());
        assert_eq!(history.messages()[1].content.first_text(), Some("Why?"));
        assert!(drop_longest_unanswered(&history).unwrap());
        assert!(!drop_longest_unanswered(&history).unwrap());
        assert_eq!(history.messages()[0].content.first_text(), Some(OPENING));
    }
}
