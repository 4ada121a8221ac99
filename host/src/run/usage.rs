//! Tells the user how to launch a kernel: in general, and for the one at hand.

use super::kernel::{Kernel, Parameter, Role};
use super::shape::Extent;
use crate::Error;
use crate::cli::quoted;

pub const HELP: &str = "\
Each --arg is [NAME=][TYPE:]WHAT. A slice takes one. TYPE (f32, u32, ...) is needed only for
structs, and for PTX with no Rust signature. WHAT is one of:
  2.5              a number
  f32:1,2,u32:3    a struct's fields, in order
  zeros:N          N zeros; N may be WIDTHxHEIGHT
  fill:N:VALUE     N copies of VALUE
  ramp:N           0, 1, 2, ...
  random:N[:SEED]  floats from -1 to 1, or integers from 0 to 255
  list:1,2,3       these numbers
  file:PATH        the numbers in a text file
  raw:PATH         the bytes of a binary file
  out:N            an output, whose unwritten elements show as _

Examples:
  warplab run scale.ptx --grid 4 --block 32 --arg ramp:100 --arg out:100 --arg 2.5
  warplab run saxpy.ptx --grid 1 --block 64 --arg 64 --arg 2 --arg f32:ramp:64 --arg f32:zeros:64";

const USUAL_THREADS: u32 = 64;
/// An example spells out no more of a struct than a launch can pass.
const MOST_FIELDS: usize = 4096;

/// The `problem`, then the kernel's parameters and a command line that fits them.
pub fn refusal(kernel: &Kernel, problem: &str) -> Error {
    Error::Input(format!(
        "{problem}\n\nThe kernel is\n  {kernel}\nand one way to run it is\n  {}\n\
         `warplab run --help` lists the kinds of argument.",
        example(kernel)
    ))
}

fn example(kernel: &Kernel) -> String {
    let function = kernel.function;
    let block = function.required_block.map(Extent).unwrap_or_else(|| {
        let threads = function.max_threads.unwrap_or(USUAL_THREADS).max(1);
        let side = threads.isqrt();
        Extent(if kernel.mentions("%tid.y") {
            [side, side, 1]
        } else {
            [threads, 1, 1]
        })
    });
    let length = block.volume();
    // One integer is probably the buffers' length, and several are probably a matrix's sides.
    let integers = kernel.parameters.iter().filter(|each| is_integer(each));
    let size = if integers.count() > 1 {
        length.isqrt()
    } else {
        length
    };

    let path = kernel.program.path.display().to_string();
    let mut line = format!("warplab run {}", quoted(path));
    if kernel.program.kernels().count() > 1 {
        line += &format!(" --kernel {}", quoted(kernel.name.to_owned()));
    }
    line += &format!(" --grid 1 --block {block}");
    if kernel.has_dynamic_shared_memory() {
        line += &format!(" --shared {}", 8 * length);
    }
    for parameter in &kernel.parameters {
        let name = parameter.name.as_ref().map(|name| format!("{name}="));
        let value = argument(kernel, parameter, length, size);
        line += &format!(" --arg {}{value}", name.unwrap_or_default());
    }
    line
}

fn argument(kernel: &Kernel, parameter: &Parameter, length: u128, size: u128) -> String {
    let zeros = |count: usize| vec!["0"; count.min(MOST_FIELDS)].join(",");
    let unknown = if parameter.element.is_none() {
        "f32x16:"
    } else {
        ""
    };
    match (parameter.role, parameter.element) {
        (Role::Pointer { is_mutable: true }, _) => format!("{unknown}zeros:{length}"),
        (Role::Slice | Role::Pointer { .. }, _) => format!("{unknown}ramp:{length}"),
        (
            Role::Word {
                seems_address: true,
            },
            _,
        ) => format!("{}:ramp:{length}", kernel.likely_element()),
        (_, Some(element)) if element.lanes > 1 => zeros(element.lanes),
        (_, Some(element)) if element.scalar.is_float() => "2.5".to_owned(),
        (_, Some(element)) if element.scalar.bytes() == 1 => "1".to_owned(),
        (_, Some(_)) => size.to_string(),
        (_, None) if parameter.bytes.is_multiple_of(4) && parameter.bytes <= MOST_FIELDS => {
            fields(kernel, parameter, length)
        }
        (_, None) => format!("u8:{}", zeros(parameter.bytes)),
    }
}

/// A struct of zeros, but for a buffer wherever the kernel seems to find an address.
fn fields(kernel: &Kernel, parameter: &Parameter, length: u128) -> String {
    let (mut fields, mut offset, mut has_type) = (Vec::new(), 0_usize, false);
    while offset < parameter.bytes {
        let may_be_address = parameter.align >= 8 && offset.is_multiple_of(8);
        if may_be_address && kernel.seems_address(&parameter.symbol, offset) {
            fields.push(format!("{}:ramp:{length}", kernel.likely_element()));
            (offset, has_type) = (offset + 8, false);
        } else {
            fields.push(if has_type { "0" } else { "u32:0" }.to_owned());
            (offset, has_type) = (offset + 4, true);
        }
    }
    fields.join(",")
}

fn is_integer(parameter: &Parameter) -> bool {
    matches!(
        parameter.role,
        Role::Value
            | Role::Word {
                seems_address: false
            }
    ) && (parameter.element).is_some_and(|element| {
        element.lanes == 1 && element.scalar.bytes() > 1 && !element.scalar.is_float()
    })
}
