//! Gives atomic accesses the meaning that they have in Rust, where LLVM's code generator does not.
//!
//! It drops the ordering and the scope of a read-modify-write, so those become inline PTX. And it
//! emits `atom` for any address, though a GPU has no atomics in local memory. No other thread can
//! reach a local variable, so there a plain access does the same.

use crate::llvm::{
    Atomic, Instruction, Machine, Module, Operation, Ordering, Origin, Result, space,
};

/// The memory that an access goes to, as far as it is known.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Global,
    Shared,
    Local,
    Any,
}

pub fn complete(module: &mut Module, machine: &Machine) -> Result<()> {
    // They have held the optimiser back, which is all their work. PTX has no instruction for one.
    module.delete_compiler_fences();

    let mut kinds = Vec::new();
    module.replace_accesses(|access| {
        let (atomic, place) = (access.as_atomic()?, Place::of(access));
        if matches!(place, Place::Global | Place::Shared) && inline_ptx(&atomic, place).is_none() {
            return None;
        }
        let kind = (atomic, place);
        let index = kinds
            .iter()
            .position(|known| *known == kind)
            .unwrap_or(kinds.len());
        kinds.extend((index == kinds.len()).then_some(kind));
        Some(format!("atomic.{index}"))
    });
    if kinds.is_empty() {
        return Ok(());
    }

    let (mut atomic_text, mut plain_text) = (String::new(), String::new());
    for (index, (atomic, place)) in kinds.iter().enumerate() {
        atomic_text += &atomic_function(index, atomic, *place);
        plain_text += &plain_function(index, atomic);
    }
    let mut plain = Module::parse_text(module.context(), &plain_text)?;
    plain.run_portable_passes("lower-atomic")?;
    module.absorb(Module::parse_text(module.context(), &atomic_text)?)?;
    module.absorb(plain)?;
    module.run_passes("always-inline,globaldce", machine)
}

impl Place {
    fn of(access: Instruction) -> Self {
        let places = access.origins().into_iter().map(|origin| match origin {
            Origin::Static(global) if global.space() == space::SHARED => Self::Shared,
            Origin::Static(_) | Origin::Parameter(_) => Self::Global,
            Origin::Stack => Self::Local,
            Origin::Unknown => Self::Any,
        });
        let common = |one, other| if one == other { one } else { Self::Any };
        places.reduce(common).unwrap_or(Self::Any)
    }
}

/// `@atomic.INDEX`, which stands in for the access.
fn atomic_function(index: usize, atomic: &Atomic, place: Place) -> String {
    let Form { result, parameters } = Form::of(atomic);
    let plain = returning(
        &result,
        "%plain",
        &format!("call {result} @plain.{index}({parameters})"),
    );
    let shared = inline_ptx(atomic, place)
        .unwrap_or_else(|| returning(&result, "%old", &instruction(atomic)));
    let body = match place {
        Place::Global | Place::Shared => shared,
        Place::Local => plain,
        Place::Any => format!(
            "%is_local = call i1 @llvm.nvvm.isspacep.local(ptr %at)
             br i1 %is_local, label %local, label %elsewhere
             local: {plain}
             elsewhere: {shared}"
        ),
    };
    format!(
        "define linkonce_odr {result} @atomic.{index}({parameters}) alwaysinline {{ {body} }}
         declare {result} @plain.{index}({parameters})\n"
    )
}

/// `@plain.INDEX`, which is the same access until `lower-atomic` makes it an ordinary one.
fn plain_function(index: usize, atomic: &Atomic) -> String {
    let Form { result, parameters } = Form::of(atomic);
    let body = returning(&result, "%old", &instruction(atomic));
    format!("define linkonce_odr {result} @plain.{index}({parameters}) alwaysinline {{ {body} }}\n")
}

/// An access's result and operands, in LLVM assembly.
struct Form {
    result: String,
    parameters: String,
}

impl Form {
    fn of(Atomic { operation, ty, .. }: &Atomic) -> Self {
        let (result, parameters) = match operation {
            Operation::Load => (ty.clone(), "ptr %at".into()),
            Operation::Store => ("void".into(), format!("{ty} %value, ptr %at")),
            Operation::Modify(_) => (ty.clone(), format!("ptr %at, {ty} %value")),
            Operation::CompareExchange { .. } => (
                format!("{{ {ty}, i1 }}"),
                format!("ptr %at, {ty} %current, {ty} %value"),
            ),
        };
        Self { result, parameters }
    }
}

fn returning(result: &str, name: &str, instruction: &str) -> String {
    match result {
        "void" => format!("{instruction}\n ret void"),
        _ => format!("{name} = {instruction}\n ret {result} {name}"),
    }
}

/// The access as it was.
fn instruction(atomic: &Atomic) -> String {
    let name = |ordering| match ordering {
        Ordering::Relaxed => "monotonic",
        Ordering::Acquire => "acquire",
        Ordering::Release => "release",
        Ordering::AcqRel => "acq_rel",
        Ordering::SeqCst => "seq_cst",
    };
    let scope = if atomic.is_system_wide {
        ""
    } else {
        r#"syncscope("device")"#
    };
    let (ty, operands) = (&atomic.ty, Form::of(atomic).parameters);
    let rules = format!("{scope} {}", name(atomic.ordering));
    let bytes = bits(atomic) / 8;
    match atomic.operation {
        Operation::Load => format!("load atomic {ty}, {operands} {rules}, align {bytes}"),
        Operation::Store => format!("store atomic {operands} {rules}, align {bytes}"),
        Operation::Modify(operation) => format!("atomicrmw {operation} {operands} {rules}"),
        Operation::CompareExchange { on_failure } => {
            format!("cmpxchg {operands} {rules} {}", name(on_failure))
        }
    }
}

/// One `atom`, for a read-modify-write of `core`'s that PTX has. LLVM makes the others into loops
/// around a compare-and-swap, which keeps its ordering.
fn inline_ptx(atomic: &Atomic, place: Place) -> Option<String> {
    let (Operation::Modify(operation), ty) = (atomic.operation, &atomic.ty) else {
        return None;
    };
    // Only one block sees shared memory, so there the scope changes nothing.
    let has_nothing_to_lose = place == Place::Shared && atomic.ordering == Ordering::Relaxed;
    let bits = bits(atomic);
    if !atomic.is_system_wide || has_nothing_to_lose || bits < 32 {
        return None;
    }
    let opcode = match operation {
        "xchg" => "exch.b".to_owned(),
        "add" | "sub" => "add.u".to_owned(),
        "and" | "or" | "xor" => format!("{operation}.b"),
        "min" | "max" => format!("{operation}.s"),
        "umin" | "umax" => format!("{}.u", &operation[1..]),
        _ => return None,
    };
    let (fence, ordering) = match atomic.ordering {
        Ordering::Relaxed => ("", ""),
        Ordering::Acquire => ("", ".acquire"),
        Ordering::Release => ("", ".release"),
        Ordering::AcqRel => ("", ".acq_rel"),
        Ordering::SeqCst => ("fence seq_cst", ".acq_rel"),
    };
    let (memory, space, address_class) = match place {
        Place::Global => (".global", space::GLOBAL, 'l'),
        Place::Shared => (".shared", space::SHARED, 'r'),
        Place::Local | Place::Any => ("", 0, 'l'),
    };
    let cast = if space == 0 {
        "bitcast"
    } else {
        "addrspacecast"
    };
    let operand = match operation {
        "sub" => format!("sub {ty} 0, %value"),
        _ => format!("freeze {ty} %value"),
    };
    let class = if bits == 32 { 'r' } else { 'l' };
    let ptx = format!("atom{ordering}.sys{memory}.{opcode}{bits} $0, [$1], $2;");
    Some(format!(
        r#"{fence}
           %address = {cast} ptr %at to ptr addrspace({space})
           %operand = {operand}
           %old = call {ty} asm sideeffect "{ptx}", "={class},{address_class},{class},~{{memory}}"
               (ptr addrspace({space}) %address, {ty} %operand)
           ret {ty} %old"#
    ))
}

fn bits(atomic: &Atomic) -> u32 {
    match atomic.ty.as_str() {
        "i8" => 8,
        "i16" => 16,
        "i32" | "float" => 32,
        _ => 64,
    }
}
