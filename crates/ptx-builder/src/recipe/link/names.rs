//! Gives the module's private symbols names that a person can read, and that do not churn.

use std::collections::HashSet;

use ptx_parser::isa::RESERVED_NAMES;

use crate::llvm::Module;

/// The Rust path of a symbol, without its hash. Any other name is returned as it is.
pub fn demangle(name: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(name))
}

/// What the source calls a symbol: its path without the modules.
pub fn last_word(name: &str) -> String {
    let path = demangle(name);
    path.rsplit("::").next().unwrap_or(&path).to_owned()
}

/// Whether PTX can spell it.
pub fn is_identifier(name: &str) -> bool {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_$".contains(letter);
    name.chars().all(is_in_name) && name.starts_with(|first: char| !first.is_ascii_digit())
}

pub fn make_plain(module: &Module) {
    let functions = module.functions().into_iter().map(|function| *function);
    let symbols = functions.chain(module.globals().into_iter().map(|global| *global));
    let (public, private): (Vec<_>, Vec<_>) = symbols.partition(|symbol| symbol.is_exported());
    let mut taken: HashSet<_> = public.iter().map(|symbol| symbol.name()).collect();
    taken.extend(RESERVED_NAMES.map(String::from));

    let stems: Vec<_> = private.iter().map(|symbol| stem(&symbol.name())).collect();
    // Otherwise an old name could be in the way of a new one.
    private.iter().for_each(|symbol| symbol.set_name(""));
    for (symbol, stem) in private.iter().zip(stems) {
        let mut name = stem.clone();
        let mut count = 1;
        while !taken.insert(name.clone()) {
            count += 1;
            name = format!("{stem}_{count}");
        }
        symbol.set_name(&name);
    }
}

/// The last words of a symbol's path. There are always two, so it is never a keyword of PTX.
fn stem(name: &str) -> String {
    const MOST_WORDS: usize = 3;
    if name.is_empty()
        || ["alloc_", "anon.", "vtable.", "str."]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    {
        return "constant_data".into();
    }
    if name.starts_with("panic_") {
        // LLVM numbered these as they were made, before most were merged.
        return name
            .trim_end_matches(|last: char| last.is_ascii_digit())
            .into();
    }
    let path = demangle(name);
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let words = path.split(|letter| !is_in_word(letter));
    let words: Vec<_> = words
        .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
        .collect();
    let stem = words[words.len().saturating_sub(MOST_WORDS)..].join("_");
    if stem.contains('_') {
        stem
    } else {
        format!("private_{stem}")
    }
}
