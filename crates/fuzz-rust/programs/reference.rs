// The CPU's `main`. It reads the inputs from the file named, and writes the results to standard output.

extern crate alloc;

/// A function's caller, and its numbers of rows, parameters and results.
type Call = (unsafe fn(usize, *const u128, &[u32], *mut u128), usize, usize, usize);

fn main() -> std::io::Result<()> {
    let table: Vec<u32> = (0..TABLE_LEN).collect();
    let bytes = std::fs::read(std::env::args_os().nth(1).unwrap())?;
    let mut inputs = bytes.as_chunks().0.iter().map(|&bytes| u128::from_le_bytes(bytes));
    let mut results = Vec::new();
    for &(call, rows, parameter_count, result_count) in CALLS {
        let input: Vec<u128> = inputs.by_ref().take(rows * parameter_count).collect();
        let mut output = vec![0u128; rows * result_count];
        for row in 0..rows {
            // SAFETY: both buffers have that row.
            unsafe { call(row, input.as_ptr(), &table, output.as_mut_ptr()) };
        }
        results.extend(output.into_iter().flat_map(u128::to_le_bytes));
    }
    std::io::Write::write_all(&mut std::io::stdout(), &results)
}
