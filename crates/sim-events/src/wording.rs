//! What findings call the place of an access: `bins[81]`.

use crate::buffer::Buffer;

impl Buffer {
    /// The number at `address`, in an access of so many bytes.
    #[cold]
    pub fn place(&self, address: u64, bytes: u32) -> String {
        self.quoted(address, bytes) + &self.remarks(bytes)
    }

    /// The same with the buffer's length, for an access that is outside it or misaligned.
    #[cold]
    pub fn bad_place(&self, address: u64, bytes: u32) -> String {
        let size = self.element_bytes().unwrap_or(bytes.clamp(1, 8).into());
        let length = (self.start + self.bytes - self.origin) / size;
        let first = self.parts(address, bytes).next();
        let skipped = match first.as_ref().and_then(|it| it.number.map(|_| it.address)) {
            Some(start) => address - start,
            None => (address.wrapping_sub(self.origin) as i64).rem_euclid(size as i64) as u64,
        };
        let extent = match skipped {
            1.. => format!("{bytes} bytes from byte {skipped} of "),
            0 if first.is_some_and(|it| it.bytes < bytes) => format!("{bytes} bytes from "),
            0 => String::new(),
        };
        let plural = if length == 1 { "" } else { "s" };
        let (place, remarks) = (self.quoted(address, bytes), self.remarks(bytes));
        format!("{extent}{place}, of {length} element{plural}{remarks}")
    }

    fn element_bytes(&self) -> Option<u64> {
        (self.element.as_deref().map(|it| it.size)).filter(|&size| size > 0)
    }

    fn quoted(&self, address: u64, bytes: u32) -> String {
        let part = self.parts(address, bytes).next();
        let name = part.map_or_else(|| self.label.clone(), |part| self.name_of(&part));
        format!("`{name}`")
    }

    /// One buffer passed twice is often the very mistake, so every name is given.
    fn remarks(&self, bytes: u32) -> String {
        let mut remarks = String::new();
        if self.element_bytes().is_none() {
            remarks += &format!(" (in units of {})", byte_count(bytes.clamp(1, 8)));
        }
        for alias in &self.aliases {
            remarks += &format!(" (`{alias}` is the same buffer)");
        }
        remarks
    }
}

fn byte_count(bytes: u32) -> String {
    format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" })
}
