//! Declarations of registers, parameters and variables, with their initialisers.

use ptx_lexer::Token;

use crate::operand::{expression, integer, offset};
use crate::tokens::{Result, Tokens};
use crate::{Initial, Operand, Space, Type, Variable};

/// No variable may have more elements, which keeps every size well inside 64 bits.
const MAX_ELEMENTS: u64 = 1 << 40;

pub fn space_named(name: &str) -> Option<Space> {
    Some(match name {
        "reg" => Space::Register,
        "param" => Space::Param,
        "local" => Space::Local,
        "shared" => Space::Shared,
        "const" => Space::Constant,
        "global" => Space::Global,
        _ => return None,
    })
}

/// `.reg .b32 a, b;`
pub fn variables(tokens: &mut Tokens<'_>, is_extern: bool) -> Result<Vec<Variable>> {
    let template = Variable {
        is_extern,
        ..attributes(tokens)?
    };
    tokens.list(';', |tokens| declarator(tokens, template.clone()))
}

/// `(.param .u64 a, .param .f32 b)`, or nothing.
pub fn parameters(tokens: &mut Tokens<'_>) -> Result<Vec<Variable>> {
    if !tokens.eat('(') {
        return Ok(Vec::new());
    }
    tokens.list(')', |tokens| {
        let template = attributes(tokens)?;
        declarator(tokens, template)
    })
}

/// Everything before the name.
fn attributes(tokens: &mut Tokens<'_>) -> Result<Variable> {
    let line = tokens.line;
    let (mut space, mut element, mut align, mut count) = (None, None, 1, 1);
    // After `.ptr`, a space and an alignment describe what the parameter points to.
    let mut describes_pointee = false;
    while let Token::Dotted(word) = tokens.current {
        tokens.advance();
        match word {
            "align" => match tokens.count("an alignment")? {
                bytes if !bytes.is_power_of_two() => {
                    return tokens.fail(format!("the alignment {bytes} is not a power of two"));
                }
                bytes if !describes_pointee => align = bytes,
                _ => {}
            },
            "attribute" => tokens.skip_past(')')?,
            "ptr" => describes_pointee = true,
            "v2" => count = 2,
            "v4" => count = 4,
            _ => match (space_named(word), Type::named(word)) {
                (Some(named), _) => space = space.or(Some(named)),
                (_, Some(named)) => element = Some(named),
                _ => {
                    return tokens.fail(format!(
                        "`.{word:.60}` is not a supported type or attribute"
                    ));
                }
            },
        }
    }
    let Some(space) = space else {
        return tokens.expected("a state space such as `.param`");
    };
    let Some(element) = element else {
        return tokens.expected("a type such as `.b32`");
    };
    Ok(Variable {
        name: String::new(),
        line,
        space,
        is_extern: false,
        element,
        count: count.into(),
        align: align.max(element.bytes() * count),
        family: None,
        initial: Vec::new(),
    })
}

/// The name and all that follows it.
fn declarator(tokens: &mut Tokens<'_>, mut variable: Variable) -> Result<Variable> {
    variable.name = tokens.name("a name")?;
    if tokens.eat('<') {
        variable.family = Some(tokens.count("a number of registers")?);
        tokens.expect('>')?;
    }

    let mut extents = Vec::new();
    while tokens.eat('[') {
        let is_unsized = extents.is_empty() && tokens.current == Token::Symbol(']');
        extents.push(if is_unsized {
            0
        } else {
            integer(tokens)? as u64
        });
        tokens.expect(']')?;
    }
    if variable.count > 1 {
        extents.push(variable.count);
    }
    let bound = extents.iter().fold(1_u64, |product, &extent| {
        product.saturating_mul(extent.max(1))
    });
    if bound > MAX_ELEMENTS {
        return tokens.fail(format!(
            "`{}` has more than {MAX_ELEMENTS} elements",
            variable.name
        ));
    }
    variable.count = extents.iter().product();

    if tokens.eat('=') {
        initialiser(tokens, &extents, 0, &mut variable.initial)?;
        let needed = variable
            .initial
            .iter()
            .map(|(index, _)| index + 1)
            .max()
            .unwrap_or(0);
        if extents.first() == Some(&0) {
            variable.count = needed.next_multiple_of(extents[1..].iter().product::<u64>().max(1));
        } else if needed > variable.count {
            return tokens.fail(format!(
                "`{}` has more initial values than elements",
                variable.name
            ));
        }
    }
    Ok(variable)
}

/// Reads the values of the sub-array of shape `extents` that starts at element `first`.
fn initialiser(
    tokens: &mut Tokens<'_>,
    extents: &[u64],
    first: u64,
    values: &mut Vec<(u64, Initial)>,
) -> Result<()> {
    let Some((_, inner)) = extents.split_first() else {
        values.push((first, initial(tokens)?));
        return Ok(());
    };
    tokens.expect('{')?;
    let mut next = first;
    tokens.list('}', |tokens| {
        if next >= MAX_ELEMENTS {
            return tokens.fail("there are too many initial values");
        }
        tokens.nested(|tokens| initialiser(tokens, inner, next, values))?;
        next += inner.iter().product::<u64>();
        Ok(())
    })?;
    Ok(())
}

fn initial(tokens: &mut Tokens<'_>) -> Result<Initial> {
    if let Token::Name(_) = tokens.current {
        return address(tokens, u64::MAX);
    }
    match expression(tokens, 0)? {
        Operand::Integer(mask) if mask != 0 && tokens.eat('(') => {
            let masked = address(tokens, mask as u64)?;
            tokens.expect(')')?;
            Ok(masked)
        }
        literal => Ok(Initial::Literal(literal)),
    }
}

/// `name+8` or `generic(name)+8`.
fn address(tokens: &mut Tokens<'_>, mask: u64) -> Result<Initial> {
    let mut name = tokens.name("the name of a variable")?;
    let generic = name == "generic" && tokens.eat('(');
    if generic {
        name = tokens.name("the name of a variable")?;
        tokens.expect(')')?;
    }
    Ok(Initial::Address {
        name,
        generic,
        offset: offset(tokens)?,
        mask,
    })
}
