//! libcudart.

use super::{Out, SCENARIO};

const NOT_SUPPORTED: u32 = 801;

exports! { function;
    fn cudaRuntimeGetVersion(version: Out<i32>) { version.set(SCENARIO.runtime_version) }

    // These would initialise the runtime. They exist so that the log shows an attempt.
    fn cudaGetDeviceCount() { Err(NOT_SUPPORTED) }
    fn cudaSetDevice() { Err(NOT_SUPPORTED) }
    fn cudaMemGetInfo() { Err(NOT_SUPPORTED) }
}
