//! What an instruction means for one lane, and how that is bound to registers.

use ptx_parser::Type;
use sim_events::{Mask, Register};

use super::numbers::Extension;
use crate::registers::Registers;

/// An instruction bound to its registers, ready to run on some lanes.
pub type Compute = Box<dyn Fn(&mut Registers, Mask) + Send + Sync>;

/// Up to four operands of one lane, each [extended](super::extend) from its type.
pub type Inputs = [u64; 4];

/// What an instruction means for one lane.
pub struct Definition {
    pub result: Type,
    pub inputs: Vec<Type>,
    /// The carry flag follows the other inputs.
    pub reads_carry: bool,
    pub flag: Flag,
    pub meaning: Box<dyn Fn(Inputs) -> (u64, bool) + Send + Sync>,
}

/// Where a definition's second result goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Nowhere,
    Carry,
    /// To the `q` of `p|q`, if the instruction has one.
    Predicate,
}

impl Definition {
    pub(super) fn new(
        result: Type,
        inputs: &[Type],
        meaning: impl Fn(Inputs) -> u64 + Send + Sync + 'static,
    ) -> Self {
        Self::flagged(result, inputs, Flag::Nowhere, move |inputs| {
            (meaning(inputs), false)
        })
    }

    pub(super) fn flagged(
        result: Type,
        inputs: &[Type],
        flag: Flag,
        meaning: impl Fn(Inputs) -> (u64, bool) + Send + Sync + 'static,
    ) -> Self {
        Self {
            result,
            inputs: inputs.to_vec(),
            reads_carry: false,
            flag,
            meaning: Box::new(meaning),
        }
    }

    /// Binds it to registers: one source for each input, and then the carry if it reads that.
    pub fn bind(
        self,
        destination: Register,
        flag: Option<Register>,
        sources: &[Register],
    ) -> Compute {
        let types = self.inputs.iter().copied().chain([Type::Pred]);
        let sources: Vec<_> = sources
            .iter()
            .copied()
            .zip(types.map(Extension::of))
            .collect();
        let result = Extension::of(self.result);
        Box::new(move |registers, lanes| {
            for lane in lanes.lanes() {
                let mut inputs = Inputs::default();
                for (input, &(source, extension)) in inputs.iter_mut().zip(&sources) {
                    *input = extension.apply(registers.get(source, lane));
                }
                let (value, raised) = (self.meaning)(inputs);
                registers.set(destination, lane, result.apply(value));
                if let Some(flag) = flag {
                    registers.set_predicate(flag, lane, raised);
                }
            }
        })
    }
}
