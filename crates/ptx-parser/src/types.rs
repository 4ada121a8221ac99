//! PTX's fundamental types.

/// How a type's bits are to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
}

/// A type as it appears after a dot, such as the `u32` of `add.u32`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    Bf16,
    Bf16x2,
    F32,
    F64,
}

const TYPES: [(Type, &str, Class, u32); 20] = [
    (Type::Pred, "pred", Class::Predicate, 1),
    (Type::B8, "b8", Class::Bits, 8),
    (Type::B16, "b16", Class::Bits, 16),
    (Type::B32, "b32", Class::Bits, 32),
    (Type::B64, "b64", Class::Bits, 64),
    (Type::B128, "b128", Class::Bits, 128),
    (Type::U8, "u8", Class::Unsigned, 8),
    (Type::U16, "u16", Class::Unsigned, 16),
    (Type::U32, "u32", Class::Unsigned, 32),
    (Type::U64, "u64", Class::Unsigned, 64),
    (Type::S8, "s8", Class::Signed, 8),
    (Type::S16, "s16", Class::Signed, 16),
    (Type::S32, "s32", Class::Signed, 32),
    (Type::S64, "s64", Class::Signed, 64),
    (Type::F16, "f16", Class::Float, 16),
    (Type::F16x2, "f16x2", Class::Float, 32),
    (Type::Bf16, "bf16", Class::Float, 16),
    (Type::Bf16x2, "bf16x2", Class::Float, 32),
    (Type::F32, "f32", Class::Float, 32),
    (Type::F64, "f64", Class::Float, 64),
];

// The simulator asks about types for each lane, so those methods are inline and are optimised with it.
impl Type {
    /// The type of this name, given without its dot.
    pub fn named(name: &str) -> Option<Self> {
        TYPES
            .iter()
            .find(|entry| entry.1 == name)
            .map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        TYPES[self as usize].1
    }

    #[inline]
    pub fn class(self) -> Class {
        TYPES[self as usize].2
    }

    #[inline]
    pub fn bits(self) -> u32 {
        TYPES[self as usize].3
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self.class() == Class::Signed
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.class() == Class::Float
    }
}

#[test]
fn the_table_is_in_the_order_of_the_enum() {
    for (index, entry) in TYPES.iter().enumerate() {
        assert_eq!(entry.0 as usize, index);
    }
}
