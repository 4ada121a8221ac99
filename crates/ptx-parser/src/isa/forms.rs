//! Which names and combinations of modifiers PTX has.

use std::sync::LazyLock;

use super::pattern::Pattern;
use super::{ages_of_opcode, lines};

static FORMS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let mut rules = Vec::new();
    let mut names: Vec<(&str, String)> = Vec::new();
    let expand = |text: &str, names: &[(&str, String)]| {
        let newest_first = names.iter().rev();
        newest_first.fold(text.to_owned(), |text, (name, meaning)| {
            text.replace(name, meaning)
        })
    };
    for line in lines(include_str!("forms.txt")) {
        match line.split_once(" = ") {
            Some((name, meaning)) => names.push((name, expand(meaning, &names))),
            None => rules.push(Pattern::new(&expand(line, &names))),
        }
    }
    rules
});

/// Whether some version of PTX has an instruction of this name, the word before the first dot.
pub fn is_instruction(name: &str) -> bool {
    let mut names = lines(include_str!("names.txt")).flat_map(str::split_whitespace);
    names.any(|known| known == name)
}

/// Whether the opcode is in the table of forms, which has those that the simulator runs.
pub fn is_listed_form(opcode: &str) -> bool {
    FORMS.iter().any(|form| form.is_all_of(opcode))
}

/// Whether the table of forms has all of the opcode's words, and they do not go together.
pub fn is_malformed(opcode: &str) -> bool {
    /// Later architectures put old modifiers together in new ways, which the table lacks.
    const LAST_COVERED: u32 = 89;
    let mut words = opcode.split('.');
    let name = words.next().unwrap_or_default();
    let forms: Vec<_> = FORMS.iter().filter(|form| form.is_for(name)).collect();
    !forms.is_empty()
        && !is_listed_form(opcode)
        && words.all(|word| forms.iter().any(|form| form.mentions(word)))
        && ages_of_opcode(opcode).all(|age| age.target <= LAST_COVERED)
}
