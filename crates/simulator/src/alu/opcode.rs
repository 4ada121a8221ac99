//! An opcode's modifiers, taken one by one. One that nobody takes makes the instruction unsupported.

use ptx_parser::Type;

#[derive(Clone)]
pub struct Opcode<'a> {
    /// The word before the first dot.
    pub name: &'a str,
    modifiers: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut words = text.split('.');
        Self {
            name: words.next().unwrap_or_default(),
            modifiers: words.collect(),
        }
    }

    /// Takes the first modifier that `read` understands.
    pub fn take_with<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, value) = self
            .modifiers
            .iter()
            .enumerate()
            .find_map(|(index, word)| Some((index, read(word)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn take(&mut self, modifier: &str) -> bool {
        self.one_of(&[modifier]).is_some()
    }

    pub fn one_of<'m>(&mut self, modifiers: &[&'m str]) -> Option<&'m str> {
        self.take_with(|word| modifiers.iter().copied().find(|&modifier| modifier == word))
    }

    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take_with(|word| {
            choices
                .iter()
                .find(|choice| choice.0 == word)
                .map(|choice| choice.1)
        })
    }

    /// Takes the next type. No register holds 128 bits, so that one is left.
    pub fn ty(&mut self) -> Option<Type> {
        self.take_with(|word| Type::named(word).filter(|&ty| ty != Type::B128))
    }

    pub fn ty_among(&mut self, allowed: &[Type]) -> Option<Type> {
        self.ty().filter(|ty| allowed.contains(ty))
    }

    pub fn is_used_up(&self) -> bool {
        self.modifiers.is_empty()
    }
}
