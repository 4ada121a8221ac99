//! Reads the grammar in `rules/`. `docs/fuzzing-the-compiler.md` describes its notation.

use std::sync::LazyLock;

use crate::Scalar;

/// One file of rules.
pub struct Topic {
    /// How often a statement starts with one of its rules.
    pub weight: u32,
    /// How often one of them fills a hole in another. What is slow to compile is rare in both.
    pub nested_weight: u32,
    pub rules: Vec<Rule>,
}

/// Rust with holes in it.
pub struct Rule {
    /// The heading above it: the class of types that it can give, or the name of a fragment.
    pub section: &'static str,
    pub template: String,
}

pub static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(|| {
    let topic = |weight, nested_weight, text| Topic {
        weight,
        nested_weight,
        rules: parse(text),
    };
    vec![
        topic(50, 50, include_str!("../rules/integers.txt")),
        topic(30, 30, include_str!("../rules/floats.txt")),
        topic(20, 20, include_str!("../rules/casts.txt")),
        topic(30, 2, include_str!("../rules/indices.txt")),
        topic(25, 5, include_str!("../rules/control.txt")),
        topic(20, 2, include_str!("../rules/data.txt")),
        topic(12, 0, include_str!("../rules/pointers.txt")),
        topic(8, 0, include_str!("../rules/iterators.txt")),
        topic(6, 0, include_str!("../rules/atomics.txt")),
        topic(8, 0, include_str!("../rules/core.txt")),
        topic(3, 0, include_str!("../rules/alloc.txt")),
    ]
});

/// Whether `class` names `ty`, or a group of types that has it.
pub fn is_in(class: &str, ty: Scalar) -> bool {
    let is_integer = ty.is_signed() || ty.is_unsigned();
    match class {
        "any" => true,
        "number" => ty != Scalar::Bool,
        "integer" => is_integer,
        "signed" => ty.is_signed(),
        "unsigned" => ty.is_unsigned(),
        "narrow" => is_integer && ty.width() <= 16,
        "float" => ty.is_float(),
        _ => class == ty.to_string(),
    }
}

fn parse(text: &'static str) -> Vec<Rule> {
    let mut section = "";
    let mut rules: Vec<Rule> = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
    {
        if let Some(heading) = line.strip_prefix("== ") {
            section = heading;
        } else if let Some(rule) = rules.last_mut()
            && line.starts_with(' ')
        {
            rule.template = format!("{} {}", rule.template, line.trim());
        } else {
            rules.push(Rule {
                section,
                template: line.to_owned(),
            });
        }
    }
    rules
}
