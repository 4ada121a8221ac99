//! The top level of a PTX file: its header, variables and functions.

use std::collections::BTreeMap;

use ptx_lexer::Token;

use crate::declaration::{parameters, space_named, variables};
use crate::statement::body;
use crate::tokens::{Result, Tokens};
use crate::{Function, Module, Version};

pub fn module(tokens: &mut Tokens<'_>) -> Result<Module> {
    let version = version(tokens)?;
    let (target, is_specific) = target(tokens)?;
    let mut module = Module {
        version,
        target,
        is_specific,
        files: BTreeMap::new(),
        variables: Vec::new(),
        functions: Vec::new(),
    };
    while tokens.current != Token::End {
        let is_extern = tokens.eat_token(Token::Dotted("extern"));
        match tokens.current {
            Token::Dotted("visible" | "weak" | "common") => tokens.advance(),
            Token::Dotted("address_size") => {
                tokens.advance();
                if !tokens.eat_token(Token::Number("64")) {
                    return tokens.expected("an address size of 64");
                }
            }
            Token::Dotted("file") => module.files.extend([file(tokens)?]),
            Token::Dotted("section") => tokens.skip_past('}')?,
            Token::Dotted("pragma") => tokens.skip_past(';')?,
            Token::Dotted("entry" | "func") => module.functions.push(function(tokens)?),
            Token::Dotted(word) if space_named(word).is_some() => {
                module.variables.extend(variables(tokens, is_extern)?)
            }
            _ => return tokens.expected("a kernel, a function or a variable"),
        }
    }
    Ok(module)
}

pub fn version(tokens: &mut Tokens<'_>) -> Result<Version> {
    if !tokens.eat_token(Token::Dotted("version")) {
        return tokens.expected("`.version`, with which all PTX begins");
    }
    if let Token::Number(text) = tokens.current
        && let Some((major, minor)) = text.split_once('.')
        && let (Ok(major), Ok(minor)) = (major.parse(), minor.parse())
    {
        tokens.advance();
        return Ok(Version { major, minor });
    }
    tokens.expected("a version such as 7.0")
}

/// Its number, and whether it ends in `a`.
fn target(tokens: &mut Tokens<'_>) -> Result<(u32, bool)> {
    if !tokens.eat_token(Token::Dotted("target")) {
        return tokens.expected("`.target`");
    }
    if let Token::Name(name) = tokens.current
        && let Some(number) = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))
        && let Ok(number) = number.trim_end_matches(['a', 'f']).parse()
    {
        tokens.advance();
        while tokens.eat(',') {
            tokens.name("a target option")?;
        }
        return Ok((number, name.ends_with('a')));
    }
    tokens.expected("an architecture such as sm_70")
}

/// `.file 1 "name"`, perhaps with a folder before the name, or a time and a size after it.
fn file(tokens: &mut Tokens<'_>) -> Result<(u32, String)> {
    tokens.advance();
    let number = tokens.count("a file number")?;
    let mut parts = Vec::new();
    while let Token::Quoted(part) = tokens.current {
        parts.push(unescaped(part));
        tokens.advance();
    }
    if parts.is_empty() {
        return tokens.expected("a file name in quotes");
    }
    while tokens.eat(',') {
        tokens.advance();
    }
    Ok((number, parts.join("/")))
}

/// Compilers write a backslash as two, and each byte of a letter such as `é` in octal.
fn unescaped(text: &str) -> String {
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [
                b'\\',
                high @ b'0'..=b'3',
                middle @ b'0'..=b'7',
                low @ b'0'..=b'7',
                ..,
            ] => ((high & 7) << 6 | (middle & 7) << 3 | low & 7, 4),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

fn function(tokens: &mut Tokens<'_>) -> Result<Function> {
    let (line, is_kernel) = (tokens.line, tokens.current == Token::Dotted("entry"));
    tokens.advance();
    let mut function = Function {
        line,
        is_kernel,
        returns: parameters(tokens)?,
        name: tokens.name("the function's name")?,
        parameters: parameters(tokens)?,
        ..Function::default()
    };
    while let Token::Dotted(directive) = tokens.current {
        tokens.advance();
        match directive {
            "maxntid" => {
                function.max_threads = Some(shape(tokens)?.into_iter().fold(1, u32::saturating_mul))
            }
            "reqntid" => function.required_block = Some(shape(tokens)?),
            "maxnreg" => function.max_registers = Some(tokens.count("a count")?),
            "minnctapersm" | "maxnctapersm" => function.min_blocks = Some(tokens.count("a count")?),
            "explicitcluster" | "blocksareclusters" | "reqnctapercluster" | "maxclusterrank" => {
                if matches!(tokens.current, Token::Number(_)) {
                    shape(tokens)?;
                }
                function.cluster_directive.get_or_insert(directive.into());
            }
            "noreturn" => {}
            "pragma" => tokens.skip_past(';')?,
            _ => return tokens.fail(format!("the directive `.{directive:.60}` is not supported")),
        }
    }
    if !tokens.eat(';') {
        tokens.expect('{')?;
        function.body = Some(body(tokens)?);
    }
    Ok(function)
}

fn shape(tokens: &mut Tokens<'_>) -> Result<[u32; 3]> {
    let mut shape = [tokens.count("a number of threads")?, 1, 1];
    for extent in &mut shape[1..] {
        if tokens.eat(',') {
            *extent = tokens.count("a number of threads")?;
        }
    }
    Ok(shape)
}
