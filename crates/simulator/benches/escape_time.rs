/// How many of 200 steps a pixel of the Julia set survives. The kernel and the plain loop share it.
fn escape_time(x: u32, y: u32, side: u32) -> u32 {
    let half = side as f32 / 2.0;
    let (mut re, mut im) = (1.5 * (half - x as f32) / half, 1.5 * (half - y as f32) / half);
    for step in 0..200 {
        (re, im) = (re * re - im * im - 0.6, 2.0 * re * im + 0.121);
        if re * re + im * im > 1000.0 {
            return step;
        }
    }
    200
}
