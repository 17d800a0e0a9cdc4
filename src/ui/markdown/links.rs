//! What in a reply VCode itself can open: previews, and the files that image lines name.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::OPTIONS;

const PREVIEW: &str = "vcode://preview/";

pub(super) fn is_preview(address: &str) -> bool {
    address.starts_with(PREVIEW)
}

/// Each one's label and target, in the order written.
pub fn links(text: &str) -> Vec<(String, String)> {
    let (mut links, mut open) = (Vec::new(), None);
    for event in Parser::new_ext(text, OPTIONS) {
        match (event, &mut open) {
            (Event::Start(Tag::Link { dest_url, .. }), _) if is_preview(&dest_url) => {
                open = Some((String::new(), dest_url.to_string()))
            }
            (Event::Start(Tag::Image { dest_url, .. }), _) if !dest_url.starts_with("http") => {
                open = Some((String::new(), dest_url.to_string()))
            }
            (Event::Text(text) | Event::Code(text), Some((label, _))) => label.push_str(&text),
            (Event::End(TagEnd::Link | TagEnd::Image), _) => {
                links.extend(open.take().map(|(label, target)| (label_or_name(label, &target), target)))
            }
            _ => {}
        }
    }
    links
}

fn label_or_name(label: String, target: &str) -> String {
    if label.trim().is_empty() { target.rsplit('/').next().unwrap_or(target).into() } else { label }
}
