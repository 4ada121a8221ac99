//! A finding, with each thread involved beside the source that it ran.

use maud::{Markup, html};
use sim_report::{Finding, Kind, Site};

use crate::input::Source;
use crate::text::prose;

/// The lines shown before and after the one in question.
const CONTEXT: usize = 2;

/// `tone` is the class that colours it.
pub fn card(finding: &Finding, tone: &str, source: Source) -> Markup {
    let is_unordered = matches!(
        finding.kind,
        Kind::Race | Kind::SameValueRace | Kind::UnorderedStreams
    );
    html! {
        article.card.finding.(tone) {
            h3 {
                (prose(&finding.message))
                span.badge { (finding.kind) }
                @if finding.count > 1 { span.badge { (finding.count) " times" } }
            }
            div.sites {
                @if let Some(earlier) = &finding.earlier {
                    (quote(earlier, source))
                    div.between {
                        @if is_unordered { b { "⇄" } "nothing orders these" } @else { "and later" }
                    }
                }
                (quote(&finding.site, source))
            }
            @if !finding.help.is_empty() { p { b { "Try this: " } (prose(&finding.help)) } }
        }
    }
}

fn quote(site: &Site, source: Source) -> Markup {
    let file = site.location.file.as_deref().and_then(source);
    let wanted = site.location.line as usize;
    let lines = (1_usize..).zip(file.as_deref().unwrap_or_default().lines());
    let lines = Vec::from_iter(lines.filter(|(number, _)| number.abs_diff(wanted) <= CONTEXT));
    let indents = lines.iter().filter(|(_, text)| !text.trim().is_empty());
    let margin = indents.map(|(_, text)| text.len() - text.trim_start_matches([' ', '\t']).len());
    let margin = margin.min().unwrap_or(0);
    html! {
        div.site {
            div { (site.thread) }
            div.action { (prose(&site.action)) }
            div.quiet { (site.location) }
            @for (number, text) in lines {
                div.quoted.culprit[number == wanted] {
                    span.number { (number) }
                    code { (text.get(margin..).unwrap_or_default()) }
                }
            }
        }
    }
}
