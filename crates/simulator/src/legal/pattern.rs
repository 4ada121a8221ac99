//! One line of the tables: the names of some instructions, and the modifiers that they take.

use ptx_parser::Type;

use crate::alu::Opcode;

pub struct Pattern {
    names: Vec<String>,
    slots: Vec<Slot>,
}

/// A place for one modifier.
struct Slot {
    choices: Vec<String>,
    is_optional: bool,
    is_type: bool,
}

impl Pattern {
    pub fn new(line: &str) -> Self {
        let mut slots = line.split(' ').map(|word| {
            let choices = word.trim_end_matches('?').split('|');
            Slot {
                is_type: word == "*" || choices.clone().all(|choice| Type::named(choice).is_some()),
                is_optional: word.ends_with('?'),
                choices: choices.map(str::to_owned).collect(),
            }
        });
        Self {
            names: slots.next().map(|slot| slot.choices).unwrap_or_default(),
            slots: slots.collect(),
        }
    }

    pub fn is_all_of(&self, opcode: &Opcode<'_>) -> bool {
        self.leftover(opcode).is_some_and(|rest| rest.is_used_up())
    }

    pub fn is_part_of(&self, opcode: &Opcode<'_>) -> bool {
        self.leftover(opcode).is_some()
    }

    /// The modifiers that remain when every slot has taken its own.
    fn leftover<'a>(&self, opcode: &Opcode<'a>) -> Option<Opcode<'a>> {
        self.names.iter().find(|name| *name == opcode.name)?;
        let mut rest = opcode.clone();
        let mut slots = self.slots.iter();
        slots
            .all(|slot| slot.take_from(&mut rest) || slot.is_optional)
            .then_some(rest)
    }
}

impl Slot {
    fn take_from(&self, opcode: &mut Opcode<'_>) -> bool {
        let fits = |word: &str| {
            self.choices
                .iter()
                .any(|choice| choice == word || choice == "*")
        };
        match self.is_type {
            true => opcode.ty().is_some_and(|ty| fits(ty.name())),
            false => opcode.take_with(|word| fits(word).then_some(())).is_some(),
        }
    }
}
