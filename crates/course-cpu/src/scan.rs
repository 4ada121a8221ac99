//! Running sums, one after another.

pub fn scan(values: &[u32], sums: &mut [u32]) {
    let mut running = 0_u32;
    for (sum, &value) in sums.iter_mut().zip(values) {
        running = running.wrapping_add(value);
        *sum = running;
    }
}
