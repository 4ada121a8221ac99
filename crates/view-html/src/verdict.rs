//! The top of the page: whether it passed, and why not.

use console::strip_ansi_codes;
use maud::{Markup, html};

use crate::input::{Standing, Verdict};
use crate::text::prose;

pub fn banner(title: &str, verdict: &Verdict) -> Markup {
    let (class, sign) = match verdict.standing {
        Standing::Passed => ("passed", "✓"),
        Standing::Failed => ("fault", "✗"),
        Standing::Unjudged => ("unjudged", "•"),
    };
    html! {
        header.card.verdict.(class) {
            h1 { span aria-hidden="true" { (sign) " " } (verdict.headline) }
            p.title { (title) }
            @if !verdict.checks.is_empty() {
                ul {
                    @for (is_met, text) in &verdict.checks {
                        li {
                            @if *is_met { span.badge.passed { "ok" } }
                            @else { span.badge.fault { "FAIL" } }
                            span { (prose(text)) }
                        }
                    }
                }
            }
            @for paragraph in &verdict.paragraphs { p { (prose(paragraph)) } }
            @if let Some(text) = &verdict.verbatim { pre.verbatim { (strip_ansi_codes(text)) } }
        }
    }
}
