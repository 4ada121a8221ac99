//! What a kernel takes: the one model that launches, `warplab run` and findings all go by.
//!
//! The builder records it in comments. The first line is the signature as written in Rust. Each of
//! the others gives a parameter's role, and the layout of its value or of its buffer's elements:
//!
//! ```text
//! // signature: step(bodies: &[Body], dt: f32, out: Out<f32>)
//! //   bodies: slice {mass: f32 at 0, place: [f32; 3] at 4} size 16 align 4
//! //   dt: value f32 size 4 align 4
//! //   out: output-slice f32 size 4 align 4
//! ```
//!
//! Version 2 of the format has no `output-slice`. Version 1 has only the first line, and other
//! compilers' PTX not even that.

mod comment;
mod half;
mod layout;
mod notation;
mod parameter;

use std::fmt::{self, Display};

use crate::{Error, Outline, Variable};

pub use comment::FORMAT_COMMENT;
pub use half::Half;
pub use layout::{Field, Layout, Leaf, Number, Shape};
pub use parameter::{Parameter, Role};

#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    pub kernel: String,
    /// As they were written in Rust, if that is recorded.
    pub parameters: Option<Vec<Parameter>>,
    /// The kernel's `.param` list, which is what the driver is given.
    pub slots: Vec<Variable>,
}

impl Signature {
    /// The signature of `kernel` in any text that a driver has loaded.
    pub fn find(ptx: &str, kernel: &str) -> Result<Self, Error> {
        let mut kernels = Outline::of(ptx).kernels.into_iter();
        match kernels.find(|entry| entry.name == kernel) {
            Some(entry) => Self::read(ptx, kernel, &entry.parameters?),
            None => Err(Error::new(1, format!("there is no kernel `{kernel}`"))),
        }
    }

    /// The signature of `kernel`, whose `.param` list in `ptx` is `slots`. Fails if its comment
    /// cannot be read, or is of other parameters than those.
    pub fn read(ptx: &str, kernel: &str, slots: &[Variable]) -> Result<Self, Error> {
        let recorded = comment::find(ptx, kernel)?;
        if let Some((line, parameters)) = &recorded {
            require_fit(parameters, slots).map_err(|cause| {
                Error::new(
                    *line,
                    format!("the signature does not fit the kernel: {cause}"),
                )
            })?;
        }
        Ok(Self {
            kernel: kernel.to_owned(),
            parameters: recorded.map(|(_, parameters)| parameters),
            slots: slots.to_vec(),
        })
    }

    /// The comment that records `parameters`, without a final line break.
    pub fn comment(kernel: &str, parameters: &[Parameter]) -> String {
        comment::write(kernel, parameters)
    }
}

fn require_fit(parameters: &[Parameter], slots: &[Variable]) -> Result<(), String> {
    let needed = parameters.last().map_or(0, |last| last.slots.end);
    if needed != slots.len() {
        let declared = slots.len();
        return Err(format!(
            "it fills {needed} `.param`s, and the kernel has {declared}"
        ));
    }
    for parameter in parameters {
        let size = match parameter.role {
            Role::Value => parameter.layout.as_ref().map(|layout| layout.size),
            _ => Some(8),
        };
        let mut bytes = slots[parameter.slots.clone()].iter().map(Variable::bytes);
        if let Some(size) = size
            && let Some(bytes) = bytes.find(|&bytes| bytes != size)
        {
            return Err(format!(
                "`{parameter}` takes {size} bytes, and its `.param` has {bytes}"
            ));
        }
    }
    Ok(())
}

/// As it was written in Rust, or else as PTX declares it.
impl Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let declared = |slot: &Variable| match slot.count {
            1 => format!(".{} {}", slot.element.name(), slot.name),
            count => format!(".{} {}[{count}]", slot.element.name(), slot.name),
        };
        let list: Vec<_> = match &self.parameters {
            Some(parameters) => parameters.iter().map(Parameter::to_string).collect(),
            None => self.slots.iter().map(declared).collect(),
        };
        write!(formatter, "{}({})", self.kernel, list.join(", "))
    }
}
