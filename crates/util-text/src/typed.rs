//! Speaks of what the user typed, in a refusal.

/// The first of `names` that `typed` most resembles, as a question, or nothing.
pub fn suggestion<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::jaro(&typed, &name).max(if name.contains(&typed) { 0.8 } else { 0.0 })
    };
    names
        .filter(|name| likeness(name) > 0.7)
        .min_by(|a, b| likeness(b).total_cmp(&likeness(a)))
        .map_or_else(String::new, |name| format!(". Did you mean `{name}`?"))
}

/// Some of the user's text, short enough to quote and harmless to a terminal.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(LONGEST).collect();
    start + characters.next().map_or("", |_| "…")
}

/// `word` as a shell would take it.
pub fn quoted(word: String) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
