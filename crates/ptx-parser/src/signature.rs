//! The comments in which the PTX builder records each kernel's Rust signature:
//! `// signature: scale(values: &[f32], factor: f32)`.

/// A kernel's name and parameters as they were written in Rust.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RustSignature<'a> {
    /// All of it, for showing to the user.
    pub text: &'a str,
    pub kernel: &'a str,
    pub parameters: Vec<RustParameter<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RustParameter<'a> {
    pub name: &'a str,
    pub rust_type: &'a str,
}

impl<'a> RustSignature<'a> {
    /// Every signature that `ptx` records. One that cannot be read is a comment like any other.
    pub fn all(ptx: &'a str) -> impl Iterator<Item = Self> {
        ptx.lines().filter_map(Self::read)
    }

    fn read(line: &'a str) -> Option<Self> {
        let text = line.trim().strip_prefix("// signature: ")?;
        let (kernel, list) = text.strip_suffix(')')?.split_once('(')?;
        let parameters = split_outside_brackets(list, ',')
            .filter(|parameter| !parameter.trim().is_empty())
            .map(|parameter| {
                let (name, rust_type) = parameter.split_once(':')?;
                Some(RustParameter {
                    name: name.trim(),
                    rust_type: rust_type.trim(),
                })
            });
        Some(Self {
            text,
            kernel,
            parameters: parameters.collect::<Option<_>>()?,
        })
    }
}

impl<'a> RustParameter<'a> {
    /// The `T` of a pointer or a reference to `T`.
    pub fn pointee(&self) -> Option<&'a str> {
        ["*mut ", "*const ", "&mut ", "&"]
            .iter()
            .find_map(|sigil| self.rust_type.strip_prefix(sigil))
    }

    /// The `T` of `&[T]`, but not of `&[T; N]`. A slice is two parameters in PTX: its pointer, and
    /// then its length.
    pub fn slice_element(&self) -> Option<&'a str> {
        let pointee = self.pointee()?;
        if pointee == "str" {
            return Some("u8");
        }
        let inside = pointee.strip_prefix('[')?.strip_suffix(']')?;
        (split_outside_brackets(inside, ';').count() == 1).then_some(inside)
    }
}

fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    text.split(move |character| {
        match character {
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == separator && depth == 0
    })
}
