//! Where the per-user cache is.

use std::path::{self, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};

use crate::missing::Missing;
use crate::programs::variable;

pub const FIX: &str = "set WARPLAB_CACHE to a directory that you can write to";

/// `$WARPLAB_CACHE`, `$XDG_CACHE_HOME/warplab` or `~/.cache/warplab`. It need not exist.
pub fn directory() -> Result<PathBuf, Missing> {
    variable("WARPLAB_CACHE")
        .or_else(|| Some(Xdg::new().ok()?.cache_dir().join("warplab")))
        .and_then(|path| path::absolute(path).ok())
        .ok_or_else(|| Missing::new("there is no home directory to keep the cache in", FIX))
}
