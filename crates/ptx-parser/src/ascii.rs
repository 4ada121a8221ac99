//! Rust's names in comments, where NVIDIA's assembler takes only ASCII.

/// Also frees `|` to separate fields.
pub fn escape(text: &str) -> String {
    let letter = |letter: char| match letter {
        ' '..='~' if !"\\|".contains(letter) => letter.to_string(),
        _ => letter.escape_unicode().to_string(),
    };
    text.chars().map(letter).collect()
}

pub fn unescape(text: &str) -> Option<String> {
    let mut parts = text.split("\\u{");
    let mut plain = parts.next()?.to_owned();
    for part in parts {
        let (number, rest) = part.split_once('}')?;
        plain.push(char::from_u32(u32::from_str_radix(number, 16).ok()?)?);
        plain += rest;
    }
    (!plain.contains(char::is_control)).then_some(plain)
}
