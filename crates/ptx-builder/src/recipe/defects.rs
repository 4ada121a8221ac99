//! Finds calls of `cuda_std`'s broken functions in finished PTX, and names their replacements.
//!
//! Most of them misspell an instruction, and one such instruction makes the driver refuse a whole
//! module. The rest are given a `refused` mark by [`super::cuda_std`]. Only calls that survive
//! optimisation are found, and only those matter.

/// A broken part of `cuda_std`.
struct Defect {
    function: &'static str,
    fault: &'static str,
    advice: &'static str,
}

/// Fails with a report on each broken call in tidied `ptx`.
pub fn check(ptx: &str) -> Result<(), String> {
    let file = |number: &str| {
        let path = ptx
            .lines()
            .find_map(|line| line.strip_prefix(&format!(".file {number} ")));
        path.unwrap_or_default().trim_matches('"')
    };
    let mut reports = Vec::new();
    let mut location = None;
    for line in ptx.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        match words[..] {
            [".loc", number, row, column] => location = Some((number, row, column)),
            ["}"] if line == "}" => location = None,
            _ => {}
        }
        let Some(defect) = defect(&words) else {
            continue;
        };
        let place = location.map_or(String::new(), |(number, row, column)| {
            format!(" --> {}:{row}:{column}\n", file(number))
        });
        let report = format!(
            "error: `cuda_std`'s {} {}\n{place}  = help: {}\n",
            defect.function, defect.fault, defect.advice
        );
        if !reports.contains(&report) {
            reports.push(report);
        }
    }
    if reports.is_empty() {
        Ok(())
    } else {
        Err(reports.join("\n"))
    }
}

/// What is wrong with the instruction made of `words`, if it is one that `cuda_std` gets wrong.
fn defect(words: &[&str]) -> Option<Defect> {
    let invalid = |function, advice| {
        Some(Defect {
            function,
            fault: "compiles to an instruction that does not exist",
            advice,
        })
    };
    let (opcode, last) = (*words.first()?, *words.last()?);
    let parts: Vec<_> = opcode.trim_end_matches(';').split('.').collect();
    let is_unfinished = !last.ends_with([';', ',']);
    match (&parts[..], last) {
        (["refused", "log2"], _) => Some(Defect {
            function: "`GpuFloat::log2`",
            fault: "computes the logarithm to base 10",
            advice: "use `cuda_std::intrinsics::log2f` (`log2` for `f64`), or `cuda_ext::fast::log2`",
        }),
        (["refused", "grid_fence"], _) => Some(Defect {
            function: "`thread::grid_fence`",
            fault: "orders accesses only within a block",
            advice: "use `cuda_ext::atomic::device_fence`; no fence makes blocks wait for each other",
        }),
        (["mov", _], "%laneid") => invalid("`warp::lane_id`", "use `cuda_ext::warp::lane_id`"),
        (["mov", _], "%clock64") => invalid("`misc::clock`", "use `cuda_ext::time::clock`"),
        (["mov", _], "%dynamic_smem_size" | "%total_smem_size") => invalid(
            "`mem::*_smem_size`",
            "use `cuda_ext::SharedArray::dynamic().len()`",
        ),
        (["nanosleep"], _) => invalid("`thread::nanosleep`", "use `cuda_ext::time::nanosleep`"),
        (["brkpt"], "brkpt") => invalid("`misc::breakpoint`", "use `panic!` to stop the kernel"),
        (["pmevent"], _) if is_unfinished => invalid(
            "`misc::profiler_counter`",
            "count events with `cuda_ext::atomic::add`",
        ),
        (["isspacep" | "cvta", ..], _) if is_unfinished => invalid(
            "`ptr` module",
            "use the pointer as it is, since it can address every kind of memory",
        ),
        (["fence", _, "gl"], _) => invalid("device fence", "use `cuda_ext::atomic::device_fence`"),
        (["ld", _, "device" | "block" | "system", _], _) => {
            invalid("atomic load", "use `cuda_ext::atomic::load_acquire`")
        }
        (["st", _, "device" | "block" | "system", _], _) => {
            invalid("atomic store", "use `cuda_ext::atomic::store_release`")
        }
        (["atom", qualifiers @ .., operation, ty], _) => {
            let is_valid = match *operation {
                "and" | "or" | "xor" | "exch" | "cas" => ty.starts_with('b'),
                "inc" | "dec" => !last.ends_with("];"),
                "add" => *ty != "s64",
                "sub" => false,
                _ => true,
            };
            if is_valid && !qualifiers.contains(&"acqrel") {
                return None;
            }
            invalid("atomic operation", atomic_advice(operation))
        }
        _ => None,
    }
}

fn atomic_advice(operation: &str) -> &'static str {
    match operation {
        "and" => "use `cuda_ext::atomic::and`",
        "or" => "use `cuda_ext::atomic::or`",
        "xor" => "use `cuda_ext::atomic::xor`",
        "exch" => "use `cuda_ext::atomic::exchange`",
        "cas" => "use `cuda_ext::atomic::compare_and_swap`",
        "inc" => "use `cuda_ext::atomic::inc`",
        "dec" => "use `cuda_ext::atomic::dec`",
        "min" => "use `cuda_ext::atomic::min`",
        "max" => "use `cuda_ext::atomic::max`",
        _ => "use `cuda_ext::atomic::add` or `cuda_ext::atomic::sub`",
    }
}
