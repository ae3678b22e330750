//! The site's first screen is drawn by a module that leaves out whatever that screen does not need.
//! When it is asked for more, it says so, and the page fetches the whole module and asks again.

use crate::error::Error;

/// False only in that module. Code that is reached only when this holds is dropped from it.
pub(crate) const IS_WHOLE: bool = !cfg!(all(target_arch = "wasm32", feature = "page-opening"));

/// Unlike an `Error`, it lets the compiler see that what follows a sure refusal is never reached.
pub(crate) struct BeyondTheModule;

/// The page knows this refusal by its path.
impl From<BeyondTheModule> for Error {
    fn from(_: BeyondTheModule) -> Self {
        Self::at("module", "leaves this out")
    }
}

/// Refuses in that module, unless this is work that it has.
#[inline(always)]
pub(crate) fn require_whole_unless(is_included: bool) -> Result<(), BeyondTheModule> {
    if IS_WHOLE || is_included { Ok(()) } else { Err(BeyondTheModule) }
}
