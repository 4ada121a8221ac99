//! Which kernel of a PTX file the user means.

use lab::{Error, Result};
use ptx_parser::Function;
use util_text::typed::{excerpt, suggestion};

use crate::kernel::Kernel;
use crate::program::Program;

pub const MOST_LISTED: usize = 50;

impl Program {
    /// The kernel called `wanted`, in the PTX or in C++; or else the only one.
    pub fn kernel(&self, wanted: Option<&str>) -> Result<Kernel<'_>> {
        let all: Vec<&Function> = self.kernels().collect();
        let matches = |function: &&Function| {
            wanted.is_none_or(|wanted| wanted == self.name_of(function) || wanted == function.name)
        };
        if let [only] = all.iter().copied().filter(matches).collect::<Vec<_>>()[..] {
            return Kernel::new(self, only);
        }
        let path = self.path.display();
        let problem = match wanted {
            _ if all.is_empty() => {
                return Err(Error::Input(format!("{path} has no kernel (`.entry`)")));
            }
            None => format!("{path} has {} kernels: choose one with --kernel", all.len()),
            Some(wanted) => format!(
                "{path} has no kernel `{}`{}",
                excerpt(wanted),
                suggestion(wanted, all.iter().map(|function| self.name_of(function)))
            ),
        };
        let line = |function: &&Function| Ok(format!("\n  {}", Kernel::new(self, function)?));
        let list: String = all
            .iter()
            .take(MOST_LISTED)
            .map(line)
            .collect::<Result<_>>()?;
        let more = if all.len() > MOST_LISTED {
            "\n  …"
        } else {
            ""
        };
        Err(Error::Input(format!(
            "{problem}\n\nIts kernels:{list}{more}"
        )))
    }
}
