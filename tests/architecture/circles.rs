//! No modules import each other in a circle.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::imports::{self, Imports, Name};
use super::layers::packages;

/// The imports that are part of a circle, whether of files or of whole folders.
fn circles(imports: &Imports) -> Vec<String> {
    let of_folders: Imports = imports.iter().map(between_siblings).collect();
    let is_circular = |import: &&(Name, Name)| {
        let (from, to) = between_siblings(import);
        leads(imports, &import.1, &import.0) || leads(&of_folders, &to, &from)
    };
    let shown = |name: &Name| [&["crate".to_owned()], &name[..]].concat().join("::");
    (imports.iter().filter(is_circular))
        .map(|(from, to)| format!("{} imports {}", shown(from), shown(to)))
        .collect()
}

/// An import of `b::y` by `a::x` is also one of `b` by `a`.
fn between_siblings((from, to): &(Name, Name)) -> (Name, Name) {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let cut = |name: &Name| name.iter().take(shared + 1).cloned().collect();
    (cut(from), cut(to))
}

fn leads(imports: &Imports, start: &Name, goal: &Name) -> bool {
    let (mut pending, mut reached) = (vec![start], BTreeSet::new());
    while let Some(name) = pending.pop() {
        let own = imports.range((name.clone(), Name::new())..);
        let next = own.take_while(|(from, _)| from == name).map(|(_, to)| to);
        pending.extend(next.filter(|to| reached.insert(*to)));
    }
    reached.contains(goal)
}

#[test]
fn no_modules_import_each_other() {
    let (mut found, mut count) = (String::new(), 0);
    for target in packages().iter().flat_map(|package| &package.targets) {
        let read = |file: &Path| fs::read_to_string(file).ok();
        let imports = imports::of_crate(target.src_path.as_ref(), &read);
        count += imports.len();
        for import in circles(&imports) {
            found += &format!("{}: {import}\n", target.name);
        }
    }
    assert!(count > 500, "only {count} imports were read");
    assert!(found.is_empty(), "these imports form circles:\n{found}");
}

#[test]
fn circles_are_told_from_re_exports() {
    let count = |files: &[(&str, &str)]| {
        let read = |path: &Path| {
            let file = files.iter().find(|(name, _)| path == Path::new(name));
            file.map(|(_, text)| (*text).to_owned())
        };
        circles(&imports::of_crate(Path::new("lib.rs"), &read)).len()
    };
    let (root, child) = ("mod a; pub use a::A;", ("a.rs", "use super::Root;"));
    assert_eq!(count(&[("lib.rs", root), child]), 0);
    let root = "mod a; pub use a::A; struct Root(A);";
    assert_eq!(count(&[("lib.rs", root), child]), 2);

    let root = ("lib.rs", "mod a; mod b; pub use a::A;");
    let a = ("a.rs", "mod x; fn f() { m!(crate::b::g()) }");
    assert_eq!(count(&[root, a, ("b.rs", "use std::{fs, io};")]), 0);
    assert_eq!(count(&[root, a, ("b.rs", "use crate::{A as B};")]), 2);
    let b = ("b/mod.rs", "use crate::a::x::X;");
    assert_eq!(count(&[root, a, ("a/x.rs", ""), b]), 2);
}
