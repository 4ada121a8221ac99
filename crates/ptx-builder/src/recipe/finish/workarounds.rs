//! Rewrites the instructions that NVIDIA's assembler, as of CUDA 13.0, is known to compile wrongly.
//!
//! Each replacement means the same by the PTX manual, so the simulator gives the same result.

/// Works on LLVM's output, which has one instruction on a line.
pub fn avoid_assembler_faults(ptx: &str) -> String {
    let mut rewritten = String::with_capacity(ptx.len());
    let mut previous = Vec::new();
    for line in ptx.split_inclusive('\n') {
        let code = line.trim().strip_suffix(';').unwrap_or_default();
        let (opcode, operands) = code.split_once(char::is_whitespace).unwrap_or_default();
        let words: Vec<_> = [opcode]
            .into_iter()
            .chain(operands.split(',').map(str::trim))
            .collect();
        match replacement(&words, &previous) {
            Some(lines) => rewritten.extend(lines.iter().map(|line| format!("\t{line}\n"))),
            None => rewritten += line,
        }
        if !code.is_empty() {
            previous = words;
        }
    }
    rewritten
}

fn replacement(words: &[&str], previous: &[&str]) -> Option<Vec<String>> {
    match *words {
        // It works on 32 bits and forgets to wrap, so `i16::MIN` comes out as +32768.
        [opcode @ ("neg.s16" | "abs.s16"), to, from] => Some(with_register(
            32,
            [
                format!("cvt.s32.s16 \t%spare, {from};"),
                format!("{} \t%spare, %spare;", opcode.replace("16", "32")),
                format!("cvt.u16.u32 \t{to}, %spare;"),
            ],
        )),
        // It takes the result never to be negative, though that of the least integer is.
        [opcode @ ("abs.s32" | "abs.s64"), to, from] => {
            let bits = if opcode == "abs.s32" { 32 } else { 64 };
            let negate = format!("neg.s{bits} \t%spare, {from};");
            Some(with_register(
                bits,
                [negate, format!("max.s{bits} \t{to}, {from}, %spare;")],
            ))
        }
        // It widens the terms of a 16-bit sum before adding them, so that an index does not wrap.
        ["cvt.u64.u16", to, from] if from.starts_with("%rs") => {
            let halfway = format!("cvt.u32.u16 \t%spare, {from};");
            Some(with_register(
                32,
                [halfway, format!("cvt.u64.u32 \t{to}, %spare;")],
            ))
        }
        // If a register is wider than the store and last held a float, it converts the float's
        // value, where it should cut its bits.
        [opcode, address, from] if opcode.starts_with("st.") => {
            let stored = opcode.rsplit('.').next()?.strip_prefix(['b', 'u', 's'])?;
            let (narrow, wide) = (stored.parse::<u32>().ok()?.max(16), register_bits(from)?);
            (narrow < wide).then(|| {
                let cut = format!("cvt.u{narrow}.u{wide} \t%spare, {from};");
                with_register(narrow, [cut, format!("{opcode} \t{address}, %spare;")])
            })
        }
        // It goes on to treat the float as the integer, which has other bits and no negative zero.
        [opcode, to, from] if opcode.starts_with("cvt.rn.f") => match *previous {
            ["selp.b32", chosen, yes @ ("1" | "-1"), "0", predicate] if chosen == from => {
                let (ty, one, zero) = match (opcode, yes) {
                    ("cvt.rn.f32.u32", "1") => ("f32", "0f3F800000", "0f00000000"),
                    ("cvt.rn.f32.s32", "-1") => ("f32", "0fBF800000", "0f00000000"),
                    ("cvt.rn.f64.u32", "1") => ("f64", "0d3FF0000000000000", "0d0000000000000000"),
                    ("cvt.rn.f64.s32", "-1") => ("f64", "0dBFF0000000000000", "0d0000000000000000"),
                    _ => return None,
                };
                Some(vec![format!(
                    "selp.{ty} \t{to}, {one}, {zero}, {predicate};"
                )])
            }
            _ => None,
        },
        _ => None,
    }
}

/// The width of one of LLVM's registers of 32 or 64 bits, by its name.
fn register_bits(name: &str) -> Option<u32> {
    match name.trim_end_matches(|last: char| last.is_ascii_digit()) {
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}

/// `instructions` in a block of their own, which has the register `%spare`.
fn with_register<const N: usize>(bits: u32, instructions: [String; N]) -> Vec<String> {
    let opening = ["{".to_owned(), format!(".reg .b{bits} \t%spare;")];
    (opening.into_iter().chain(instructions))
        .chain(["}".to_owned()])
        .collect()
}
