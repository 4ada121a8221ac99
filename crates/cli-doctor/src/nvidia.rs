//! NVIDIA's driver and its cards, as `driver` finds them.

use driver::Objection;

use crate::check::Check;

/// The driver, then each card.
pub fn checks() -> Vec<Check> {
    let check = |(name, found): (String, Result<String, Objection>)| match found {
        Ok(found) => Check::ready(&name, found),
        Err(Objection { found, fix }) => Check::gap(&name, found, fix),
    };
    driver::survey().into_iter().map(check).collect()
}
