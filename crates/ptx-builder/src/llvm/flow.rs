//! Loops, and what decides when they end.

use std::collections::HashSet;

use super::instruction::Instruction;
use super::opcode::{BRANCH, SWITCH};
use super::value::call;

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
        let successors = |block| {
            let branch = call!(this, GetBasicBlockTerminator(block));
            let count = call!(this, GetNumSuccessors(branch));
            (0..count).map(move |index| call!(this, GetSuccessor(branch, index)))
        };
        let start = call!(this, GetInstructionParent(this.raw));
        let (mut pending, mut reached) = (vec![start], HashSet::new());
        while let Some(block) = pending.pop() {
            pending.extend(successors(block).filter(|&next| reached.insert(next)));
        }
        reached.contains(&start)
    }
}
