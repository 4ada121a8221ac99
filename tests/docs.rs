//! What the manual shows must exist: its code in the sources, its commands in the command line, and
//! its links on the disk.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<(PathBuf, String)> {
    let mut paths = vec![root().join("README.md")];
    for folder in ["docs", "docs/course"] {
        paths.extend(
            fs::read_dir(root().join(folder))
                .unwrap()
                .map(|entry| entry.unwrap().path()),
        );
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths
        .into_iter()
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The lines of some code, without their indentation.
fn unindented(code: &str) -> String {
    code.trim()
        .lines()
        .map(str::trim)
        .collect::<Vec<_>>()
        .join("\n")
}

/// A block of Rust follows a comment `<!-- from: PATH -->`, and is a run of that file's lines.
#[test]
fn code_is_quoted_from_the_sources() {
    let mut blocks = 0;
    for (page, text) in pages() {
        for (start, fence) in text.match_indices("```rust\n") {
            let code = text[start + fence.len()..].split("```").next().unwrap();
            let comment = text[..start].trim_end().lines().last().unwrap();
            let source = comment
                .strip_prefix("<!-- from: ")
                .and_then(|rest| rest.strip_suffix(" -->"));
            let source = source
                .unwrap_or_else(|| panic!("{page:?} does not say where this is from:\n{code}"));
            let original = fs::read_to_string(root().join(source)).unwrap();
            assert!(
                unindented(&original).contains(&unindented(code)),
                "{page:?} shows code that is not in {source}:\n{code}"
            );
            blocks += 1;
        }
    }
    assert!(blocks > 0);
}

/// Each row of the phrasebook is `| CUDA C | Rust | [where it is used](PATH) |`.
#[test]
fn the_phrasebook_quotes_the_lessons() {
    let text = fs::read_to_string(root().join("docs/course/phrasebook.md")).unwrap();
    let squeezed = |code: &str| code.split_whitespace().collect::<String>();
    let mut rows = 0;
    for row in text
        .lines()
        .filter(|row| row.starts_with('|') && row.contains("]("))
    {
        let rust = row.split(" | ").nth(1).unwrap();
        let path = links(row).last().unwrap();
        let source = squeezed(&fs::read_to_string(root().join("docs/course").join(path)).unwrap());
        for code in rust
            .split('`')
            .skip(1)
            .step_by(2)
            .flat_map(|code| code.split('…'))
        {
            assert!(
                source.contains(&squeezed(code)),
                "`{code}` is not in {path}"
            );
        }
        rows += 1;
    }
    assert!(rows > 0);
}

#[test]
fn commands_are_understood() {
    let mut commands = 0;
    for (page, text) in pages() {
        for command in text
            .lines()
            .filter_map(|line| line.strip_prefix("cargo run -p host -- "))
        {
            let words = command.split('#').next().unwrap().split_whitespace();
            // Words are read in order, so a wrong one is refused before `--help` is reached.
            let output = std::process::Command::new(env!("CARGO_BIN_EXE_warplab-under-test"))
                .args(words)
                .arg("--help")
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{page:?}: {command}\n{}",
                String::from_utf8_lossy(&output.stderr)
            );
            commands += 1;
        }
    }
    assert!(commands > 0);
}

fn links(text: &str) -> impl Iterator<Item = &str> {
    let markdown = text
        .split("](")
        .skip(1)
        .filter_map(|rest| rest.split([')', '#']).next());
    let html = text
        .split("src=\"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next());
    markdown.chain(html).filter(|link| !link.contains("://"))
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        for link in links(&text) {
            assert!(
                page.parent().unwrap().join(link).exists(),
                "{page:?} links to {link}"
            );
        }
    }
}
