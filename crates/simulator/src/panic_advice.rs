//! What to try after a panic, where its message shows the cause.

use sim_events::Shape;
use sim_report::ThreadId;

/// An index this close to the top of its type has wrapped round from below zero.
const WRAPPED: u64 = 1 << 24;

/// Empty where the message already says all that is known.
pub fn panic_advice(message: &str, thread: ThreadId, shape: Shape) -> String {
    let number_after = |words: &str| {
        let (_, rest) = message.split_once(words)?;
        rest.split(' ').next()?.parse::<u64>().ok()
    };
    let indices = ["the index is ", "the range starts at ", " and ends at "].map(number_after);
    if let Some(len) = number_after("out of bounds: the len is ")
        && let Some(index) = indices.into_iter().flatten().max()
    {
        return index_advice(index, len, thread, shape);
    }
    let advice = match message {
        "attempt to divide by zero"
        | "attempt to calculate the remainder with a divisor of zero" => {
            "the divisor is 0: test for that first, or use `checked_div` or `checked_rem`"
        }
        "attempt to divide with overflow" | "attempt to calculate the remainder with overflow" => {
            "the dividend is its type's `MIN` and the divisor is -1, so the quotient does not fit: use a wider type, or `wrapping_div` or `wrapping_rem`"
        }
        _ => "",
    };
    advice.to_owned()
}

fn index_advice(index: u64, len: u64, thread: ThreadId, shape: Shape) -> String {
    let below_zero = [index.wrapping_neg(), (1_u64 << 32).wrapping_sub(index)];
    if let Some(distance) = below_zero.into_iter().find(|it| (1..WRAPPED).contains(it)) {
        return format!(
            "{index} is what -{distance} wraps round to: test that the index is large enough before subtracting from it"
        );
    }
    let along = |axis: usize| {
        u64::from(thread.block[axis]) * u64::from(shape.block[axis])
            + u64::from(thread.thread[axis])
    };
    let extent = |axis: usize| u64::from(shape.grid[axis]) * u64::from(shape.block[axis]);
    let threads = shape.blocks().saturating_mul(shape.threads().into());
    let is_spare = match extent(0) == threads {
        true => along(0) >= len && along(0).abs_diff(index) <= 1,
        // The index may be made from the coordinates in any way.
        false => (len..threads).contains(&index) && (0..3).any(|axis| along(axis) > 0),
    };
    if is_spare {
        format!(
            "the grid has {threads} threads for {len} elements: check that the spare ones do nothing"
        )
    } else {
        String::new()
    }
}
