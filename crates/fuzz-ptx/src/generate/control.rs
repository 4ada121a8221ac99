//! Branches, loops, jump tables and calls, in which the lanes of a warp part ways.

use ptx_parser::Type::{B32, B64, Pred};

use super::builder::{Builder, types_in};

impl Builder {
    /// A few statements that only `members` reach.
    fn block(&mut self, members: Option<String>) {
        let outer = std::mem::replace(&mut self.members, members);
        self.depth += 1;
        let count = self.rng.u32(1..4);
        self.statements(count as usize);
        self.depth -= 1;
        self.members = outer;
    }

    /// The lanes for which `condition` holds. A vote joins the warp, so only some branches ask.
    fn members_if(&mut self, condition: &str) -> Option<String> {
        let members = self.members.clone().filter(|_| self.rng.bool())?;
        let chosen = self.register(B32);
        self.line(format!(
            "vote.sync.ballot.b32 {chosen}, {condition}, {members};"
        ));
        Some(chosen)
    }

    pub fn branch(&mut self) {
        let (otherwise, end) = (self.name("otherwise"), self.name("end"));
        let condition = self.operand(Pred);
        let first = self.members_if(&condition);
        let second = self.members_if(&format!("!{condition}"));
        self.line(format!("@!{condition} bra {otherwise};"));
        self.block(first);
        self.line(format!("bra {end};\n{otherwise}:"));
        if self.rng.bool() {
            self.block(second);
        }
        self.line(format!("{end}:"));
    }

    /// Each thread goes round its own number of times, carrying a sum, and may break out early.
    pub fn repeat(&mut self) {
        let (top, end) = (self.name("top"), self.name("end"));
        let (trips, start) = (self.input_below(5), self.operand(B32));
        let (left, carried) = (self.register(B32), self.register(B32));
        self.line(format!("mov.b32 {left}, {trips};"));
        self.line(format!("mov.b32 {carried}, {start};"));
        let members = self.members.clone().filter(|_| self.rng.bool());
        let members = members.map(|outer| {
            let members = self.register(B32);
            self.line(format!("mov.b32 {members}, {outer};"));
            members
        });

        self.line(format!("{top}:"));
        let sum = self.exact_output(B32);
        self.step(format!("mov.b32 {sum}, {carried};"));
        self.block(members.clone());
        if members.is_none() && self.rng.bool() {
            let leaves = self.condition();
            self.line(format!("@{leaves} bra {end};"));
            self.block(None);
        }
        let (term, again) = (self.operand(B32), self.register(Pred));
        self.line(format!("mad.lo.u32 {carried}, {sum}, 31, {term};"));
        self.line(format!("sub.s32 {left}, {left}, 1;"));
        self.line(format!("setp.ge.s32 {again}, {left}, 0;"));
        if let Some(members) = members {
            self.line(format!(
                "vote.sync.ballot.b32 {members}, {again}, {members};"
            ));
        }
        self.line(format!("@{again} bra {top};\n{end}:"));
    }

    pub fn switch(&mut self) {
        let (table, end) = (self.name("table"), self.name("end"));
        let cases = [(); 3].map(|()| self.name("case"));
        let index = self.input_below(4);
        self.line(format!(
            "{table}: .branchtargets {}, {end};\nbrx.idx {index}, {table};",
            cases.join(", ")
        ));
        for case in cases {
            self.line(format!("{case}:"));
            self.block(None);
            if self.rng.bool() {
                self.line(format!("bra {end};"));
            }
        }
        self.line(format!("{end}:"));
    }

    /// Calls a function by name, or one of two through a pointer that differs between lanes.
    ///
    /// ptxas 13.0 takes a warp to be whole after a call, which it is not if its lanes recursed to
    /// different depths. So only a kernel's last statement may have `uneven_depths`.
    pub fn call(&mut self, uneven_depths: bool) {
        let (mut callee, mut prototype) = (self.define_function(), String::new());
        let mut declaration = String::new();
        if self.one_in(3) {
            let (other, choice) = (self.define_function(), self.operand(Pred));
            let [first, second, pointer] = [(); 3].map(|()| self.register(B64));
            self.line(format!("mov.u64 {first}, {callee};"));
            self.line(format!("mov.u64 {second}, {other};"));
            self.line(format!("selp.b64 {pointer}, {first}, {second}, {choice};"));
            let name = self.name("prototype");
            declaration = format!(
                "{name}: .callprototype (.param .b64 _) _ (.param .align 8 .b8 _[16], .param .b32 _);\n"
            );
            (callee, prototype) = (pointer, format!(", {name}"));
        }
        let (a, b, even) = (self.operand(B64), self.operand(B64), self.rng.u64(..4));
        let depth = self.input(
            B32,
            |rng, _| if uneven_depths { rng.u64(..4) } else { even },
        );
        let result = self.exact_output(B64);
        self.step(format!(
            "{{\n{declaration}{}\n}}",
            call(&callee, &prototype, [&a, &b, &depth], &result)
        ));
    }

    /// A function of a struct and a depth, which may call itself while it keeps a word on the stack.
    fn define_function(&mut self) -> String {
        let name = self.name("function");
        let field = self.expand("{u8,s8,u16,s16,u32,s32,u64}");
        let bytes = types_in(&field)[0].bytes();
        let offset = bytes * self.rng.u32(..16 / bytes);
        let operation = self.expand("{add.u64,sub.u64,xor.b64,mul.hi.u64,mad.lo.u64}");
        let addend = if operation.starts_with("mad") {
            ", %a"
        } else {
            ""
        };
        let recursion = match self.rng.bool() {
            true => call(&name, "", ["%b", "%a", "%depth"], "%a"),
            false => String::new(),
        };
        self.declarations += &format!(
            ".func (.param .b64 result) {name}(.param .align 8 .b8 fields[16], .param .b32 depth)
{{
.reg .pred %done;
.reg .b32 %depth;
.reg .b64 %a, %b;
.local .align 8 .b8 kept[8];
ld.param.b64 %a, [fields];
ld.param.{field} %b, [fields+{offset}];
ld.param.b32 %depth, [depth];
st.local.b64 [kept], %b;
setp.eq.u32 %done, %depth, 0;
@%done bra done;
sub.u32 %depth, %depth, 1;
{{\n{recursion}\n}}
ld.local.b64 %b, [kept];
{operation} %a, %a, %b{addend};
done:
st.param.b64 [result], %a;
ret;
}}
"
        );
        name
    }
}

fn call(callee: &str, prototype: &str, [a, b, depth]: [&str; 3], result: &str) -> String {
    format!(
        ".param .align 8 .b8 pair[16];
.param .b32 count;
.param .b64 answer;
st.param.b64 [pair], {a};
st.param.b64 [pair+8], {b};
st.param.b32 [count], {depth};
call (answer), {callee}, (pair, count){prototype};
ld.param.b64 {result}, [answer];"
    )
}
