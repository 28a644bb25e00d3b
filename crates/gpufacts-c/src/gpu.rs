//! One GPU's partitions and values.

use std::{collections::BTreeSet, ffi::CString, mem::MaybeUninit, sync::Mutex};

use gpufacts::{Gpu, Property};
use serde_json::Value as Json;

use crate::{
    boundary::{Text, c_string, give, given, lock, nth},
    property::gpufacts_type::{self, *},
    status::{
        Outcome,
        gpufacts_status::{self, *},
    },
};

/// A GPU or one of its partitions. It belongs to its machine or selection.
pub struct gpufacts_gpu {
    pub(crate) gpu: Gpu,
    pub(crate) partitions: Vec<gpufacts_gpu>,
    strings: Strings,
}

/// The strings that a handle has given out, each once. Their bytes never move.
#[derive(Default)]
pub(crate) struct Strings(Mutex<BTreeSet<CString>>);

impl Strings {
    pub(crate) fn keep(&self, text: impl AsRef<str>) -> Text {
        let (text, mut kept) = (c_string(text), lock(&self.0));
        kept.insert(text.clone());
        kept.get(&text).map_or(Text::NULL, |kept| Text::of(kept))
    }
}

impl gpufacts_gpu {
    pub(crate) fn all(gpus: &[Gpu]) -> Vec<Self> {
        let handle = |gpu: &Gpu| Self {
            gpu: gpu.clone(),
            partitions: Self::all(gpu.partitions()),
            strings: Strings::default(),
        };
        gpus.iter().map(handle).collect()
    }

    /// Values go through JSON so that their units and spellings are the command's.
    fn get<T>(
        &self,
        property: Text,
        getter: gpufacts_type,
        convert: impl FnOnce(&Json) -> Option<T>,
    ) -> Outcome<T> {
        let property: Property = property.read("property")?.parse()?;
        gpufacts_type::of(property).check(getter, property.name())?;
        let value = self.gpu.get(property).map_err(|why| {
            GPUFACTS_UNKNOWN_VALUE.because(format!("{property} is unknown: {why}"))
        })?;
        let converted = serde_json::to_value(value).ok().as_ref().and_then(convert);
        converted.ok_or_else(|| GPUFACTS_INTERNAL.because(format!("{property} cannot be {value}")))
    }
}

/// Its short name: "1" for a GPU, "1.0" for that GPU's first partition.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_label(
    gpu: Option<&gpufacts_gpu>,
    out: Option<&mut MaybeUninit<Text>>,
) -> gpufacts_status {
    give(out, || given(gpu, "gpu").map(|handle| handle.strings.keep(handle.gpu.label())))
}

/// The number of its MIG instances, AMD compute partitions or Intel tiles that were found.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_partition_count(
    gpu: Option<&gpufacts_gpu>,
    out: Option<&mut MaybeUninit<usize>>,
) -> gpufacts_status {
    give(out, || Ok(given(gpu, "gpu")?.partitions.len()))
}

/// One of those partitions.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_partition<'a>(
    gpu: Option<&'a gpufacts_gpu>,
    index: usize,
    out: Option<&mut MaybeUninit<&'a gpufacts_gpu>>,
) -> gpufacts_status {
    give(out, || nth(&given(gpu, "gpu")?.partitions, index, GPUFACTS_NO_SUCH_DEVICE))
}

/// A property such as "bf16".
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_get_bool(
    gpu: Option<&gpufacts_gpu>,
    property: Text,
    out: Option<&mut MaybeUninit<bool>>,
) -> gpufacts_status {
    give(out, || given(gpu, "gpu")?.get(property, GPUFACTS_TYPE_BOOL, Json::as_bool))
}

/// A property such as "memory.free", in its base unit.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_get_unsigned(
    gpu: Option<&gpufacts_gpu>,
    property: Text,
    out: Option<&mut MaybeUninit<u64>>,
) -> gpufacts_status {
    give(out, || given(gpu, "gpu")?.get(property, GPUFACTS_TYPE_UNSIGNED, Json::as_u64))
}

/// Any property that is a number, in its base unit.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_get_double(
    gpu: Option<&gpufacts_gpu>,
    property: Text,
    out: Option<&mut MaybeUninit<f64>>,
) -> gpufacts_status {
    give(out, || given(gpu, "gpu")?.get(property, GPUFACTS_TYPE_DOUBLE, Json::as_f64))
}

/// A property such as "name".
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_get_text(
    gpu: Option<&gpufacts_gpu>,
    property: Text,
    out: Option<&mut MaybeUninit<Text>>,
) -> gpufacts_status {
    give(out, || {
        let gpu = given(gpu, "gpu")?;
        let text = |json: &Json| json.as_str().map_or_else(|| json.to_string(), str::to_owned);
        gpu.get(property, GPUFACTS_TYPE_TEXT, |json| Some(gpu.strings.keep(text(json))))
    })
}

/// Why a property is unknown, as a fixed word such as "unsupported", "denied" or "needs-worker";
/// NULL where it is known. The getter's gpufacts_last_error() has the sentence for people.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_gpu_unknown_reason(
    gpu: Option<&gpufacts_gpu>,
    property: Text,
    out: Option<&mut MaybeUninit<Text>>,
) -> gpufacts_status {
    give(out, || {
        let handle = given(gpu, "gpu")?;
        let unknown = handle.gpu.get(property.read("property")?.parse()?).err();
        Ok(unknown.map_or(Text::NULL, |why| handle.strings.keep(why.reason().as_str())))
    })
}
