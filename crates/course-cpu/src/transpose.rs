//! Rows into columns.

/// A CPU suffers from scattered writes too. Taking a band of rows at once, it fills each cache line
/// of the output in one visit.
pub fn transpose(input: &[f32], output: &mut [f32], width: usize, height: usize) {
    const BAND: usize = 16;
    for top in (0..height).step_by(BAND) {
        for column in 0..width {
            for row in top..height.min(top + BAND) {
                output[column * height + row] = input[row * width + column];
            }
        }
    }
}
