//! Instructions that threads execute together: votes, matches, reductions, shuffles and barriers.

use ptx_parser::Type::{B32, B64, Pred};

use super::THREADS;
use super::builder::{Builder, types_in};
use super::memory::AREA_BYTES;

impl Builder {
    pub fn warp_instruction(&mut self) {
        let Some(members) = self.members.clone() else {
            return self.compute();
        };
        let pattern = self.pick(&[
            "vote.sync.{all,any,uni}.pred",
            "vote.sync.ballot.b32",
            "match.any.sync.{b32,b64}",
            "match.all.sync.{b32,b64}",
            "redux.sync.{add,min,max}.{u32,s32}",
            "redux.sync.{and,or,xor}.b32",
        ]);
        let opcode = self.expand(pattern);
        let ty = types_in(&opcode)[0];
        let operand = if opcode.starts_with("vote") {
            self.condition()
        } else if opcode.starts_with("match") && self.rng.bool() {
            // Few distinct values, which may differ only in their high bits.
            let (kinds, shift) = (self.rng.u64(1..4), self.rng.u32(..ty.bits() - 1));
            self.input(ty, |rng, _| rng.u64(..kinds) << shift)
        } else {
            self.operand(ty)
        };
        let mut result = self.exact_output(if ty == Pred { Pred } else { B32 });
        if opcode.starts_with("match.all") && self.rng.bool() {
            result = format!("{result}|{}", self.exact_output(Pred));
        }
        self.step(format!("{opcode} {result}, {operand}, {members};"));
    }

    /// By the whole warp, since a lane may read only from another that takes part.
    pub fn shuffle(&mut self) {
        let opcode = self.expand("shfl.sync.{up,down,bfly,idx}.b32");
        let value = self.operand(B32);
        let lane = match self.rng.bool() {
            true => self.input_below(64),
            false => self.rng.u32(..32).to_string(),
        };
        let segment = self.pick(&[0, 0, 16, 24, 28, 30, 31]) << 8;
        let bounds = match self.rng.u32(..3) {
            0 => self.input(B32, |rng, _| rng.u64(..) & 0x1f1f),
            1 => (segment | self.rng.u32(..32)).to_string(),
            _ => (segment | if opcode.contains("up") { 0 } else { 31 }).to_string(),
        };
        let mut result = self.exact_output(B32);
        if self.rng.bool() {
            result = format!("{result}|{}", self.exact_output(Pred));
        }
        self.step(format!("{opcode} {result}, {value}, {lane}, {bounds}, -1;"));
    }

    pub fn barrier(&mut self) {
        let name = self.expand("{bar,bar.cta,barrier,barrier.cta}");
        let id = self.rng.u32(..16);
        let numbers = self.expand(&format!("{id}{{,@{THREADS}}}"));
        let numbers = numbers.replace('@', ", ");
        if self.rng.bool() {
            let (tally, ty) =
                self.pick(&[("popc.u32", B32), ("and.pred", Pred), ("or.pred", Pred)]);
            let (vote, result) = (self.condition(), self.exact_output(ty));
            return self.step(format!("{name}.red.{tally} {result}, {numbers}, {vote};"));
        }
        // Each thread reads the shared area of another, between two barriers.
        let (other, pointer) = (self.input_below(THREADS as u64), self.register(B64));
        let (result, all) = (self.exact_output(B64), THREADS * AREA_BYTES);
        self.step(format!(
            "mad.wide.u32 {pointer}, {other}, {AREA_BYTES}, %block_shared;\n\
             {name}.sync {numbers};\n\
             ld.shared.b64 {result}, [{pointer}+-{all}];\n\
             {name}.sync {numbers};"
        ));
    }
}
