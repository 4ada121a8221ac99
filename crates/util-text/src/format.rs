//! Numbers and paragraphs as people read them.

/// A count with its thousands marked: `274,423`.
pub fn count(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// An amount of memory: `48.00 KiB`.
pub fn bytes(bytes: usize) -> String {
    indicatif::HumanBytes(bytes as u64).to_string()
}

/// A measurement to three significant digits, or more if they are before the point.
pub fn measurement(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 | 99.95.. => 0,
        9.995.. => 1,
        0.9995.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

/// Breaks a paragraph into lines that fit a terminal.
pub fn wrap(text: &str) -> String {
    const LINE_WIDTH: usize = 88;
    let options =
        textwrap::Options::new(LINE_WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options.break_words(false))
}
