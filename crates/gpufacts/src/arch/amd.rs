//! AMD's architectures, by LLVM target name.
//!
//! Which targets are APUs follows LLVM's AMDGPU guide, and features follow its target features.

use super::pci_ids;
use crate::{
    Basis, Bytes, Kind, Unknown, View, claim::Claims, property::key, raw::Host, value::Uuid,
};

pub(crate) const VENDOR_ID: u16 = 0x1002;
/// The one APU among the chips that are gfx942.
const MI300A: u16 = 0x74a0;

/// Each family's targets, as the hex digits of their names: those of cards, then those of APUs.
const FAMILIES: &[(&str, &[u32], &[u32])] = &[
    ("gcn1", &[0x600, 0x601, 0x602], &[]),
    ("gcn2", &[0x701, 0x702, 0x704], &[0x700, 0x703, 0x705]),
    ("gcn3", &[0x802, 0x805], &[0x801, 0x810]),
    ("gcn4", &[0x803], &[]),
    ("gcn5", &[0x900, 0x904, 0x906], &[0x902, 0x909, 0x90c]),
    ("cdna1", &[0x908], &[]),
    ("cdna2", &[0x90a], &[]),
    ("cdna3", &[0x941, 0x942], &[0x940]),
    ("cdna4", &[0x950], &[]),
    ("rdna1", &[0x1010, 0x1011, 0x1012], &[0x1013]),
    ("rdna2", &[0x1030, 0x1031, 0x1032, 0x1034], &[0x1033, 0x1035, 0x1036]),
    ("rdna3", &[0x1100, 0x1101, 0x1102], &[0x1103]),
    ("rdna3.5", &[], &[0x1150, 0x1151, 0x1152, 0x1153]),
    ("rdna4", &[0x1200, 0x1201], &[]),
];

/// Chip names as the PCI id database has them, without spaces. The first prefix that fits counts.
const CHIPS: &[(&[&str], u32)] = &[
    (&["Tahiti"], 0x600),
    (&["Pitcairn", "Curacao", "Trinidad", "CapeVerde"], 0x601),
    (&["Oland"], 0x602),
    (&["Kaveri"], 0x700),
    (&["Bonaire"], 0x704),
    (&["Ellesmere", "Baffin", "Lexa", "Polaris"], 0x803),
    (&["Vega10"], 0x900),
    (&["Vega12"], 0x904),
    (&["Vega20"], 0x906),
    (&["Arcturus"], 0x908),
    (&["Aldebaran"], 0x90a),
    (&["Renoir", "Cezanne", "Lucienne", "Barcelo"], 0x90c),
    (&["AquaVanjaram"], 0x942),
    (&["Navi10"], 0x1010),
    (&["Navi12"], 0x1011),
    (&["Navi14"], 0x1012),
    (&["Navi21"], 0x1030),
    (&["Navi22"], 0x1031),
    (&["Navi23"], 0x1032),
    (&["VanGogh"], 0x1033),
    (&["Navi24"], 0x1034),
    (&["Rembrandt"], 0x1035),
    (&["Raphael", "GraniteRidge"], 0x1036),
    (&["Navi31"], 0x1100),
    (&["Navi32"], 0x1101),
    (&["Navi33"], 0x1102),
    (&["Phoenix", "HawkPoint"], 0x1103),
    (&["StrixHalo"], 0x1151),
    (&["Strix["], 0x1150),
    (&["Krackan["], 0x1152),
    (&["Navi44"], 0x1200),
    (&["Navi48"], 0x1201),
];

/// A target in our tables. Its limits are those of one CU, in the family's default wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arch {
    /// The hex digits of its name: 0x90a for gfx90a.
    pub gfx: u32,
    pub family: &'static str,
    /// `None` where the target has both cards and APUs.
    pub is_apu: Option<bool>,
}

impl Arch {
    /// Takes a name with or without features, such as `gfx90a:xnack-`.
    pub fn of_target(target: &str) -> Option<Self> {
        Self::of(number(target)?)
    }

    pub fn of_pci_id(device_id: u16) -> Option<Self> {
        let name = pci_ids::name(VENDOR_ID, device_id)?.replace(' ', "");
        let chip =
            CHIPS.iter().find(|chip| chip.0.iter().any(|prefix| name.starts_with(prefix)))?;
        let arch = Self::of(chip.1)?;
        Some(Self { is_apu: arch.is_apu.or(Some(device_id == MI300A)), ..arch })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let targets = FAMILIES.iter().flat_map(|(_, cards, apus)| cards.iter().chain(*apus));
        targets.filter_map(|gfx| Self::of(*gfx))
    }

    pub fn of(gfx: u32) -> Option<Self> {
        let (family, _, apus) =
            FAMILIES.iter().find(|(_, cards, apus)| cards.contains(&gfx) || apus.contains(&gfx))?;
        Some(Self { gfx, family, is_apu: (gfx != 0x942).then_some(apus.contains(&gfx)) })
    }

    /// Instinct chips have no graphics engine, and so are used only through ROCm.
    pub fn is_cdna(self) -> bool {
        self.family.starts_with("cdna")
    }

    pub fn is_rdna(self) -> bool {
        self.gfx >= 0x1000
    }

    pub fn wave_size(self) -> u32 {
        if self.is_rdna() { 32 } else { 64 }
    }

    pub fn simds_per_cu(self) -> u32 {
        if self.is_rdna() { 2 } else { 4 }
    }

    pub fn waves_per_simd(self) -> u32 {
        match self.gfx {
            0x90a | 0x940..=0x950 => 8,
            0x1010..=0x1013 => 20,
            0x1030.. => 16,
            _ => 10,
        }
    }

    /// The vector registers that each lane of a SIMD has, with CDNA's accumulation registers.
    pub fn registers_per_lane(self) -> u32 {
        match self.gfx {
            0x908 | 0x90a | 0x940..=0x950 => 512,
            0x1100 | 0x1101 | 0x1151 | 0x1200 | 0x1201 => 1536,
            0x1000.. => 1024,
            _ => 256,
        }
    }

    pub fn lds_kib(self) -> u32 {
        if self.gfx == 0x950 { 160 } else { 64 }
    }

    fn claim(self, claims: &mut Claims) {
        let lanes = self.simds_per_cu() * self.wave_size();
        let lds = Bytes::kib(self.lds_kib().into());
        let lds_per_block = if self.gfx < 0x700 { Bytes::kib(32) } else { lds };
        claims.look_up(key::ARCH_FAMILY, self.family.to_owned());
        if let Some(is_apu) = self.is_apu {
            claim_kind(claims, is_apu, Basis::Table);
        }
        claims.look_up(key::COMPUTE_WARP_WIDTH, self.wave_size());
        claims.look_up(key::COMPUTE_THREADS_PER_BLOCK, 1024);
        claims.look_up(key::COMPUTE_THREADS_PER_UNIT, lanes * self.waves_per_simd());
        claims.look_up(key::COMPUTE_REGISTERS_PER_UNIT, lanes * self.registers_per_lane());
        claims.look_up(key::SHARED_MEMORY_PER_BLOCK, lds_per_block);
        claims.look_up(key::SHARED_MEMORY_PER_BLOCK_OPTIN, lds_per_block);
        claims.look_up(key::SHARED_MEMORY_PER_UNIT, lds);

        let has_matrix_cores = self.is_cdna() || self.gfx >= 0x1100;
        let has_dot_products = matches!(self.gfx, 0x906 | 0x1011 | 0x1012 | 0x1030..);
        for (feature, has) in [
            (key::FP64, true),
            (key::FP16, self.gfx >= 0x800),
            (key::INT8, has_dot_products || has_matrix_cores),
            (key::MMA, has_matrix_cores),
            (key::BF16, has_matrix_cores),
            (key::TF32, self.family == "cdna3"),
            (key::FP8, matches!(self.family, "cdna3" | "cdna4" | "rdna4")),
            (key::FP4, self.family == "cdna4"),
            (key::ASYNC_COPY, false),
            (key::TMA, false),
            (key::CLUSTERS, false),
        ] {
            claims.look_up(feature, has);
        }
    }
}

pub(crate) fn number(target: &str) -> Option<u32> {
    let digits = target.split(':').next()?.strip_prefix("gfx")?;
    u32::from_str_radix(digits, 16).ok().filter(|gfx| (0x600..=0x9fff).contains(gfx))
}

/// The name for KFD's `gfx_target_version`, whose minor and stepping are one hex digit each.
pub(crate) fn target_of_version(version: u64) -> Result<String, Unknown> {
    match (version / 10_000, version / 100 % 100, version % 100) {
        (major @ 6..=99, minor @ ..16, step @ ..16) => Ok(format!("gfx{major}{minor:x}{step:x}")),
        _ => Err(Unknown::implausible(version)),
    }
}

/// Claims a target and all that follows from it. One that is newer than the table keeps its name,
/// and gets no neighbour's family or limits.
pub(crate) fn claim_target(claims: &mut Claims, target: &str, basis: Basis) {
    let Some(gfx) = number(target) else {
        return claims.claim(key::ARCH_TARGET, basis, Err(Unknown::implausible(target)));
    };
    claims.claim(key::ARCH_TARGET, basis, Ok(format!("gfx{gfx:x}")));
    match Arch::of(gfx) {
        Some(arch) => arch.claim(claims),
        None => {
            let unknown = Unknown::unsupported(format!("gfx{gfx:x} is not in our tables"));
            claims.derive(key::ARCH_FAMILY, Err(unknown));
        }
    }
}

/// Claims the architecture of a chip whose PCI id stands for one target only.
pub(crate) fn claim_by_pci_id(claims: &mut Claims, device_id: u16) {
    if let Some(arch) = Arch::of_pci_id(device_id) {
        claims.look_up(key::ARCH_TARGET, format!("gfx{:x}", arch.gfx));
        arch.claim(claims);
    }
}

pub(crate) fn claim_kind(claims: &mut Claims, is_apu: bool, basis: Basis) {
    claims.claim(key::KIND, basis, Ok(if is_apu { Kind::Integrated } else { Kind::Discrete }));
    claims.claim(key::MEMORY_UNIFIED, basis, Ok(is_apu));
}

/// The CUs in what ROCm's HIP and OpenCL call a unit: on RDNA they count WGPs.
pub(crate) fn cus_per_reported_unit(target: &str) -> Option<u32> {
    Arch::of_target(target).map(|arch| if arch.is_rdna() { 2 } else { 1 })
}

/// Whether ROCm was told to name another chip's target, for all GPUs or, with `_N`, for KFD's node
/// N. Its runtimes do not say which node a device is, so either puts every target in doubt.
pub(crate) fn is_target_overridden(host: &Host) -> bool {
    let mut set = host.environment.iter().filter(|(_, value)| !value.is_empty());
    set.any(|(name, _)| name.starts_with("HSA_OVERRIDE_GFX_VERSION"))
}

/// Whether ROCm was told to count CUs on RDNA too. Its flags are on only where they are `true` or
/// start with a number other than 0.
pub(crate) fn is_in_cu_mode(host: &Host) -> bool {
    host.environment.get("GPU_ENABLE_WGP_MODE").is_some_and(|flag| {
        let signed = flag.trim_ascii_start();
        let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed).trim_start_matches('0');
        flag != "true" && !digits.starts_with(|first: char| first.is_ascii_digit())
    })
}

/// Chips can be divided from gfx940 on, but none of RDNA's can.
pub(crate) fn is_divisible(gfx: u32) -> bool {
    matches!(gfx, 0x940..0x1000 | 0x1250..0x1300)
}

/// Takes a chip's unique id as ROCm does, whose UUID's 16 bytes are the id's hex digits.
pub(crate) fn set_unique_id(view: &mut View, id: u64) {
    if id == 0 || id == u64::MAX {
        return view.claims.report(key::UUID, Err(Unknown::unsupported("it has no unique id")));
    }
    let digits = format!("{id:016x}");
    view.identity.uuid = digits.as_bytes().try_into().ok().map(Uuid::from_bytes);
    view.claims.report(key::UUID, Ok(format!("GPU-{digits}")));
}
