//! Loops, and what decides when they end.

use std::collections::HashSet;

use super::instruction::Instruction;
use super::opcode::{BRANCH, SWITCH};

impl Instruction<'_> {
    pub fn is_branch(self) -> bool {
        matches!(self.0.opcode(), Some(BRANCH | SWITCH))
    }

    /// The instructions that use its result, directly or through others.
    pub fn dependents(self) -> Vec<Self> {
        let (mut pending, mut seen, mut found) = (vec![self.0], HashSet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            for user in value
                .users()
                .into_iter()
                .filter(|user| seen.insert(user.raw))
            {
                pending.push(user);
                found.push(Self(user));
            }
        }
        found
    }

    /// Whether some path leads from it back to it.
    pub fn is_in_loop(self) -> bool {
        let Self(this) = self;
        // SAFETY: in a well-formed function every block has a terminator, and each index is below
        // its count of successors.
        unsafe {
            let successors = |block| {
                let branch = (this.api().GetBasicBlockTerminator)(block);
                let count = (this.api().GetNumSuccessors)(branch);
                (0..count).map(move |index| (this.api().GetSuccessor)(branch, index))
            };
            let start = (this.api().GetInstructionParent)(this.raw);
            let (mut pending, mut reached) = (vec![start], HashSet::new());
            while let Some(block) = pending.pop() {
                pending.extend(successors(block).filter(|&next| reached.insert(next)));
            }
            reached.contains(&start)
        }
    }
}
