//! Checks PTX and decodes it for the simulator.
//!
//! [`load`] resolves every name and type once, and leaves compact instructions on numbered registers.
//! Nothing here runs during a launch, so plain `cargo run` need not wait for it to be optimised.

mod decode;
mod kernel;
mod legal;

use std::sync::Arc;

use ptx_parser::locals::Locals;
use ptx_parser::statics::Static;
use sim_events::RoutineId;
use simulator::memory::Pool;
use simulator::program::Program;
use simulator::variables::Variables;
use simulator::{Card, LoadError, Module, Simulator, card};

use self::decode::Symbols;
use self::kernel::Source;
use self::legal::{Dialect, Rules};

/// Loads one PTX text, or links several. Their variables are charged to `pool`.
pub fn load(simulator: &Simulator, texts: &[&str], pool: &Arc<Pool>) -> Result<Module, LoadError> {
    let card = simulator.card();
    let units = texts
        .iter()
        .map(|text| parse(text, card))
        .collect::<Result<Vec<_>, _>>()?;
    let mut variables = Variables::new(simulator.memory());
    let symbols = Symbols::define(&units, &mut variables, pool)?;

    let mut program = Program {
        routines: Vec::new(),
        files: Default::default(),
    };
    let mut uses = Vec::new();
    let kept = Vec::from_iter(texts.iter().map(|&text| Arc::<str>::from(text)));
    let commented = Vec::from_iter(kept.iter().map(|it| Locals::are_in(it).then_some(it)));
    let mut rules = Vec::from_iter(units.iter().map(dialect).map(Rules::new));
    for (unit, function) in decode::definitions(&units) {
        let (routine, used) = decode::function(
            function,
            unit,
            &mut rules[unit],
            card,
            &symbols,
            &mut variables,
            commented[unit],
        )?;
        program.routines.push(routine);
        uses.push(used);
    }
    for (unit, syntax) in units.iter().enumerate() {
        program.files.extend(
            syntax
                .files
                .iter()
                .map(|(&file, name)| (decode::file_number(unit, file), name.clone())),
        );
    }

    let kernels = (decode::definitions(&units).enumerate())
        .filter(|(_, (_, function))| function.is_kernel)
        .map(|(index, (unit, function))| {
            let source = Source {
                function,
                ptx: texts[unit],
                target: units[unit].target,
            };
            kernel::describe(source, RoutineId(index), &program, &uses, &variables.shared)
        })
        .collect::<Result<Vec<_>, _>>()?;
    // One kernel that cannot run is no reason to refuse the others.
    if kernels.iter().all(|kernel| kernel.unsupported.is_some())
        && let Some(cause) = kernels.first().and_then(|first| first.unsupported.clone())
    {
        return Err(cause);
    }
    let of_routines = decode::definitions(&units).map(|(unit, _)| Arc::clone(&kept[unit]));
    Ok(Module {
        texts: of_routines.collect(),
        program,
        variables,
        statics: texts.iter().flat_map(|text| Static::all(text)).collect(),
        kernels,
    })
}

fn parse(text: &str, card: &Card) -> Result<ptx_parser::Module, LoadError> {
    let module = ptx_parser::parse(text)?;
    if module.version > card::PTX_VERSION {
        Err(LoadError::VersionTooNew(module.version))
    } else if module.target > card.architecture() {
        Err(LoadError::TargetTooNew {
            target: module.target,
            presented: card.architecture(),
        })
    } else if let Some(cause) = dialect(&module).objection(card.architecture()) {
        let line = text.lines().position(|line| line.contains(".target"));
        Err(LoadError::malformed(line.unwrap_or(0) as u32 + 1, cause))
    } else {
        Ok(module)
    }
}

fn dialect(module: &ptx_parser::Module) -> Dialect {
    Dialect {
        target: module.target,
        is_specific: module.is_specific,
        version: module.version,
    }
}
