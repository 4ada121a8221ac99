//! A finding, with the source line of each thread involved.

use maud::{Markup, html};
use sim_report::{Finding, Site};

use crate::cost::grouped;
use crate::input::Source;

pub fn card(finding: &Finding, source: Source) -> Markup {
    html! {
        article.card.finding {
            h3 {
                (finding.message)
                @if finding.count > 1 { span.badge.fault { (grouped(finding.count)) " times" } }
            }
            @for site in finding.earlier.iter().chain([&finding.site]) {
                (quote(site, source))
            }
            @if !finding.help.is_empty() { p { b { "Try this: " } (finding.help) } }
        }
    }
}

fn quote(site: &Site, source: Source) -> Markup {
    let file = site.location.file.as_deref().and_then(source);
    let index = (site.location.line as usize).checked_sub(1);
    let text = file.as_deref().and_then(|file| file.lines().nth(index?));
    html! {
        div.site {
            div.quiet { (site.location) }
            @if let Some(text) = text { pre { (text.trim()) } }
            div { (site.thread) " " (site.action) }
        }
    }
}
