//! An exact set of addresses, which is small when they follow a pattern.

use std::ops::Range;

/// In increasing order.
#[derive(Debug, Clone, Default)]
pub struct Region(Vec<Stripes>);

/// `count` runs of `width` bytes, each `stride` after the last.
#[derive(Debug, Clone, Copy)]
struct Stripes {
    start: u64,
    width: u64,
    stride: u64,
    count: u64,
}

impl Region {
    /// From runs in increasing order, which may adjoin.
    #[inline]
    pub fn of(runs: impl IntoIterator<Item = Range<u64>>) -> Self {
        let mut region = Self::default();
        let mut runs = runs.into_iter().peekable();
        while let Some(mut run) = runs.next() {
            while let Some(next) = runs.next_if(|next| next.start <= run.end) {
                run.end = run.end.max(next.end);
            }
            region.push(run);
        }
        region
    }

    #[inline]
    fn push(&mut self, Range { start, end }: Range<u64>) {
        let width = end - start;
        match self.0.last_mut().filter(|last| last.width == width) {
            Some(last) if last.count == 1 => (last.stride, last.count) = (start - last.start, 2),
            Some(last) if start == last.start + last.count * last.stride => last.count += 1,
            _ => self.0.push(Stripes {
                start,
                width,
                stride: 0,
                count: 1,
            }),
        }
    }

    /// From the lowest address to just past the highest.
    pub fn span(&self) -> Range<u64> {
        match (self.0.first(), self.0.last()) {
            (Some(first), Some(last)) => first.start..last.run(last.count - 1).end,
            _ => 0..0,
        }
    }

    fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        (self.0.iter()).flat_map(|stripes| (0..stripes.count).map(|index| stripes.run(index)))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (own, others) = (self.span(), other.span());
        if own.end <= others.start || others.end <= own.start {
            return false;
        }
        let mut others = other.runs().peekable();
        self.runs().any(|run| {
            while others.next_if(|passed| passed.end <= run.start).is_some() {}
            others.peek().is_some_and(|next| next.start < run.end)
        })
    }
}

impl Stripes {
    fn run(&self, index: u64) -> Range<u64> {
        let start = self.start + index * self.stride;
        start..start + self.width
    }
}

#[cfg(test)]
mod tests {
    use super::Region;

    #[test]
    fn two_regions_overlap_exactly_when_they_share_a_byte() {
        let region =
            |bits: u64| Region::of((0..9).filter(|at| bits >> at & 1 == 1).map(|at| at..at + 1));
        let all: Vec<_> = (0..512).map(region).collect();
        for (a, one) in all.iter().enumerate() {
            for (b, other) in all.iter().enumerate() {
                assert_eq!(one.overlaps(other), a & b != 0, "{a:b} {b:b}");
            }
        }
    }
}
