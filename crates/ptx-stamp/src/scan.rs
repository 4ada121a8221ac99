//! The few facts that stamping needs from Rust source, found among its tokens.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// What a source file mentions, outside comments and strings.
#[derive(Debug, Default)]
pub struct Mentions {
    /// Whether it has a `#[kernel]` attribute.
    pub kernel: bool,
    /// Whether it names the `nalgebra` crate.
    pub nalgebra: bool,
    /// The names that follow `crate::` or `super::`.
    pub siblings: BTreeSet<String>,
}

impl Mentions {
    /// Adds what `text` mentions.
    pub fn scan(&mut self, text: &str) {
        match text.parse() {
            Ok(tokens) => self.visit(tokens),
            // Have it compiled, so that rustc explains what is wrong.
            Err(_) => self.kernel = true,
        }
    }

    fn visit(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for start in 0..tokens.len() {
            match &tokens[start..] {
                [TokenTree::Ident(name), ..] if name == "nalgebra" => self.nalgebra = true,
                [TokenTree::Ident(root), first, second, next, ..]
                    if (root == "crate" || root == "super")
                        && is(first, ':')
                        && is(second, ':') =>
                {
                    self.siblings.extend(imported_names(next));
                }
                [hash, TokenTree::Group(attribute), ..] if is(hash, '#') => {
                    let mut path = attribute.stream().into_iter();
                    self.kernel |= path.any(|token| token.to_string() == "kernel");
                }
                [TokenTree::Group(group), ..] => self.visit(group.stream()),
                _ => {}
            }
        }
    }
}

/// The names in the top-level `mod name;` lines of `text`, if it is made of valid tokens.
pub fn declared_modules(text: &str) -> Option<Vec<String>> {
    let tokens: Vec<_> = text.parse::<TokenStream>().ok()?.into_iter().collect();
    let declared = tokens.windows(3).filter_map(|window| match window {
        [TokenTree::Ident(keyword), name, end] if keyword == "mod" && is(end, ';') => {
            Some(name.to_string())
        }
        _ => None,
    });
    Some(declared.collect())
}

/// `a` for `a`, and `a` and `c` for `{a::b, c}`.
fn imported_names(tree: &TokenTree) -> Vec<String> {
    match tree {
        TokenTree::Group(list) if list.delimiter() == Delimiter::Brace => {
            let tokens: Vec<_> = list.stream().into_iter().collect();
            let paths = tokens.split(|token| is(token, ','));
            paths
                .filter_map(<[_]>::first)
                .flat_map(imported_names)
                .collect()
        }
        name => vec![name.to_string()],
    }
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}
