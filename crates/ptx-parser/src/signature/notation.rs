//! A layout as text, for comments and for messages.
//!
//! ```text
//! f32     [u8; 3]     *mut f32     *const _     enum u8 {Off = 0, On = 1}
//! {count: u32 at 0, scale: f64 at 8} size 16 align 8          opaque size 8 align 4
//! ```
//!
//! A whole layout ends in its size and alignment. A part does so only if its shape does not show them.

use std::fmt::{self, Display};

use ptx_lexer::Token;

use super::{Field, Layout, Number, Shape};
use crate::tokens::{Result, Tokens};

impl Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} size {} align {}",
            self.shape, self.size, self.align
        )
    }
}

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let part = |layout: &Layout| match layout.shape {
            Self::Struct(_) | Self::Opaque => layout.to_string(),
            _ => layout.shape.to_string(),
        };
        match self {
            Self::Number(number) => formatter.write_str(number.name),
            Self::Enum(tag, variants) => {
                let variant = |(name, value): &(String, i128)| format!("{name} = {value}");
                let variants: Vec<_> = variants.iter().map(variant).collect();
                write!(formatter, "enum {} {{{}}}", tag.name, variants.join(", "))
            }
            Self::Pointer { is_mutable, target } => {
                let kind = if *is_mutable { "mut" } else { "const" };
                write!(
                    formatter,
                    "*{kind} {}",
                    target.as_deref().map_or("_".into(), part)
                )
            }
            Self::Array(element, length) => write!(formatter, "[{}; {length}]", part(element)),
            Self::Struct(fields) => {
                let field = |field: &Field| {
                    format!(
                        "{}: {} at {}",
                        field.name,
                        part(&field.layout),
                        field.offset
                    )
                };
                let fields: Vec<_> = fields.iter().map(field).collect();
                write!(formatter, "{{{}}}", fields.join(", "))
            }
            Self::Opaque => formatter.write_str("opaque"),
        }
    }
}

impl Layout {
    /// Reads what it is displayed as.
    pub fn read(text: &str) -> Option<Self> {
        read(text).ok()
    }
}

pub fn read(text: &str) -> Result<Layout> {
    let tokens = &mut Tokens::new(text);
    let layout = part(tokens)?;
    let states_size = matches!(layout.shape, Shape::Struct(_) | Shape::Opaque);
    if !states_size && size_and_align(tokens)? != (layout.size, layout.align) {
        return tokens.fail(format!("`{}` has another size or alignment", layout.shape));
    }
    match tokens.current {
        Token::End => Ok(layout),
        _ => tokens.expected("the end of the line"),
    }
}

fn part(tokens: &mut Tokens) -> Result<Layout> {
    if tokens.eat('[') {
        let element = tokens.nested(part)?;
        tokens.expect(';')?;
        let array = element.array(integer(tokens)?);
        tokens.expect(']')?;
        array.map_or_else(|| tokens.fail("an array is too long"), Ok)
    } else if tokens.eat('*') {
        let is_mutable = tokens.name("`mut` or `const`")? == "mut";
        let is_unknown = tokens.eat_token(Token::Name("_"));
        let target = (!is_unknown).then(|| tokens.nested(part)).transpose()?;
        Ok(Layout::pointer(is_mutable, target))
    } else if tokens.eat('{') {
        let fields = tokens.list('}', field)?;
        let (size, align) = size_and_align(tokens)?;
        match fields
            .iter()
            .find(|field| size.checked_sub(field.layout.size) < Some(field.offset))
        {
            Some(field) => tokens.fail(format!("`{}` lies outside its struct", field.name)),
            None => Ok(Layout {
                size,
                align,
                shape: Shape::Struct(fields),
            }),
        }
    } else if tokens.eat_token(Token::Name("opaque")) {
        let (size, align) = size_and_align(tokens)?;
        Ok(Layout {
            size,
            align,
            shape: Shape::Opaque,
        })
    } else if tokens.eat_token(Token::Name("enum")) {
        let tag = number(tokens)?;
        tokens.expect('{')?;
        let shape = Shape::Enum(tag, tokens.list('}', variant)?);
        Ok(Layout {
            shape,
            ..tag.into()
        })
    } else {
        Ok(number(tokens)?.into())
    }
}

fn field(tokens: &mut Tokens) -> Result<Field> {
    let name = match tokens.current {
        Token::Number(_) => integer::<u32>(tokens)?.to_string(),
        _ => tokens.name("a field's name")?,
    };
    tokens.expect(':')?;
    let layout = tokens.nested(part)?;
    Ok(Field {
        name,
        offset: labelled(tokens, "at")?,
        layout,
    })
}

fn variant(tokens: &mut Tokens) -> Result<(String, i128)> {
    let name = tokens.name("a variant's name")?;
    tokens.expect('=')?;
    let sign = if tokens.eat('-') { -1 } else { 1 };
    Ok((name, sign * integer::<i128>(tokens)?))
}

fn number(tokens: &mut Tokens) -> Result<Number> {
    if let Token::Name(name) = tokens.current
        && let Some(number) = Number::named(name)
    {
        tokens.advance();
        return Ok(number);
    }
    tokens.expected("a type")
}

fn size_and_align(tokens: &mut Tokens) -> Result<(u64, u64)> {
    Ok((labelled(tokens, "size")?, labelled(tokens, "align")?))
}

fn labelled(tokens: &mut Tokens, label: &str) -> Result<u64> {
    if !tokens.eat_token(Token::Name(label)) {
        return tokens.expected(&format!("`{label}`"));
    }
    integer(tokens)
}

fn integer<T: std::str::FromStr>(tokens: &mut Tokens) -> Result<T> {
    if let Token::Number(text) = tokens.current
        && let Ok(value) = text.parse()
    {
        tokens.advance();
        return Ok(value);
    }
    tokens.expected("a whole number")
}
