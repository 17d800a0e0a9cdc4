//! Standing in for stored events that cannot be read, so that every other item keeps its number.

use crate::model::{Event, Outcome};

const APOLOGY: &str = "Part of this conversation is damaged, and cannot be shown.";
/// Only a bookmark that is itself damaged would ask for more.
const MOST_STAND_INS: usize = 100_000;

/// Makes `stretch`, in which `None` is a gap, lead from item `begins` to item `ends`. With no known end, each gap
/// counts as an item. The events start with a clearing if one turns out to have been lost.
pub(super) fn fill(mut stretch: Vec<Option<Event>>, mut begins: usize, ends: Option<usize>) -> Vec<Event> {
    let mut events = Vec::with_capacity(stretch.len());
    if let Some(ends) = ends.filter(|ends| begins.saturating_add(items_in(&stretch)) > *ends) {
        stretch.drain(..lost_clearing(&stretch, ends));
        begins = 0;
        events.push(Event::Cleared);
    }
    let gaps = stretch.iter().filter(|event| event.is_none()).count();
    let mut missing = ends.map_or(gaps, |ends| ends - begins - items_in(&stretch));
    for event in stretch {
        events.push(match event {
            Some(event) => event,
            None if missing == 0 => Event::More { text: format!("\n\n[{APOLOGY}]\n\n") },
            None => {
                missing -= 1;
                Event::error(APOLOGY)
            }
        });
    }
    // Rows that are gone altogether leave no gap.
    events.extend(std::iter::repeat_with(|| Event::error(APOLOGY)).take(missing.min(MOST_STAND_INS)));
    events
}

/// Where the events after it start, given that they make `items` at most.
fn lost_clearing(stretch: &[Option<Event>], items: usize) -> usize {
    let mut left = items_in(stretch);
    let is_too_early = |event: &&Option<Event>| {
        let is_over = left > items;
        left -= usize::from(is_over && event.as_ref().is_some_and(is_item));
        is_over
    };
    let earliest = stretch.iter().take_while(is_too_early).count();
    earliest + stretch[earliest..].iter().position(Option::is_none).map_or(0, |gap| gap + 1)
}

fn items_in(stretch: &[Option<Event>]) -> usize {
    stretch.iter().flatten().filter(|event| is_item(event)).count()
}

/// Whether the fold makes an item of it.
fn is_item(event: &Event) -> bool {
    match event {
        Event::Message { .. }
        | Event::Unsent { .. }
        | Event::Said { .. }
        | Event::ToolStarted { .. }
        | Event::Ran { .. }
        | Event::Notice { .. }
        | Event::Proof(_)
        | Event::Changes { .. }
        | Event::HandedOff { .. } => true,
        Event::TurnEnded { outcome } => *outcome == Outcome::Stopped,
        Event::More { .. }
        | Event::ToolChanged { .. }
        | Event::ToolPrinted { .. }
        | Event::ToolEnded { .. }
        | Event::Cleared
        | Event::Bookmark(_) => false,
    }
}
