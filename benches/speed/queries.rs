//! The questions that programs ask of a terminal, and what an xterm would answer.

const ANSWERS: [(&str, &str); 11] = [
    ("\x1b[c", "\x1b[?62;22c"),
    ("\x1b[>c", "\x1b[>41;390;0c"),
    ("\x1b[>q", "\x1bP>|XTerm(390)\x1b\\"),
    ("\x1b[5n", "\x1b[0n"),
    ("\x1b[6n", "\x1b[1;1R"),
    ("\x1b[14t", "\x1b[4;800;1600t"),
    ("\x1b[16t", "\x1b[6;16;8t"),
    ("\x1b[18t", "\x1b[8;50;200t"),
    ("\x1b[?2026$p", "\x1b[?2026;2$y"),
    ("\x1b]10;?", "\x1b]10;rgb:ffff/ffff/ffff\x1b\\"),
    ("\x1b]11;?", "\x1b]11;rgb:0000/0000/0000\x1b\\"),
];

/// No query is longer.
pub const LONGEST: usize = 9;

/// The answers to the queries in `output` that end after its first `seen` bytes.
pub fn answer(output: &[u8], seen: usize) -> String {
    // In a coloured flood, a search for each query is far cheaper than stopping at each escape.
    let mut asked: Vec<_> = ANSWERS
        .iter()
        .flat_map(|&(query, answer)| {
            memchr::memmem::find_iter(output, query).map(move |at| (at + query.len(), answer))
        })
        .filter(|&(end, _)| end > seen)
        .collect();
    asked.sort_unstable();
    asked.into_iter().map(|(_, answer)| answer).collect()
}
