//! The parser on well-formed, malformed and generated text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ptx_parser::{Initial, Instruction, MAX_BYTES, Operand, SourceLine, Statement, parse};

const HEADER: &str = ".version 7.0\n.target sm_70\n.address_size 64\n";

const SAMPLE: &str = r#".version 8.0
.target sm_80, debug
.address_size 64
.extern .func (.param .b32 result) vprintf (.param .b64 format, .param .b64 list);
.global .align 4 .u32 grid[2][3] = {{1, 2}, {4}};
.global .u64 pointer = generic(grid)+8;
.extern .shared .align 16 .b8 dynamic[];
.visible .entry sample(.param .u64 .ptr .global .align 4 out) .maxntid 16, 16
{
    .reg .pred %p<2>; .reg.b32 %r<4>;
    .loc 1 7 3
    /* a block
       comment */ ld.global.v2.u32 {%r1, _}, [%r2+-8];
again:
    @!%p1 shfl.sync.up.b32 %r1|%p0, %r2, 1, 0, -1;
    { .param .b32 back; call.uni (back), vprintf, (%r1, %r2); }
    tex.1d.v4.f32.f32 {%r0, %r1, %r2, %r3}, [%r0, {0f3F800000}];
    ret;
}
.file 1 "src/sample.rs"
.section .debug_str { $name: .b8 95, 0 }"#;

fn instructions(body: &str) -> Vec<Instruction> {
    let mut module = parse(&format!("{HEADER}.entry k() {{\n{body}\n}}")).unwrap();
    let statements = module.functions.remove(0).body.unwrap().into_iter();
    statements
        .filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction),
            _ => None,
        })
        .collect()
}

fn value_of(text: &str) -> Operand {
    instructions(&format!("mov.b64 a, {text};"))
        .remove(0)
        .operands
        .remove(1)
}

#[test]
fn declarations_keep_their_shapes_and_values() {
    let module = parse(SAMPLE).unwrap();
    let [grid, pointer, dynamic] = &module.variables[..] else {
        panic!("{:?}", module.variables)
    };
    let at = |index, value| (index, Initial::Literal(Operand::Integer(value)));
    assert_eq!(
        (grid.bytes(), &grid.initial),
        (24, &vec![at(0, 1), at(1, 2), at(3, 4)])
    );
    assert_eq!(
        pointer.initial[0].1,
        Initial::Address {
            name: "grid".into(),
            generic: true,
            offset: 8,
            mask: u64::MAX
        }
    );
    assert_eq!(
        (dynamic.is_extern, dynamic.count, dynamic.align),
        (true, 0, 16)
    );
    let kernel = &module.functions[1];
    assert_eq!(
        (kernel.max_threads, kernel.parameters[0].align),
        (Some(256), 8)
    );
    assert_eq!(module.files[&1], "src/sample.rs");
}

#[test]
fn windows_line_endings_and_a_byte_order_mark_change_nothing() {
    assert_eq!(
        parse(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))),
        parse(SAMPLE)
    );
}

#[test]
fn inlined_code_is_blamed_on_its_call_only_when_it_is_from_another_file() {
    let code = instructions(
        ".loc 1 20 5\n a;
         .loc 1 4 1, function_name helper, inlined_at 1 20 5\n b;
         .loc 2 99 1, function_name header, inlined_at 1 4 1\n c;
         .loc 3 50 1, function_name deeper+4, inlined_at 2 99 1\n d;
         .loc 1 0 0\n e;",
    );
    let lines: Vec<_> = code
        .iter()
        .map(|instruction| instruction.source.unwrap())
        .collect();
    assert_eq!(
        lines,
        [20, 4, 4, 4, 4].map(|line| SourceLine { file: 1, line })
    );
}

#[test]
fn errors_give_the_line_and_the_cause() {
    for (rest, line, cause) in [
        (".entry k() {\n add.s32 a, b", 5, "cut short"),
        (
            ".entry k() {\n\n add.s32 a b;\n}",
            6,
            "expected `,` or `;`, found `b`",
        ),
        ("/* never closed", 4, "comment that is never closed"),
        (".global .u32 a[2] = {1, 2, 3};", 4, "more initial values"),
        (".global .align 3 .u32 a;", 4, "not a power of two"),
        (".global .u32 a[99999999][99999999];", 4, "more than"),
        (".global .u32 a = 1 / 0;", 4, "divides by zero"),
        (
            ".global .u64 a = 99999999999999999999;",
            4,
            "fits in 64 bits",
        ),
    ] {
        let error = parse(&format!("{HEADER}{rest}")).unwrap_err();
        assert!(
            error.line == line && error.cause.contains(cause),
            "{rest}: {error}"
        );
    }
    assert!(
        parse("fn main() {}")
            .unwrap_err()
            .cause
            .contains(".version")
    );
}

#[test]
fn size_and_nesting_are_limited() {
    assert!(
        parse(&" ".repeat(MAX_BYTES + 1))
            .unwrap_err()
            .cause
            .contains("limit")
    );
    let array = format!(".global .u8 a{} = ", "[1]".repeat(1000));
    for (start, opener) in [
        (".entry k() ", "{"),
        (".global .u32 a = ", "("),
        (".global .u32 a = ", "-"),
        (array.as_str(), "{"),
    ] {
        let error = parse(&format!("{HEADER}{start}{}", opener.repeat(100_000))).unwrap_err();
        assert!(error.cause.contains("nested more than 64"), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn integers_read_the_same_in_every_base(value: u64) {
        for text in [format!("{value}U"), format!("{value:#x}"), format!("0{value:o}"), format!("{value:#b}"), format!("{}", value as i64)] {
            prop_assert_eq!(value_of(&text), Operand::Integer(value as i64));
        }
    }

    #[test]
    fn floats_keep_every_bit(single: u32, double: u64, decimal in prop::num::f64::NORMAL) {
        prop_assert_eq!(value_of(&format!("0f{single:08X}")), Operand::F32(single));
        prop_assert_eq!(value_of(&format!("0d{double:016X}")), Operand::F64(double));
        prop_assert_eq!(value_of(&format!("{decimal:e}")), Operand::F64(decimal.to_bits()));
    }

    #[test]
    fn operators_bind_as_in_c(a in -999..999_i64, b in -999..999_i64, c in 0..9_i64) {
        prop_assert_eq!(value_of(&format!("{a} - {b} * {c} - 1 << {c} | {a} & {b}")), Operand::Integer(((a - b * c - 1) << c) | (a & b)));
    }

    #[test]
    fn damaged_text_is_parsed_or_refused_at_one_of_its_lines(start in 0..SAMPLE.len(), length in 0..40_usize, patch in "\\PC{0,4}") {
        let text = format!("{}{patch}{}", &SAMPLE[..start], &SAMPLE[(start + length).min(SAMPLE.len())..]);
        if let Err(error) = parse(&text) {
            prop_assert!((1..=text.lines().count().max(1)).contains(&(error.line as usize)), "{}", error);
        }
    }
}
