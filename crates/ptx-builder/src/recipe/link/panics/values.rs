//! Tells the simulator which values a panic is about, in a comment that costs a GPU nothing:
//!
//! ```text
//! // warplab panic: index out of bounds: the len is {u64 %rd2} but the index is {u64 %rd9}
//! ```
//!
//! The comment is inline PTX, so LLVM has the values in registers there. ptxas sees no use of them.
//! It is written before optimisation, while `format_args!` still has the shape that rustc gave it.

use std::fmt::Write;

use super::template::{self, Piece};
use crate::llvm::{Call, Callee, Global, Instruction, Machine, Module, Origin, Result, Value};
use crate::recipe::link::names;
use crate::recipe::tidy::PANIC_COMMENT;

/// If `call` starts a panic whose message has numbers in it, puts the comment before it.
pub fn describe(call: Call) {
    let Callee::Function(callee) = call.callee() else {
        return;
    };
    let mut comment = Comment {
        call,
        text: PANIC_COMMENT.into(),
        operands: Vec::new(),
    };
    match names::demangle(&callee.name()).as_str() {
        "__cuda_ext_panic_bounds_check" => {
            comment.length("index out of bounds: the len is ", 1);
            comment.length(" but the index is ", 0);
        }
        "__cuda_ext_slice_index_fail" => {
            comment.length("range out of bounds: the len is ", 2);
            comment.length(" but the range starts at ", 0);
            comment.length(" and ends at ", 1);
        }
        "core::panicking::panic_fmt" => comment.formatted(0),
        path => {
            if let Some(types) = path.strip_prefix("core::panicking::assert_failed::<") {
                comment.comparison(types.trim_end_matches('>'));
            }
        }
    }
    if !comment.operands.is_empty() {
        call.precede_with_assembly(&comment.text, &comment.operands);
    }
}

/// After optimisation: gives up the values that alone keep an array on the stack.
pub fn spare_the_stack(module: &mut Module, machine: &Machine) -> Result<()> {
    let deleted = module.delete_calls(|module| {
        let slots = module.instructions().into_iter();
        (slots.filter(|instruction| instruction.is_stack_slot()))
            .map(Instruction::dependents)
            .filter(|users| !users.iter().any(|&user| needs_its_operands(user)))
            .flatten()
            .filter(|&user| is_comment(user))
            .filter_map(Instruction::as_call)
            .collect()
    });
    if deleted == 0 {
        return Ok(());
    }
    module.run_passes("function(adce,sroa,adce)", machine)
}

fn is_comment(instruction: Instruction) -> bool {
    (instruction.callee_text()).is_some_and(|text| text.starts_with(PANIC_COMMENT))
}

/// Whether it has an effect on a GPU, other than to fill the stack.
fn needs_its_operands(user: Instruction) -> bool {
    if user.is_write() {
        return !(user.origins().iter()).all(|origin| matches!(origin, Origin::Stack));
    }
    match user.callee_text() {
        Some(name) => !is_comment(user) && !name.starts_with("llvm.lifetime."),
        None => user.as_call().is_some() || user.is_branch() || user.is_return(),
    }
}

struct Comment<'m> {
    call: Call<'m>,
    text: String,
    operands: Vec<Value<'m>>,
}

impl<'m> Comment<'m> {
    /// Adds `words`, and then the call's argument `index`, which is a `usize`.
    fn length(&mut self, words: &str, index: u32) {
        self.words(words.as_bytes());
        self.register(self.call.argument_value(index), "u64", "");
    }

    /// Adds the first line of the `format_args!` whose template is the call's argument `index`.
    fn formatted(&mut self, index: u32) {
        let Some(bytes) = self.call.global_argument(index).and_then(Global::bytes) else {
            return;
        };
        let pieces = template::first_line(&bytes);
        // Each argument is stored as its address and then its formatter, just before the call.
        let stored = self.call.stored_with_functions();
        let arguments = template::argument_count(&bytes)
            .and_then(|count| stored.get(stored.len().checked_sub(count)?..))
            .unwrap_or_default();
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.words(text),
                Piece::Argument { index, .. } => match arguments.get(index) {
                    Some(&(address, formatter)) => {
                        let path = names::demangle(&formatter.name());
                        let (ty, style) = formats(&path).unwrap_or_default();
                        self.pointee(address, ty, style);
                    }
                    None => self.words(b"{}"),
                },
            }
        }
    }

    /// Adds the message of `assert_failed(kind, &left, &right, message)`, given its type arguments.
    fn comparison(&mut self, types: &str) {
        let (left, right) = types.split_once(", ").unwrap_or_default();
        self.words(match self.call.integer_argument(0) {
            Some(0) => b"assertion `left == right` failed",
            Some(1) => b"assertion `left != right` failed",
            _ => return,
        });
        if self.call.global_argument(3).is_some() {
            self.words(b": ");
            self.formatted(3);
        }
        self.words(b" (left: ");
        self.pointee(self.call.argument_value(1), left, " ?");
        self.words(b", right: ");
        self.pointee(self.call.argument_value(2), right, " ?");
        self.words(b")");
    }

    /// Adds the value of type `ty` at `address` if it is a number or refers to one, or else `{}`.
    fn pointee(&mut self, address: Value<'m>, ty: &str, style: &str) {
        let call = self.call;
        let number = ty.trim_start_matches('&');
        let (bits, shown) = match number {
            "bool" => (8, "bool"),
            "u8" => (8, "u32"),
            "i8" => (8, "i32"),
            "u16" => (16, "u32"),
            "i16" => (16, "i32"),
            "u32" | "i32" | "f32" => (32, number),
            "u64" | "i64" | "f64" => (64, number),
            "usize" => (64, "u64"),
            "isize" => (64, "i64"),
            _ => return self.words(b"{}"),
        };
        let address = (number.len()..ty.len()).fold(address, |at, _| call.load_pointer(at));
        let value = match shown {
            "f32" | "f64" => call.load_float(address, bits),
            _ => call.load_integer(address, bits, shown.starts_with('i')),
        };
        self.register(value, shown, style);
    }

    fn register(&mut self, value: Value<'m>, ty: &str, style: &str) {
        let _ = write!(self.text, "{{{ty} ${}{style}}}", self.operands.len());
        self.operands.push(value);
    }

    /// Percent-encodes what LLVM, ptxas or a search for instructions could take for something else.
    fn words(&mut self, text: &[u8]) {
        for &byte in text {
            if matches!(byte, b' '..=b'~') && !br#"%{}$"\/.;"#.contains(&byte) {
                self.text.push(byte.into());
            } else {
                let _ = write!(self.text, "%{byte:02X}");
            }
        }
    }
}

/// The type that the `fmt` function at `path` prints, and the mark of its trait.
fn formats(path: &str) -> Option<(&str, &'static str)> {
    let implementation = path.strip_prefix('<')?.strip_suffix(">::fmt")?;
    let (ty, name) = implementation.split_once(" as ")?;
    let style = match name {
        "core::fmt::Display" => "",
        "core::fmt::Debug" => " ?",
        // Widened, a negative one would have too many digits.
        "core::fmt::LowerHex" if !ty.ends_with("i8") && !ty.ends_with("i16") => " x",
        _ => return None,
    };
    Some((ty, style))
}
