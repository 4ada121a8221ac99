//! Reads which of a crate's modules import which, from the paths in their source.
//!
//! A module is a file here. An import of a re-exported name counts as one of the module that
//! defines the name, and a re-export counts only if its module uses the name too. Unit tests are
//! passed over. A method call names no path, and so is not seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A path from the crate's root, such as `["execute", "grid"]`.
pub type Name = Vec<String>;
pub type Imports = BTreeSet<(Name, Name)>;

#[derive(Default)]
struct Module {
    /// What each `use` brings in, and from where.
    bindings: BTreeMap<String, Name>,
    /// The paths in its code and in its private `use`s.
    mentions: Vec<Name>,
}

#[derive(Default)]
struct Crate(BTreeMap<Name, Module>);

/// Each module, paired with each other that it imports. `read` gives a file's text.
pub fn of_crate(root: &Path, read: &dyn Fn(&Path) -> Option<String>) -> Imports {
    let mut modules = Crate::default();
    modules.load(Name::new(), root, &root.with_file_name(""), read);
    let mut imports = Imports::new();
    for (name, module) in &modules.0 {
        let owners = (module.mentions.iter()).filter_map(|path| modules.owner(name, path));
        let others = owners.filter(|owner| owner != name);
        imports.extend(others.map(|owner| (name.clone(), owner)));
    }
    imports
}

impl Crate {
    fn load(
        &mut self,
        name: Name,
        file: &Path,
        folder: &Path,
        read: &dyn Fn(&Path) -> Option<String>,
    ) {
        let Some(text) = read(file) else { return };
        let (mut module, mut children) = (Module::default(), Vec::new());
        module.scan(text.parse().unwrap(), &mut children);
        self.0.insert(name.clone(), module);
        for child in children {
            let folder = folder.join(&child);
            let name = [&name[..], &[child]].concat();
            for file in [folder.with_extension("rs"), folder.join("mod.rs")] {
                self.load(name.clone(), &file, &folder, read);
            }
        }
    }

    /// The module that defines what `path` names in the module `from`, unless another crate does.
    fn owner(&self, from: &Name, path: &[String]) -> Option<Name> {
        let mut place = from.clone();
        for (index, word) in path.iter().enumerate() {
            let child = [&place[..], std::slice::from_ref(word)].concat();
            let rest = &path[index + 1..];
            // Of a module and a function of one name, only the module can have more after it.
            let binding = (self.0.get(&place)?.bindings.get(word))
                .filter(|target| target[0] != *word || self.0.contains_key(&child));
            match (word.as_str(), binding) {
                ("crate", _) => place.clear(),
                ("self", _) => {}
                ("super", _) => drop(place.pop()),
                _ if self.0.contains_key(&child) && (index > 0 || !rest.is_empty()) => {
                    place = child
                }
                (_, Some(target)) => return self.owner(&place, &[target, rest].concat()),
                _ => return (index > 0).then_some(place),
            }
        }
        Some(place)
    }
}

impl Module {
    fn scan(&mut self, tokens: TokenStream, children: &mut Vec<String>) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut rest, mut is_public) = (&tokens[..], false);
        while let [first, after @ ..] = rest {
            rest = after;
            match (first, after) {
                (TokenTree::Ident(word), _) if word == "pub" => {
                    if matches!(after, [TokenTree::Group(scope), ..] if scope.delimiter() == Delimiter::Parenthesis)
                    {
                        rest = &after[1..];
                    }
                    is_public = true;
                    continue;
                }
                (TokenTree::Ident(word), [TokenTree::Ident(name), body, more @ ..])
                    if word == "mod" =>
                {
                    rest = more;
                    match body {
                        _ if name == "tests" => {}
                        TokenTree::Group(body) => self.scan_inline(body.stream()),
                        _ => children.push(name.to_string()),
                    }
                }
                (TokenTree::Ident(word), [next, ..]) if word == "use" && !is(next, '<') => {
                    let end = after.iter().position(|token| is(token, ';'));
                    let tree;
                    (tree, rest) = after.split_at(end.unwrap_or(after.len()));
                    self.bind(Name::new(), tree, is_public);
                }
                (TokenTree::Ident(word), _) => {
                    let mut path = vec![word.to_string()];
                    while let [one, two, TokenTree::Ident(word), more @ ..] = rest
                        && is(one, ':')
                        && is(two, ':')
                        && matches!(one, TokenTree::Punct(colon) if colon.spacing() == proc_macro2::Spacing::Joint)
                    {
                        path.push(word.to_string());
                        rest = more;
                    }
                    self.mentions.push(path);
                }
                (TokenTree::Group(group), _) => self.scan(group.stream(), children),
                _ => {}
            }
            is_public = false;
        }
    }

    /// A `mod name { .. }` counts as part of its file.
    fn scan_inline(&mut self, body: TokenStream) {
        let mut inner = Self::default();
        inner.scan(body, &mut Vec::new());
        for mut path in inner.mentions {
            if path[0] == "super" {
                path[0] = "self".to_owned();
            }
            self.mentions.push(path);
        }
    }

    /// Notes the names that a `use` of `path` followed by `tree` brings in.
    fn bind(&mut self, mut path: Name, tree: &[TokenTree], is_public: bool) {
        let mut alias = None;
        for (index, token) in tree.iter().enumerate() {
            match token {
                TokenTree::Ident(word) if word == "as" => {
                    alias = tree.get(index + 1).map(ToString::to_string);
                    break;
                }
                TokenTree::Ident(word) if word == "self" && !path.is_empty() => {}
                TokenTree::Ident(word) => path.push(word.to_string()),
                TokenTree::Group(group) => {
                    let branches: Vec<_> = group.stream().into_iter().collect();
                    for branch in branches.split(|token| is(token, ',')) {
                        if !branch.is_empty() {
                            self.bind(path.clone(), branch, is_public);
                        }
                    }
                    return;
                }
                _ if is(token, '*') => path.push("*".to_owned()),
                _ => {}
            }
        }
        let Some(last) = path.last() else { return };
        if path.len() > 1 {
            (self.bindings).insert(alias.unwrap_or_else(|| last.clone()), path.clone());
            self.bindings.remove("*");
        }
        if !is_public {
            self.mentions.push(path);
        }
    }
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}
