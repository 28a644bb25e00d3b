//! The checks, a file for each family.

mod binding;
mod failures;
mod libraries;
mod link;
mod loading;
mod mask;
mod nodes;
mod peers;
mod startup;
mod state;
mod vulkan;

use super::Case;

/// Causes come before their symptoms: a GPU that one check rules out is not seen by the next.
pub(super) const ALL: &[fn(&mut Case)] = &[
    binding::check,
    nodes::check,
    state::lost,
    libraries::wsl,
    libraries::version_mismatch,
    libraries::stub,
    libraries::missing,
    mask::check,
    libraries::compat,
    startup::uvm,
    startup::not_ready,
    failures::crashed_or_hung,
    state::modes,
    failures::other,
    state::not_ready,
    vulkan::check,
    link::check,
    peers::check,
    failures::not_checked,
    state::no_gpu,
];
