//! Has a page follow its own file.

use std::hash::{DefaultHasher, Hash, Hasher};

use maud::{PreEscaped, html};

/// The script goes after this, so that a probe has little to read before it can answer.
const CHARSET: &str = r#"<meta charset="utf-8">"#;

/// Makes a [`page`](crate::page) reload when its file gets other contents, and keep its place.
pub fn live(page: &str) -> String {
    let mut hasher = DefaultHasher::new();
    page.hash(&mut hasher);
    let script = html! {
        (PreEscaped(CHARSET))
        script data-stamp=(hasher.finish()) { (PreEscaped(include_str!("refresh.js"))) }
    };
    page.replacen(CHARSET, &script.into_string(), 1)
}
