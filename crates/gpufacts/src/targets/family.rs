//! The family of a target.

use super::Target;
use crate::arch::{amd, nvidia};

impl Target {
    /// Its architecture's family, as [`Gpu::arch_family`](crate::Gpu::arch_family) gives it.
    ///
    /// ```
    /// let family = |name: &str| name.parse().map(gpufacts::targets::Target::family);
    /// assert_eq!(family("sm_90a")?, Some("hopper"));
    /// assert_eq!(family("gfx942")?, Some("cdna3"));
    /// # Ok::<(), gpufacts::Error>(())
    /// ```
    pub fn family(self) -> Option<&'static str> {
        match self.compute_capability() {
            Some((major, minor)) => nvidia::Arch::of(major * 10 + minor).map(|arch| arch.family),
            None => amd::Arch::of_target(&self.to_string()).map(|arch| arch.family),
        }
    }
}
