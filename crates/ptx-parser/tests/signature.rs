//! Signatures, in every version of their comment.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ptx_parser::signature::{FORMAT_COMMENT, Role, Signature};

const ENTRY: &str = ".entry k(.param .u64 a, .param .u64 b, .param .align 8 .b8 c[16], .param .u64 d) { future.op; }";
const FIRST_LINE: &str = "// signature: k(x: &[[f32; 2]], view: View<f32, 2>, out: *mut u8)";
const FACTS: &str = "
//   x: slice [f32; 2] size 8 align 4
//   view: value {data: *mut f32 at 0, mode: enum i8 {A = -1, B = 2} at 8, 2: opaque size 4 align 4 at 12} size 16 align 8
//   out: output u8 size 1 align 1";

fn current() -> String {
    format!("{FORMAT_COMMENT}\n{FIRST_LINE}{FACTS}\n{ENTRY}")
}

#[test]
fn a_comment_is_written_as_it_is_read() {
    let parameters = Signature::find(&current().replace('\n', "\r\n"), "k")
        .unwrap()
        .parameters
        .unwrap();
    assert_eq!(
        Signature::comment("k", &parameters),
        format!("{FIRST_LINE}{FACTS}")
    );
    let leaves = parameters[1].layout.as_ref().unwrap().leaves().unwrap();
    let places: Vec<_> = leaves
        .iter()
        .map(|leaf| (leaf.path.as_str(), leaf.offset))
        .collect();
    assert_eq!(places, [(".data", 0), (".mode", 8), (".2", 12)]);
}

#[test]
fn version_1_has_the_facts_that_its_type_names_show() {
    let parameters = Signature::find(&format!("{FIRST_LINE}\n{ENTRY}"), "k")
        .unwrap()
        .parameters
        .unwrap();
    let facts = parameters.iter().map(|each| {
        let size = each.layout.as_ref().map(|layout| layout.size);
        (each.role, each.slots.clone(), size)
    });
    assert_eq!(
        facts.collect::<Vec<_>>(),
        [
            (Role::Slice, 0..2, Some(8)),
            (Role::Value, 2..3, None),
            (Role::Output, 3..4, Some(1))
        ]
    );
    assert_eq!(Signature::find(ENTRY, "k").unwrap().parameters, None);
}

#[test]
fn version_2_is_read_as_it_was() {
    let old = current().replace("format: 4", "format: 2");
    assert_eq!(Signature::find(&old, "k"), Signature::find(&current(), "k"));

    let own_type = old.replace("View<f32, 2>", "Out<f32>");
    let view = &Signature::find(&own_type, "k").unwrap().parameters.unwrap()[1];
    assert_eq!((view.role, view.element_type()), (Role::Value, "Out<f32>"));
}

#[test]
fn an_output_slice_fills_two_slots() {
    for rust_type in ["Out<[u32; 2]>", "Atomics<u64>"] {
        let ptx = format!(
            "{FORMAT_COMMENT}\n// signature: k(x: {rust_type})\n//   x: output-slice u64 size 8 align 8
            .entry k(.param .u64 a, .param .u64 b) {{}}"
        );
        let x = &Signature::find(&ptx, "k").unwrap().parameters.unwrap()[0];
        assert_eq!((x.role, x.slots.clone()), (Role::OutputSlice, 0..2));
    }
}

#[test]
fn a_comment_that_cannot_be_read_is_an_error() {
    for (old, new, cause) in [
        ("out: *mut u8)", "out: *mut u8", "cannot be read"),
        ("k(x:", "k x:", "cannot be read"),
        ("&[[f32; 2]],", "&[[f32; 2],", "cannot be read"),
        (
            "//   out: output",
            "//   out: slice",
            "expected `//   out: output`",
        ),
        ("at 12", "at 13", "lies outside its struct"),
        ("u8 size 1", "u8 size 2", "another size"),
        ("size 16", "size 24", "takes 24 bytes"),
        (", .param .u64 d", "", "the kernel has 3"),
        ("format: 4", "format: 5", "newer Warplab"),
    ] {
        let error = Signature::find(&current().replace(old, new), "k").unwrap_err();
        assert!(error.cause.contains(cause), "{new}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_is_read_of_a_damaged_comment_lies_within_its_parameter(at in 0..300_usize, text in "[ -~]{0,3}|9{1,22}") {
        let mut ptx = current();
        ptx.replace_range(at..at + 1, &text);
        let parameters = Signature::find(&ptx, "k").ok().and_then(|signature| signature.parameters);
        for layout in parameters.iter().flatten().filter_map(|each| each.layout.as_ref()) {
            for leaf in layout.leaves().into_iter().flatten() {
                prop_assert!(leaf.offset + leaf.layout.size <= layout.size);
            }
        }
    }
}
