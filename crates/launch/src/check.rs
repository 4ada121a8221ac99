//! Compares a launch's arguments with the kernel's signature.
//!
//! Types are known here only by name, so names are compared where both are primitive. A struct or
//! an alias is judged by its size.

use crate::argument::Argument;
use crate::signature::{Kind, Signature, Slot};

const PRIMITIVES: [&str; 16] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32",
    "f64", "bool", "char",
];

/// Says what is wrong with the arguments, if anything is.
pub fn check(kernel: &str, signature: &Signature, arguments: &[Argument]) -> Result<(), String> {
    let Some(problem) = first_problem(&signature.slots, arguments) else {
        return Ok(());
    };
    let given: Vec<&str> = arguments.iter().map(Argument::type_name).collect();
    Err(format!(
        "cannot launch `{kernel}`: {problem}\n  kernel: {}\n  given:  ({})",
        signature.text,
        given.join(", ")
    ))
}

fn first_problem(slots: &[Slot], arguments: &[Argument]) -> Option<String> {
    if let Some((slot, given)) = slots
        .iter()
        .zip(arguments)
        .find(|(slot, given)| !fits(slot, given))
    {
        return Some(format!(
            "{} expects {}, but was given {} ({} bytes){}",
            slot.label,
            expectation(slot),
            given.type_name(),
            given.bytes,
            hint(slot, given)
        ));
    }
    let counts = || {
        format!(
            "it takes {} arguments, but was given {}",
            slots.len(),
            arguments.len()
        )
    };
    match slots.get(arguments.len()) {
        Some(slot) => Some(format!(
            "{}; {} ({}) is missing",
            counts(),
            slot.label,
            expectation(slot)
        )),
        None => (arguments.len() > slots.len()).then(counts),
    }
}

fn fits(slot: &Slot, given: &Argument) -> bool {
    match (&slot.kind, given.pointee()) {
        (Kind::Pointer(expected), Some(pointee)) => may_be_same(expected, pointee),
        // `cust::sys` holds a device address as a `u64`.
        (Kind::Pointer(_), None) => given.type_name() == "u64",
        (Kind::Value(expected), Some(_)) if is_primitive(expected) => expected == "u64",
        (Kind::Value(expected), _) => {
            given.bytes == slot.bytes && may_be_same(expected, given.type_name())
        }
        (Kind::Bytes, _) => given.bytes == slot.bytes,
    }
}

fn may_be_same(expected: &str, given: &str) -> bool {
    let on_device = |name| match name {
        "usize" => "u64",
        "isize" => "i64",
        other => other,
    };
    !is_primitive(expected) || !is_primitive(given) || on_device(expected) == on_device(given)
}

fn is_primitive(name: &str) -> bool {
    PRIMITIVES.contains(&name)
}

fn expectation(slot: &Slot) -> String {
    match &slot.kind {
        Kind::Pointer(pointee) => format!("DevicePointer<{pointee}>"),
        Kind::Value(name) if is_primitive(name) => name.clone(),
        Kind::Value(name) => format!("{name} of {} bytes", slot.bytes),
        Kind::Bytes => format!("{} bytes", slot.bytes),
    }
}

fn hint(slot: &Slot, given: &Argument) -> String {
    match &slot.kind {
        Kind::Value(name) if name == "usize" && given.pointee().is_some() => {
            ". A slice takes two arguments: `.as_device_ptr()`, then `.len()`".to_owned()
        }
        Kind::Value(name)
            if is_primitive(name)
                && name != "bool"
                && matches!(given.type_name(), "f64" | "i32") =>
        {
            format!(". A literal needs its type as a suffix here, as in `3_{name}`")
        }
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use cust::memory::DevicePointer;

    use super::{Argument, Signature, check};

    const ENTRY: &str = "
        .visible .entry scale_twice(.param .u8 other) {}
        .visible .entry scale(
            .param .u64 .ptr .align 4 scale_param_0, // a comment, with a comma
            .param .u64 scale_param_1,
            .param .align 4 .b8 scale_param_2[12],
            .param .f32 scale_param_3
        ) {}";
    const RECORDED: &str = "// signature: scale(data: &[f32], tint: Vector<f32, 3>, factor: f32)";

    macro_rules! verdict {
        ($ptx:expr; $($argument:expr),*) => {{
            let signature = Signature::find(&$ptx, "scale").unwrap();
            check("scale", &signature, &[$(Argument::new(&$argument)),*]).err().unwrap_or_default()
        }};
    }

    #[test]
    fn a_recorded_signature_is_checked_by_type() {
        let ptx = format!("{RECORDED}\r\n{ENTRY}");
        let (floats, bytes) = (DevicePointer::<f32>::null(), DevicePointer::<u8>::null());
        let tint = [0f32; 3];
        assert_eq!(verdict!(ptx; floats, 1usize, tint, 3f32), "");
        for (verdict, expected) in [
            (
                verdict!(ptx; floats, 1usize, tint, 3.0),
                "`factor` expects f32, but was given f64",
            ),
            (
                verdict!(ptx; floats, 1usize, tint, 3),
                "`factor` expects f32, but was given i32",
            ),
            (
                verdict!(ptx; floats, 1usize, tint),
                "`factor` (f32) is missing",
            ),
            (
                verdict!(ptx; floats, 1usize, tint, 3f32, 0),
                "takes 4 arguments, but was given 5",
            ),
            (
                verdict!(ptx; bytes, 1usize, tint, 3f32),
                "but was given DevicePointer<u8>",
            ),
            (
                verdict!(ptx; 1usize, floats, tint, 3f32),
                "the pointer of `data` expects",
            ),
            (
                verdict!(ptx; floats, floats, tint, 3f32),
                "A slice takes two arguments",
            ),
            (
                verdict!(ptx; floats, 1usize, [0f32; 4], 3f32),
                "Vector<f32, 3> of 12 bytes",
            ),
        ] {
            assert!(verdict.contains(expected), "{verdict:?} lacks {expected:?}");
        }
    }

    #[test]
    fn other_ptx_is_checked_by_size() {
        assert_eq!(verdict!(ENTRY; 0u64, 1i64, [0u32; 3], 3f32), "");
        let verdict = verdict!(ENTRY; 0u64, 1, [0u32; 3], 3f32);
        assert!(
            verdict.contains("`scale_param_1` expects 8 bytes, but was given i32"),
            "{verdict}"
        );
    }

    #[test]
    fn a_reference_to_an_array_has_no_length() {
        let ptx = "// signature: scale(table: &[f32; 4])\n.entry scale(.param .u64 p) {}";
        assert_eq!(verdict!(ptx; DevicePointer::<f32>::null()), "");
        assert!(verdict!(ptx; 1usize).contains("`table` expects DevicePointer<[f32; 4]>"));
    }
}
