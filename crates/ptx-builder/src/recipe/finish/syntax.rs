//! Parses finished PTX. LLVM's own is well formed, so a fault is in inline assembly.

use ptx_parser::{Error, Module};

use super::report::Report;

pub fn parse(ptx: &str) -> Result<Module, Report> {
    let lines: Vec<_> = ptx.lines().map(without_numbers).collect();
    ptx_parser::parse(&lines.join("\n")).map_err(|error| explain(&lines, &error))
}

/// Drops an array's initial numbers, which no check reads and which can exceed the parser's limit.
fn without_numbers(line: &str) -> String {
    let is_numbers = |values: &str| !values.contains(char::is_alphabetic) && values.ends_with("};");
    match line.split_once("] = {") {
        Some((declaration, values)) if is_numbers(values) => format!("{declaration}];"),
        _ => line.into(),
    }
}

fn explain(lines: &[String], error: &Error) -> Report {
    let numbered = (1..).zip(lines.iter().map(|line| line.trim()));
    let mut code: Vec<_> = numbered
        .take(error.line as usize)
        .filter(|&(number, line)| number == error.line || !line.starts_with(".loc\t"))
        .collect();
    let (line, text) = code.pop().unwrap_or_default();
    // A missing semicolon is noticed only at the next statement.
    match code.pop() {
        Some((line, text)) if text.ends_with(|last| !";,:{}()".contains(last)) => {
            let message = format!("the inline PTX `{text}` is not finished");
            Report::new(message, Some(line), "end each instruction with `;`")
        }
        _ => {
            let message = format!("the inline PTX `{text}` cannot be read: {}", error.cause);
            let help = "write each instruction as `opcode operand, operand;`";
            Report::new(message, Some(line), help)
        }
    }
}
