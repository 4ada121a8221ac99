//! The command describes itself: by examples, to shells, and by its version.

use crate::support::warplab;

fn commands() -> Vec<String> {
    let help = warplab("--help").exits(0).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines();
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<String> = names
        .filter(|&name| name != "help")
        .map(Into::into)
        .collect();
    assert!(names.len() > 30, "{help}");
    names
}

#[test]
fn every_help_page_ends_with_examples_that_parse() {
    for command in commands().into_iter().chain([String::new()]) {
        let help = warplab(&format!("{command} --help")).exits(0).stdout;
        let (_, examples) = help.split_once("Examples:\n").expect(&command);
        assert!(examples.contains(&format!("warplab {command}")), "{help}");
        for example in examples.lines() {
            let words = example.strip_prefix("  warplab ").expect(example);
            let words = words.split('>').next().unwrap();
            // Words are read in order, so a wrong one is refused before `--help` is reached.
            warplab(&format!("{words} --help")).exits(0);
        }
    }
}

#[test]
fn completions_know_every_command_and_the_variants() {
    let commands = commands();
    for shell in ["bash", "zsh", "fish"] {
        let script = warplab(&format!("completions {shell}")).exits(0).stdout;
        for word in commands.iter().map(String::as_str).chain(["grid-stride"]) {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}

#[test]
fn the_version_is_the_packages() {
    let version = warplab("--version").exits(0).stdout;
    assert_eq!(
        version.trim(),
        concat!("warplab ", env!("CARGO_PKG_VERSION"))
    );
}
