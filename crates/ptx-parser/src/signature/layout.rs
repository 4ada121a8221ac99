//! Where a Rust type keeps each of its numbers.

use std::fmt::Arguments;

use crate::error::MAX_NESTING;

#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    pub shape: Shape,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Number(Number),
    /// An enum with no fields: its integer type, and each variant's name and value.
    Enum(Number, Vec<(String, i128)>),
    Pointer {
        is_mutable: bool,
        /// Absent for a pointer that is itself behind one.
        target: Option<Box<Layout>>,
    },
    Array(Box<Layout>, u64),
    /// A struct's or a tuple's fields, in the order of the source. Those of size 0 are left out.
    Struct(Vec<Field>),
    /// A union or an enum with fields, where what lies at an offset depends on the value.
    Opaque,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: u64,
    pub layout: Layout,
}

/// One of Rust's primitive types, as the GPU has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Number {
    pub name: &'static str,
    pub size: u64,
}

/// A part of a type that has no parts.
#[derive(Debug)]
pub struct Leaf<'a> {
    /// How it is reached from the whole, as in `.corner.x` or `[2]`.
    pub path: String,
    pub offset: u64,
    pub layout: &'a Layout,
}

impl Number {
    const BY_SIZE: [(u64, &'static [&'static str]); 5] = [
        (1, &["u8", "i8", "bool"]),
        (2, &["u16", "i16", "f16", "bf16"]),
        (4, &["u32", "i32", "f32", "char"]),
        (8, &["u64", "i64", "f64", "usize", "isize"]),
        (16, &["u128", "i128"]),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::BY_SIZE.into_iter().find_map(|(size, names)| {
            let name = names.iter().find(|known| **known == name)?;
            Some(Self { name, size })
        })
    }

    /// Whether the two differ in name at most, or one is the other's bits: stable Rust has no
    /// float of 16 bits, so a host may hold those as `u16`.
    pub fn is_same_as(self, other: Self) -> bool {
        let sized = |name| match name {
            "usize" => "u64",
            "isize" => "i64",
            other => other,
        };
        sized(self.name) == sized(other.name)
            || matches!(
                (self.name, other.name),
                ("u16", "f16" | "bf16") | ("f16" | "bf16", "u16")
            )
    }
}

impl Layout {
    /// [`Self::leaves`] lists no more.
    pub const MOST_LEAVES: usize = 1 << 20;

    /// The driver's `CUtensorMap`.
    pub const TENSOR_MAP: Self = Self {
        size: 128,
        align: 64,
        shape: Shape::Opaque,
    };

    /// The layout of one of `cuda_ext`'s floats of 16 bits, alone or packed, by its name.
    pub fn of_halves(name: &str) -> Option<Self> {
        match name {
            "F16" => Self::named("f16"),
            "Bf16" => Self::named("bf16"),
            "F16x2" => Self::named("[f16; 2]"),
            "Bf16x2" => Self::named("[bf16; 2]"),
            "F16x8" => Self::named("[f16; 8]"),
            "Bf16x8" => Self::named("[bf16; 8]"),
            _ => None,
        }
    }

    /// The layout of a primitive type or of an array of one, by its name.
    pub fn named(name: &str) -> Option<Self> {
        Self::of_arrays(name, |element| Some(Number::named(element)?.into()))
    }

    /// The same, for a name that may end in an element which only `element` knows.
    pub fn of_arrays(mut name: &str, element: impl Fn(&str) -> Option<Self>) -> Option<Self> {
        let mut lengths = Vec::new();
        while let Some(array) = name
            .strip_prefix('[')
            .filter(|_| lengths.len() < MAX_NESTING)
        {
            let (inner, length) = array.strip_suffix(']')?.rsplit_once("; ")?;
            lengths.push(length.parse().ok()?);
            name = inner;
        }
        (lengths.into_iter().rev()).try_fold(element(name)?, Self::array)
    }

    /// `[Self; length]`, unless that is too large for any memory.
    pub fn array(self, length: u64) -> Option<Self> {
        Some(Self {
            size: self.size.checked_mul(length)?,
            align: self.align,
            shape: Shape::Array(Box::new(self), length),
        })
    }

    pub fn pointer(is_mutable: bool, target: Option<Self>) -> Self {
        let target = target.map(Box::new);
        Self {
            size: 8,
            align: 8,
            shape: Shape::Pointer { is_mutable, target },
        }
    }

    /// The number that it is stored as, if it is one number.
    pub fn number(&self) -> Option<Number> {
        match self.shape {
            Shape::Number(number) | Shape::Enum(number, _) => Some(number),
            _ => None,
        }
    }

    /// The offset and the layout of the leaf that holds a byte, unless that is padding. `path` is
    /// given each step on the way there.
    pub fn leaf_at(
        &self,
        offset: u64,
        path: &mut dyn FnMut(Arguments<'_>),
    ) -> Option<(u64, &Self)> {
        let (start, inner) = match &self.shape {
            Shape::Array(element, _) => {
                let index = offset.checked_div(element.size)?;
                path(format_args!("[{index}]"));
                (index * element.size, &**element)
            }
            Shape::Struct(fields) => {
                let holds = |it: &&Field| offset.wrapping_sub(it.offset) < it.layout.size;
                let field = fields.iter().find(holds)?;
                path(format_args!(".{}", field.name));
                (field.offset, &field.layout)
            }
            _ => return Some((0, self)),
        };
        let (within, leaf) = inner.leaf_at(offset - start, path)?;
        Some((start + within, leaf))
    }

    /// Its numbers and pointers, in the order of the source, unless there are too many.
    pub fn leaves(&self) -> Option<Vec<Leaf<'_>>> {
        let mut leaves = Vec::new();
        self.gather(String::new(), 0, &mut leaves)?;
        Some(leaves)
    }

    fn gather<'a>(&'a self, path: String, offset: u64, leaves: &mut Vec<Leaf<'a>>) -> Option<()> {
        match &self.shape {
            _ if self.size == 0 => Some(()),
            Shape::Array(_, length) if *length > Self::MOST_LEAVES as u64 => None,
            Shape::Array(element, length) => (0..*length).try_for_each(|index| {
                element.gather(
                    format!("{path}[{index}]"),
                    offset + index * element.size,
                    leaves,
                )
            }),
            Shape::Struct(fields) if !fields.is_empty() => fields.iter().try_for_each(|field| {
                (field.layout).gather(
                    format!("{path}.{}", field.name),
                    offset + field.offset,
                    leaves,
                )
            }),
            _ => (leaves.len() < Self::MOST_LEAVES).then(|| {
                leaves.push(Leaf {
                    path,
                    offset,
                    layout: self,
                })
            }),
        }
    }

    /// Whether Rust has put some struct's fields in another order than the source has. It may do
    /// so with any that is not `#[repr(C)]`.
    pub fn is_reordered(&self) -> bool {
        match &self.shape {
            Shape::Array(element, _) => element.is_reordered(),
            Shape::Struct(fields) => {
                !fields.is_sorted_by_key(|field| field.offset)
                    || fields.iter().any(|field| field.layout.is_reordered())
            }
            _ => false,
        }
    }
}

impl From<Number> for Layout {
    fn from(number: Number) -> Self {
        Self {
            size: number.size,
            align: number.size,
            shape: Shape::Number(number),
        }
    }
}
