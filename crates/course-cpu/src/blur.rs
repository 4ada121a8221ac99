//! A blur in two passes, of a picture with four floats to a pixel.

pub fn blur(width: u32, values: &[f32], weights: &[f32]) -> Vec<f32> {
    let (width, height) = (width as usize, values.len() / (4 * width as usize));
    let (radius, row_length) = (weights.len() / 2, 4 * width);
    let add_scaled = |sums: &mut [f32], terms: &[f32], weight: f32| {
        for (sum, term) in sums.iter_mut().zip(terms) {
            *sum += weight * term;
        }
    };

    let mut halfway = vec![0.0; values.len()];
    for (sums, row) in halfway
        .chunks_mut(row_length)
        .zip(values.chunks(row_length))
    {
        let (first, last) = (&row[..4], &row[row_length - 4..]);
        let extended = [&first.repeat(radius), row, &last.repeat(radius)].concat();
        for (i, &weight) in weights.iter().enumerate() {
            add_scaled(sums, &extended[4 * i..], weight);
        }
    }
    let mut blurred = vec![0.0; values.len()];
    for (y, sums) in blurred.chunks_mut(row_length).enumerate() {
        for (i, &weight) in weights.iter().enumerate() {
            let row = (y + i).saturating_sub(radius).min(height - 1);
            add_scaled(sums, &halfway[row * row_length..], weight);
        }
    }
    blurred
}

pub fn largest_error(values: &[f32], expected: &[f32]) -> f32 {
    let errors = values.iter().zip(expected).map(|(a, b)| (a - b).abs());
    errors.max_by(f32::total_cmp).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::blur;

    #[test]
    fn a_point_of_light_spreads_into_the_weights() {
        let mut point = [0.0; 4 * 9];
        point[4 * 4] = 16.0;
        let blurred = blur(3, &point, &[0.25, 0.5, 0.25]);
        let reds: Vec<f32> = blurred.into_iter().step_by(4).collect();
        assert_eq!(reds, [1.0, 2.0, 1.0, 2.0, 4.0, 2.0, 1.0, 2.0, 1.0]);
    }
}
