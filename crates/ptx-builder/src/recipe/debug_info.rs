//! rustc's debug information, as it stands in LLVM assembly, where each fact has a name:
//! `!7 = !DIBasicType(name: "f32", size: 32, encoding: DW_ATE_float)`.

use std::collections::HashMap;
use std::ops::Range;

/// A module that was compiled with full debug information.
pub struct DebugInfo {
    pub(super) assembly: String,
    /// Where each node's text lies, by its number.
    nodes: HashMap<u32, Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a>(&'a str);

impl<'a> Node<'a> {
    pub fn get(self, key: &str) -> Option<&'a str> {
        let mut is_quoted = false;
        let facts = self
            .0
            .split_once('(')?
            .1
            .strip_suffix(')')?
            .split(|letter| {
                is_quoted ^= letter == '"';
                letter == ',' && !is_quoted
            });
        let mut values = facts.filter_map(|fact| fact.trim().strip_prefix(key)?.strip_prefix(": "));
        Some(values.next()?.trim_matches('"'))
    }

    /// Such as `DILocation`.
    pub fn kind(self) -> &'a str {
        let head = self.0.split('(').next().unwrap_or_default();
        head.rsplit('!').next().unwrap_or_default()
    }

    /// The number of another node, or a plain one.
    pub fn number(self, key: &str) -> Option<u32> {
        self.get(key)?.trim_start_matches('!').parse().ok()
    }

    /// A fact in quotes, with its escapes undone.
    pub fn text(self, key: &str) -> Option<String> {
        let (mut rest, mut bytes) = (self.get(key)?.as_bytes(), Vec::new());
        loop {
            let (byte, length) = match *rest {
                [] => return String::from_utf8(bytes).ok(),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] => {
                    let digit = |letter| char::from(letter).to_digit(16);
                    ((digit(high)? * 16 + digit(low)?) as u8, 3)
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    /// A fact that is given in bits, and left out when it is 0.
    pub fn bytes(self, key: &str) -> u64 {
        self.get(key)
            .and_then(|bits| bits.parse().ok())
            .unwrap_or(0_u64)
            / 8
    }

    /// A field's or a variant's name. LLVM writes each byte of a letter such as `é` as `\C3`.
    pub fn name(self) -> Option<String> {
        let name = self.get("name")?;
        let position = name
            .strip_prefix("__")
            .filter(|rest| rest.parse::<u32>().is_ok());
        Some(position.unwrap_or(name).replace('\\', "_"))
    }
}

impl From<String> for DebugInfo {
    fn from(assembly: String) -> Self {
        let (mut nodes, mut end) = (HashMap::new(), 0);
        for line in assembly.split('\n') {
            end += line.len();
            if let Some((number, text)) = line
                .strip_prefix('!')
                .and_then(|line| line.split_once(" = "))
                && let Ok(number) = number.parse()
            {
                nodes.insert(number, end - text.len()..end);
            }
            end += 1;
        }
        Self { assembly, nodes }
    }
}

impl DebugInfo {
    /// Every node with its number, in no order.
    pub(super) fn nodes(&self) -> impl Iterator<Item = (u32, Node<'_>)> {
        (self.nodes.iter()).map(|(&number, place)| (number, Node(&self.assembly[place.clone()])))
    }

    /// By its number, as in `!7`.
    pub(super) fn node(&self, number: &str) -> Option<Node<'_>> {
        self.numbered(number.strip_prefix('!')?.parse().ok()?)
    }

    pub(super) fn numbered(&self, number: u32) -> Option<Node<'_>> {
        Some(Node(&self.assembly[self.nodes.get(&number)?.clone()]))
    }

    pub(super) fn follow(&self, node: Node, key: &str) -> Option<Node<'_>> {
        self.node(node.get(key)?)
    }

    /// The nodes of a list such as `!{null, !7}`.
    pub(super) fn list(
        &self,
        node: Node,
        key: &str,
    ) -> Option<impl Iterator<Item = Option<Node<'_>>> + use<'_>> {
        let items = self
            .follow(node, key)?
            .0
            .split_once('{')?
            .1
            .strip_suffix('}')?;
        Some(items.split(", ").map(|item| self.node(item)))
    }
}
