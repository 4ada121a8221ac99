//! The `[profile]` tables that make the simulator quick in a project, and how they are refreshed.

use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::manifest;

const WORKSPACE: &str = include_str!("../../../xtask/template/workspace.toml");
/// What a project that keeps no record was given.
const UNRECORDED: &str = r#"
[profile.dev]
debug = false
[profile.dev.package]
"*" = { debug-assertions = false, overflow-checks = false }
simulator = { opt-level = 3, debug-assertions = false, overflow-checks = false, incremental = false }
sim-driver = { opt-level = 1, debug-assertions = false, incremental = false }
ptx-parser = { opt-level = 1, debug-assertions = false, incremental = false }
rustc_apfloat = { opt-level = 1 }
"#;

pub fn text() -> &'static str {
    &WORKSPACE[WORKSPACE.find("[profile.dev]").expect("it has profiles")..]
}

/// Makes our changes since `given`, except to settings that the user has changed too.
pub fn refresh(manifest: &mut DocumentMut, given: Option<&str>) {
    let has_ours = manifest::find(manifest, &["profile", "dev", "package", "simulator"]).is_some();
    let given = given.or(has_ours.then_some(UNRECORDED)).unwrap_or_default();
    let old: DocumentMut = given.parse().unwrap_or_default();
    merge(
        manifest.as_table_mut(),
        old.as_item(),
        manifest::ours(text()).as_item(),
    );
}

fn merge(theirs: &mut dyn TableLike, old: &Item, new: &Item) {
    let tables = [new, old].into_iter().filter_map(Item::as_table_like);
    for (key, _) in tables.flat_map(TableLike::iter) {
        let [old, new] = [old, new].map(|table| table.get(key).unwrap_or(&Item::None));
        if old.is_table_like() || new.is_table_like() {
            let mut empty = Table::new();
            empty.set_implicit(true);
            if !theirs.contains_key(key) {
                theirs.insert(key, Item::Table(empty));
            }
            if let Some(table) = theirs.get_mut(key).and_then(Item::as_table_like_mut) {
                merge(table, old, new);
                if table.is_empty() {
                    theirs.remove(key);
                }
            }
        } else if theirs.get(key).and_then(spelling) == spelling(old) {
            match (
                theirs.get_mut(key).and_then(Item::as_value_mut),
                new.as_value(),
            ) {
                (Some(value), Some(new)) => manifest::set(value, new.clone()),
                (None, Some(new)) => drop(theirs.insert(key, Item::Value(new.clone()))),
                (_, None) => drop(theirs.remove(key)),
            }
        }
    }
}

/// A setting, without its spaces and comments.
fn spelling(item: &Item) -> Option<String> {
    Some(item.as_value()?.clone().decorated("", "").to_string())
}

#[cfg(test)]
mod tests {
    use super::{UNRECORDED, manifest, refresh, text};

    #[test]
    fn the_simulator_is_optimised_as_it_is_for_the_lessons() {
        let lessons = include_str!("../../../Cargo.toml").replace('\r', "");
        for profile in text().replace('\r', "").split("\n\n") {
            assert!(lessons.contains(profile), "{profile}");
        }
    }

    #[test]
    fn only_settings_that_are_still_ours_change() {
        let edited = UNRECORDED
            .replace("debug = false", "debug = true # Mine.\nlto = true")
            .replace("rustc_apfloat = { opt-level = 1 }", "");
        let mut theirs = manifest::ours(&edited);
        refresh(&mut theirs, None);
        let once = theirs.to_string();
        assert!(once.contains("debug = true # Mine.\nlto = true"), "{once}");

        let packages = &manifest::ours(&once)["profile"]["dev"]["package"];
        assert_eq!(packages["simulator"]["opt-level"].as_integer(), Some(2));
        assert_eq!(packages["sim-tensor"]["opt-level"].as_integer(), Some(3));
        assert!(packages["sim-driver"].get("opt-level").is_none());
        assert!(packages.get("rustc_apfloat").is_none());
        for given in [None, Some(text())] {
            refresh(&mut theirs, given);
            assert_eq!(theirs.to_string(), once);
        }
    }
}
