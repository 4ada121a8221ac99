//! Many steps of x ← x · multiplier + 1.

/// Any number of rounds comes to a single x ← x · scale + shift, so the CPU takes that short cut.
/// Its time would be no fair comparison, and is not shown.
pub fn stir(values: &[u32], multiplier: u32, rounds: u32) -> Vec<u32> {
    let powers = (0..rounds).map(|power| multiplier.wrapping_pow(power));
    let shift = powers.fold(0, u32::wrapping_add);
    let scale = multiplier.wrapping_pow(rounds);
    let stir = |x: &u32| x.wrapping_mul(scale).wrapping_add(shift);
    values.iter().map(stir).collect()
}
