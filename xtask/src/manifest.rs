//! Reads and edits a `Cargo.toml`, and keeps its comments.

use std::path::Path;

use toml_edit::visit_mut::{VisitMut, visit_table_like_kv_mut};
use toml_edit::{DocumentMut, Item, KeyMut, Value, value};

pub fn is_workspace(text: &str) -> bool {
    (text.parse::<DocumentMut>()).is_ok_and(|manifest| manifest.contains_key("workspace"))
}

/// One of our own manifests, written for `folder`, made to work elsewhere and under any new `name`.
pub fn moved(text: &str, folder: &Path, name: Option<&str>) -> String {
    let mut manifest: DocumentMut = text.parse().expect("the template is TOML");
    if let Some(name) = name {
        manifest["package"]["name"] = value(name);
    }
    Anchor(folder).visit_document_mut(&mut manifest);
    manifest.to_string()
}

/// Spells out each path that leads out of the folder.
struct Anchor<'a>(&'a Path);

impl VisitMut for Anchor<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
        let Some(mut rest) = item
            .as_str()
            .filter(|path| key == "path" && path.starts_with("../"))
        else {
            return visit_table_like_kv_mut(self, key, item);
        };
        let mut folder = self.0.to_owned();
        while let Some(after) = rest.strip_prefix("../") {
            folder.pop();
            rest = after;
        }
        *item = Item::Value(Value::from(&*folder.join(rest).to_string_lossy()));
    }
}

#[cfg(test)]
mod tests {
    use super::{DocumentMut, is_workspace, moved};

    #[test]
    fn the_checkout_may_have_any_path() {
        let text = "[package]\n[dependencies]\n# Why.\na = { path = '../a' }\nb.path = 'b'";
        let text = moved(text, "/a \"é\"\\\t/own".as_ref(), Some("mine"));
        let manifest: DocumentMut = text.parse().unwrap();
        let path = |name| manifest["dependencies"][name]["path"].as_str().unwrap();
        assert_eq!([path("a"), path("b")], ["/a \"é\"\\\t/a", "b"]);
        assert!(
            text.contains("# Why.") && text.contains("name = \"mine\""),
            "{text}"
        );
    }

    #[test]
    fn a_comment_makes_no_workspace() {
        assert!(is_workspace("workspace.members = []") && !is_workspace("# [workspace]"));
    }
}
