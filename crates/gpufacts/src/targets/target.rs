//! One compile target, in any usual spelling.

use std::{fmt, str::FromStr};

use crate::{
    Error, Gpu, Vendor,
    arch::{amd, nvidia},
    text::quoted,
};

/// Longer than any real list: ROCm's and CUDA's targets together are about a hundred.
const MAX_LIST_BYTES: usize = 64 << 10;

/// What code is compiled for: an NVIDIA architecture as machine code or PTX, or an AMD one.
///
/// It parses from `sm_90a`, `sm_100f`, `compute_80`, `8.6`, `120`, `80-virtual`, `gfx90a:xnack-`
/// and `gfx11-generic`, in any letter case. A number that is newer than our tables is valid.
///
/// ```
/// use gpufacts::targets::Target;
/// assert_eq!("12.0".parse::<Target>()?, "SM_120".parse()?);
/// let list = Target::list("8.6+PTX; gfx90a:xnack-")?;
/// assert_eq!(format!("{list:?}"), "[sm_86, compute_86, gfx90a:xnack-]");
/// # Ok::<(), gpufacts::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target(pub(crate) Isa);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Isa {
    Nvidia(Sm),
    Amd(Gfx),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Sm {
    pub is_ptx: bool,
    /// Ten times the major number plus the minor.
    pub number: u32,
    pub reach: Reach,
}

/// Which GPUs NVIDIA's code is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reach {
    Portable,
    /// The suffix `f`.
    Family,
    /// The suffix `a`.
    Chip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Gfx {
    pub processor: Processor,
    /// `None` where the code runs in either mode.
    pub sramecc: Option<bool>,
    pub xnack: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Processor {
    /// The hex digits of its name.
    Chip(u32),
    /// The numbers in a name such as `gfx10-3-generic`.
    Generic(u8, Option<u8>),
    /// `amdgcnspirv`, which ROCm compiles when it is loaded.
    SpirV,
}

impl Target {
    /// Reads a list as CMake, nvcc, PyTorch or ROCm spell it, with commas, semicolons or spaces
    /// between its entries. `8.6+PTX` is two targets. Repeats are dropped.
    pub fn list(text: &str) -> Result<Vec<Self>, Error> {
        if text.len() > MAX_LIST_BYTES {
            return Err(Error::invalid("a list of targets is at most 64 KiB"));
        }
        let text = text.to_ascii_lowercase();
        let mut targets = Vec::new();
        let is_gap = |c: char| c.is_whitespace() || ",;[]\"'\u{feff}".contains(c);
        for entry in text.split(is_gap).filter(|entry| !entry.is_empty()) {
            let (flag, entry) = entry.rsplit_once('=').unwrap_or(("", entry));
            let is_gencode = |word: &str| ["-gencode", "--generate-code"].contains(&word);
            // In `-gencode arch=compute_90,code=sm_90`, only `code` says what is kept.
            if entry.is_empty()
                || is_gencode(entry)
                || entry == "-arch"
                || flag.rsplit('=').next() == Some("arch")
            {
                continue;
            }
            let without_ptx = entry.strip_suffix("+ptx");
            let target: Self = match (without_ptx, targets.last()) {
                (Some(""), Some(last)) => *last,
                _ => without_ptx.unwrap_or(entry).parse()?,
            };
            if without_ptx.is_some() && target.sm().is_none() {
                return Err(Error::invalid(format!("{target} has no PTX")));
            }
            for target in [Some(target), without_ptx.map(|_| target.as_ptx())].into_iter().flatten()
            {
                if !targets.contains(&target) {
                    targets.push(target);
                }
            }
        }
        if targets.is_empty() {
            return Err(Error::invalid("the list names no target, such as sm_90 or gfx942"));
        }
        Ok(targets)
    }

    /// The machine code of a GPU from NVIDIA or AMD.
    pub fn of(gpu: &Gpu) -> Result<Self, Error> {
        let unknown = |why: String| {
            Error::new(crate::ErrorKind::Unsupported, format!("{gpu} has no known target: {why}"))
        };
        let name = gpu.arch_target().map_err(|why| unknown(why.to_string()))?;
        name.parse().map_err(|_| unknown(format!("{name} is neither NVIDIA's nor AMD's")))
    }

    /// Whose GPUs it is for.
    pub fn vendor(self) -> Vendor {
        match self.0 {
            Isa::Nvidia(_) => Vendor::Nvidia,
            Isa::Amd(_) => Vendor::Amd,
        }
    }

    /// Whether the driver must compile it first, as it does PTX and SPIR-V.
    pub fn is_intermediate(self) -> bool {
        matches!(
            self.0,
            Isa::Nvidia(Sm { is_ptx: true, .. })
                | Isa::Amd(Gfx { processor: Processor::SpirV, .. })
        )
    }

    /// NVIDIA's compute capability, as major and minor.
    pub fn compute_capability(self) -> Option<(u32, u32)> {
        self.sm().map(|sm| (sm.number / 10, sm.number % 10))
    }

    /// Its architecture's family, as [`Gpu::arch_family`](crate::Gpu::arch_family) gives it.
    ///
    /// ```
    /// let family = |name: &str| name.parse().map(gpufacts::targets::Target::family);
    /// assert_eq!(family("sm_90a")?, Some("hopper"));
    /// assert_eq!(family("gfx942")?, Some("cdna3"));
    /// # Ok::<(), gpufacts::Error>(())
    /// ```
    pub fn family(self) -> Option<&'static str> {
        match self.sm() {
            Some(sm) => nvidia::Arch::of(sm.number).map(|arch| arch.family),
            None => amd::Arch::of_target(&self.to_string()).map(|arch| arch.family),
        }
    }

    pub(crate) fn sm(self) -> Option<Sm> {
        if let Isa::Nvidia(sm) = self.0 { Some(sm) } else { None }
    }

    pub(crate) fn as_ptx(self) -> Self {
        self.sm().map_or(self, |sm| Self(Isa::Nvidia(Sm { is_ptx: true, ..sm })))
    }
}

impl Sm {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_suffix("-real").unwrap_or(text);
        let ptx = text.strip_prefix("compute").or(text.strip_suffix("-virtual"));
        let name = ptx.unwrap_or(text).trim_start_matches("sm").trim_start_matches('_');
        let (digits, reach) = match (name.strip_suffix('a'), name.strip_suffix('f')) {
            (Some(digits), _) => (digits, Reach::Chip),
            (_, Some(digits)) => (digits, Reach::Family),
            _ => (name, Reach::Portable),
        };
        digits.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
        let number = match digits.split_once('.') {
            Some((major, minor)) if minor.len() == 1 => format!("{major}{minor}").parse().ok()?,
            _ => digits.parse().ok()?,
        };
        let lowest = [20, 100, 90][reach as usize];
        (lowest..1000).contains(&number).then_some(Self { is_ptx: ptx.is_some(), number, reach })
    }

    pub fn suffix(self) -> &'static str {
        ["", "f", "a"][self.reach as usize]
    }
}

impl Gfx {
    fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split(':');
        let processor = Processor::parse(parts.next()?)?;
        let (mut sramecc, mut xnack) = (None, None);
        for feature in parts {
            let (setting, is_on) = match feature {
                "sramecc+" | "sramecc-" => (&mut sramecc, feature.ends_with('+')),
                "xnack+" | "xnack-" => (&mut xnack, feature.ends_with('+')),
                _ => return None,
            };
            setting.replace(is_on).is_none().then_some(())?;
        }
        Some(Self { processor, sramecc, xnack })
    }
}

impl Processor {
    fn parse(name: &str) -> Option<Self> {
        if name == "amdgcnspirv" {
            return Some(Self::SpirV);
        }
        match name.strip_prefix("gfx")?.strip_suffix("-generic").map(|n| (n, n.split_once('-'))) {
            Some((_, Some((major, minor)))) => {
                Some(Self::Generic(major.parse().ok()?, Some(minor.parse().ok()?)))
            }
            Some((major, None)) => Some(Self::Generic(major.parse().ok()?, None)),
            None => amd::number(name).map(Self::Chip),
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase();
        let isa = Gfx::parse(&name).map(Isa::Amd).or_else(|| Sm::parse(&name).map(Isa::Nvidia));
        isa.map(Self).ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a target such as sm_90, sm_90a, sm_100f, compute_80, 8.6, gfx942 or \
                 gfx90a:xnack-",
                quoted(text)
            ))
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gfx = match self.0 {
            Isa::Nvidia(sm) => {
                let kind = if sm.is_ptx { "compute" } else { "sm" };
                return f.pad(&format!("{kind}_{}{}", sm.number, sm.suffix()));
            }
            Isa::Amd(gfx) => gfx,
        };
        let mut name = match gfx.processor {
            Processor::Chip(number) => format!("gfx{number:x}"),
            Processor::Generic(major, Some(minor)) => format!("gfx{major}-{minor}-generic"),
            Processor::Generic(major, None) => format!("gfx{major}-generic"),
            Processor::SpirV => "amdgcnspirv".to_owned(),
        };
        for (feature, setting) in [("sramecc", gfx.sramecc), ("xnack", gfx.xnack)] {
            name.extend(setting.map(|on| format!(":{feature}{}", if on { '+' } else { '-' })));
        }
        f.pad(&name)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
