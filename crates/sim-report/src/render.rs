//! Shows a finding the way rustc shows an error.

use std::ops::Range;

use annotate_snippets::renderer::DEFAULT_TERM_WIDTH;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Finding, Site};

/// `finding` as a diagnostic. `source` gives the text of a file, by the name that the PTX has for
/// it. A line whose text cannot be had is named and not quoted.
pub fn render(finding: &Finding, source: &dyn Fn(&str) -> Option<String>, colour: bool) -> String {
    render_as(Level::ERROR, finding, source, colour)
}

/// The same for a finding that fails nothing.
pub fn render_warning(
    finding: &Finding,
    source: &dyn Fn(&str) -> Option<String>,
    colour: bool,
) -> String {
    render_as(Level::WARNING, finding, source, colour)
}

fn render_as(
    level: Level<'_>,
    finding: &Finding,
    source: &dyn Fn(&str) -> Option<String>,
    colour: bool,
) -> String {
    let mut sites = vec![(&finding.site, AnnotationKind::Primary, "")];
    if let Some(earlier) = &finding.earlier {
        sites.push((earlier, AnnotationKind::Context, "earlier, "));
    }

    let mut snippets = Vec::new();
    let mut notes = Vec::new();
    for (site, kind, when) in sites {
        let label = format!("{when}{} {}", site.thread, site.action);
        let Some((file, text, span)) = quote(site, source) else {
            notes.push(format!("at {}: {label}", site.location));
            continue;
        };
        // Two lines of one file share a snippet, so that they appear in order.
        let snippet = match snippets.pop_if(|(known, _)| *known == file) {
            Some((_, snippet)) => snippet,
            None => Snippet::source(text).path(file),
        };
        snippets.push((file, snippet.annotation(kind.span(span).label(label))));
    }
    if finding.count > 1 {
        notes.push(format!(
            "this happened {} times, and the first is shown",
            finding.count
        ));
    }

    let group = Group::with_title(
        level
            .primary_title(&finding.message)
            .id(finding.kind.to_string()),
    )
    .elements(snippets.into_iter().map(|(_, snippet)| snippet))
    .elements(notes.into_iter().map(|note| Level::NOTE.message(note)))
    .elements((!finding.help.is_empty()).then(|| Level::HELP.message(&finding.help)));
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    // Any narrower, and a long label would push the start of the line out of view.
    renderer.term_width(2 * DEFAULT_TERM_WIDTH).render(&[group])
}

/// The site's file, its text, and where in that the line's code is.
fn quote<'a>(
    site: &'a Site,
    source: &dyn Fn(&str) -> Option<String>,
) -> Option<(&'a str, String, Range<usize>)> {
    let file = site.location.file.as_deref()?;
    let text = source(file)?;
    let mut lines = text.split_inclusive('\n');
    let preceding = site.location.line.checked_sub(1)? as usize;
    let line_start: usize = lines.by_ref().take(preceding).map(str::len).sum();
    let code = lines.next()?.trim_end();
    let span = line_start + code.len() - code.trim_start().len()..line_start + code.len();
    Some((file, text, span))
}

#[cfg(test)]
mod tests {
    use super::render;
    use crate::{Finding, Kind, Location, Site, ThreadId};

    const SOURCE: &str = "fn swap() {\n    tile[i] = é;\n    let y = tile[j];\n}\n";

    fn site(line: u32, thread: u32, action: &str) -> Site {
        Site {
            location: Location {
                file: Some("swap.rs".to_owned()),
                line,
            },
            thread: ThreadId {
                block: [0; 3],
                thread: [thread, 0, 0],
            },
            action: action.to_owned(),
        }
    }

    fn race(line: u32) -> Finding {
        Finding {
            kind: Kind::Race,
            message: "a race in shared memory".to_owned(),
            site: site(line, 1, "reads 4 bytes"),
            earlier: Some(site(2, 0, "writes 4 bytes")),
            help: "add a barrier".to_owned(),
            count: 31,
        }
    }

    #[test]
    fn a_race_quotes_both_lines() {
        let expected = "\
error[race]: a race in shared memory
 --> swap.rs:3:5
  |
2 |     tile[i] = é;
  |     ------------ earlier, thread (0, 0, 0) of block (0, 0, 0) writes 4 bytes
3 |     let y = tile[j];
  |     ^^^^^^^^^^^^^^^^ thread (1, 0, 0) of block (0, 0, 0) reads 4 bytes
  |
  = note: this happened 31 times, and the first is shown
  = help: add a barrier";
        for text in [SOURCE.to_owned(), SOURCE.replace('\n', "\r\n")] {
            assert_eq!(render(&race(3), &|_| Some(text.clone()), false), expected);
        }
    }

    #[test]
    fn a_line_that_races_with_itself_names_both_threads() {
        let text = render(&race(2), &|_| Some(SOURCE.to_owned()), false);
        assert!(text.contains("thread (0, 0, 0)") && text.contains("thread (1, 0, 0)"));
    }

    #[test]
    fn without_source_the_lines_are_named() {
        let text = render(&race(3), &|_| None, false);
        assert!(text.contains("at swap.rs:3: thread (1, 0, 0)"), "{text}");
        assert!(text.contains("at swap.rs:2: earlier, thread"), "{text}");
    }

    #[test]
    fn a_line_that_the_file_lacks_is_named() {
        for line in [0, 5, u32::MAX] {
            let text = render(&race(line), &|_| Some(SOURCE.to_owned()), false);
            assert!(text.contains(&format!("at swap.rs:{line}: ")), "{text}");
        }
    }
}
