//! The Rust names and types of a module's shared, constant and global variables.
//!
//! ```text
//! // warplab static tiles_SHARED | * | tile | 32 33 | f32 size 4 align 4
//! ```

use crate::ascii::{escape, unescape};
use crate::signature::Layout;

const STATIC: &str = "// warplab static ";

#[derive(Debug, Clone, PartialEq)]
pub struct Static {
    /// Its name in the PTX.
    pub symbol: String,
    /// Set for dynamic shared memory, to which each kernel gives its own name and type.
    pub kernel: Option<String>,
    /// Empty for a shared array that no variable holds.
    pub name: String,
    /// Its length, or its rows and columns. None for a single value, or dynamic shared memory.
    pub dimensions: Vec<u64>,
    pub element: Layout,
}

impl Static {
    /// All that `ptx` records, but for those whose comments cannot be read.
    pub fn all(ptx: &str) -> Vec<Self> {
        let comments = ptx.lines().filter_map(|it| it.trim().strip_prefix(STATIC));
        comments.filter_map(Self::read).collect()
    }

    fn read(text: &str) -> Option<Self> {
        let [symbol, kernel, name, dimensions, element] = Vec::from_iter(text.split(" | "))[..]
        else {
            return None;
        };
        let length = |word: &str| word.parse().ok().filter(|&it| it > 0);
        let dimensions = dimensions.split_whitespace().map(length);
        let read = Self {
            symbol: symbol.to_owned(),
            kernel: (kernel != "*").then(|| kernel.to_owned()),
            name: unescape(name)?,
            dimensions: dimensions.collect::<Option<_>>()?,
            element: Layout::read(element)?,
        };
        (read.dimensions.len() <= 2 && read.layout().is_some()).then_some(read)
    }

    /// Of the whole, unless that is too large for any memory.
    pub fn layout(&self) -> Option<Layout> {
        let mut lengths = self.dimensions.iter().copied().rev();
        lengths.try_fold(self.element.clone(), Layout::array)
    }

    pub fn comment(&self) -> String {
        let dimensions = Vec::from_iter(self.dimensions.iter().map(u64::to_string)).join(" ");
        let (kernel, name) = (self.kernel.as_deref().unwrap_or("*"), escape(&self.name));
        let (symbol, element) = (&self.symbol, &self.element);
        format!("{STATIC}{symbol} | {kernel} | {name} | {dimensions} | {element}")
    }
}
