//! libamdhip64.

use super::{Out, SCENARIO, Status};
use crate::HipDevice;

const INVALID_DEVICE: u32 = 101;

pub(super) fn device(ordinal: usize) -> Status<&'static HipDevice> {
    SCENARIO.hip.get(ordinal).ok_or(INVALID_DEVICE)
}

fn write(out: Out<u8>, size: usize, fields: &[(usize, &[u8])]) -> Status {
    let mut bytes = vec![0; size];
    for (offset, field) in fields {
        bytes[*offset..][..field.len()].copy_from_slice(field);
    }
    out.fill(&bytes)
}

exports! { function;
    fn hipGetDeviceCount(count: Out<i32>) { count.set(SCENARIO.hip.len() as i32) }

    fn hipDeviceGetPCIBusId(text: Out<u8>, capacity: i32, ordinal: i32) {
        text.text(device(ordinal as usize)?.bus_id.as_bytes(), capacity as usize)
    }

    fn hipGetDevicePropertiesR0600(out: Out<u8>, ordinal: i32) {
        let device = device(ordinal as usize)?;
        write(out, 1472, &[
            (0, device.name.as_bytes()),
            (256, device.uuid.as_bytes()),
            (288, &device.memory.to_ne_bytes()),
            (308, &device.warp_size.to_ne_bytes()),
            (388, &device.multiprocessors.to_ne_bytes()),
            (1160, device.target.as_bytes()),
        ])
    }

    // The plain name fills the layout from before ROCm 6, and succeeds.
    fn hipGetDeviceProperties(out: Out<u8>, ordinal: i32) {
        let device = device(ordinal as usize)?;
        write(out, 792, &[(0, device.name.as_bytes()), (396, device.target.as_bytes())])
    }
}
