//! Reads the templates that `format_args!` compiles to. The encoding is described in `core::fmt`.

pub enum Piece<'a> {
    Text(&'a [u8]),
    Argument {
        index: usize,
        /// Its width or its precision is another argument, as in `{:1$}`.
        is_sized_by_another: bool,
    },
}

/// The first line of a template, or of a string literal.
pub fn first_line(bytes: &[u8]) -> Vec<Piece<'_>> {
    let mut line = Vec::new();
    for piece in decode(bytes).unwrap_or_else(|| vec![Piece::Text(bytes)]) {
        if let Piece::Text(text) = piece
            && let Some(end) = text.iter().position(|&byte| byte == b'\n')
        {
            line.push(Piece::Text(&text[..end]));
            break;
        }
        line.push(piece);
    }
    line
}

/// How many arguments a template has, if all of them are values to print.
pub fn argument_count(template: &[u8]) -> Option<usize> {
    let pieces = decode(template)?;
    pieces.into_iter().try_fold(0, |count, piece| match piece {
        Piece::Text(_) => Some(count),
        Piece::Argument {
            index,
            is_sized_by_another,
        } => (!is_sized_by_another).then_some(count.max(index + 1)),
    })
}

fn decode(mut template: &[u8]) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let mut index = 0;
    loop {
        let (len, rest) = match *template {
            [0] => return Some(pieces),
            [len @ 1..0x80, ref rest @ ..] => (usize::from(len), rest),
            [0x80, low, high, ref rest @ ..] => (u16::from_le_bytes([low, high]).into(), rest),
            [options @ 0xc0..=0xff, ref rest @ ..] => {
                // Its low bits announce flags, a width, a precision and an argument's index.
                let has = |bit: usize| options >> bit & 1 == 1;
                let sizes = [4, 2, 2].into_iter().enumerate();
                let skipped = sizes.filter(|&(bit, _)| has(bit)).map(|(_, size)| size);
                template = rest.get(skipped.sum::<usize>()..)?;
                if has(3) {
                    let (given, rest) = template.split_first_chunk()?;
                    (index, template) = (u16::from_le_bytes(*given).into(), rest);
                }
                pieces.push(Piece::Argument {
                    index,
                    is_sized_by_another: has(4) || has(5),
                });
                index += 1;
                continue;
            }
            _ => return None,
        };
        let (text, rest) = rest.split_at_checked(len)?;
        pieces.push(Piece::Text(text));
        template = rest;
    }
}
