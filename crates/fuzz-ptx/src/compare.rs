//! Finds where the simulator's answer to a function first departs from the GPU's.

use crate::generate::{Function, Output, THREADS};
use crate::recording::{Answer, Row, digest_of};

/// Describes the first difference, if there is one.
pub fn difference(function: &Function, gpu: &Answer, simulator: &Answer) -> Option<String> {
    let (gpu, simulator) = match (&gpu.rows, &simulator.rows) {
        (Err(failure), _) => return Some(format!("the GPU {failure}")),
        (_, Err(failure)) => return Some(format!("the simulator {failure}")),
        (Ok(gpu), Ok(simulator)) => (gpu, simulator),
    };
    if gpu.len() != function.outputs.len() {
        return Some("the recording has the wrong number of results".to_owned());
    }
    let mut rows = function.outputs.iter().zip(gpu).zip(simulator);
    rows.find_map(|((output, expected), found)| {
        let (register, found) = (&output.register, values(found));
        let detail = match expected {
            Row::Digest(digest) => (*digest != digest_of(output, found))
                .then(|| format!("{register} differs, and the recording has only its digest"))?,
            Row::Values(expected) => {
                let agrees = |thread: usize| {
                    let agree = |&bits| output.agreement.holds(output.ty, bits, found[thread]);
                    expected.get(thread).is_some_and(agree)
                };
                let thread = (0..THREADS).find(|&thread| !agrees(thread))?;
                format!(
                    "thread {thread}: {register} is {:#x} on the GPU and {:#x} on the simulator, with{}",
                    expected.get(thread).unwrap_or(&0),
                    found[thread],
                    operands(function, output, simulator, thread),
                )
            }
        };
        Some(format!("{}\n{detail}", output.instruction))
    })
}

fn values(row: &Row) -> &[u64] {
    match row {
        Row::Values(values) => values,
        Row::Digest(_) => unreachable!("the simulator's answers are never shrunk"),
    }
}

/// The values in `thread` of the inputs and earlier results that `output`'s instruction names.
fn operands(function: &Function, output: &Output, rows: &[Row], thread: usize) -> String {
    let inputs = function.inputs.iter();
    let inputs = inputs.map(|input| (&input.register, input.values[thread]));
    let earlier = function.outputs.iter().zip(rows);
    let earlier = earlier
        .take_while(|(earlier, _)| earlier.register != output.register)
        .map(|(earlier, row)| (&earlier.register, values(row)[thread]));
    let is_named = |register: &str| {
        let mut words = output
            .instruction
            .split(|c: char| c != '%' && !c.is_alphanumeric());
        words.any(|word| word == register)
    };
    inputs
        .chain(earlier)
        .filter(|(register, _)| is_named(register))
        .map(|(register, value)| format!(" {register}={value:#x}"))
        .collect()
}

#[test]
fn one_wrong_bit_is_traced_to_its_instruction() {
    let function = Function::new(0);
    let answer = |wrong: Option<usize>| {
        let row = |index| {
            Row::Values(
                (0..THREADS)
                    .map(|t| u64::from(t == 7 && Some(index) == wrong))
                    .collect(),
            )
        };
        Answer {
            seed: 0,
            fingerprint: 0,
            rows: Ok((0..function.outputs.len()).map(row).collect()),
        }
    };
    assert_eq!(difference(&function, &answer(None), &answer(None)), None);

    let is_exact = |output: &Output| output.agreement == crate::agreement::Agreement::Exact;
    let index = function.outputs.iter().rposition(is_exact).unwrap();
    let output = &function.outputs[index];
    let text = difference(&function, &answer(None), &answer(Some(index))).unwrap();
    let values = format!(
        "thread 7: {} is 0x0 on the GPU and 0x1 on the simulator",
        output.register
    );
    assert!(
        text.starts_with(&output.instruction) && text.contains(&values),
        "{text}"
    );

    let mut digested = answer(None);
    digested.rows.as_mut().unwrap()[index] = Row::Digest(digest_of(output, &[0; THREADS]));
    assert_eq!(difference(&function, &digested, &answer(None)), None);
    assert!(difference(&function, &digested, &answer(Some(index))).is_some());
}
