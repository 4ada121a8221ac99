//! A wrong answer: the numbers side by side, and where one of them came from.

use maud::{Markup, html};
use sim_report::side_by_side::SideBySide;
use sim_report::story::{self, Story};

use crate::input::Source;

pub fn side_by_side(case: &SideBySide) -> Markup {
    let excerpt = case.excerpt();
    html! {
        section.card.side-by-side {
            div.heading { span { (excerpt.caption) } span.key.fault { "wrong" } }
            div.wide { table.figures {
                thead { tr { @for heading in &excerpt.headings { th { (heading) } } td {} } }
                tbody {
                    @for row in &excerpt.rows {
                        tr.fault[row.is_wrong] {
                            @for cell in &row.cells { td { (cell) } }
                            td { @if row.is_wrong { "✗" } }
                        }
                    }
                }
            } }
            @for input in &excerpt.other_inputs { pre { (input) } }
        }
    }
}

/// The terminal's tree. A line that wraps keeps clear of its branches.
pub fn story(story: &Story, source: Source) -> Markup {
    let text = story::render(story, source);
    let (question, tree) = text.split_once('\n').unwrap_or((&text, ""));
    html! {
        section.card.story {
            div.heading { span { (question) } }
            @for line in tree.lines() {
                @let words = line.trim_start_matches([' ', '│', '├', '└', '─']);
                div.branch {
                    span.quiet aria-hidden="true" { (line[..line.len() - words.len()]) }
                    code { (words) }
                }
            }
        }
    }
}
