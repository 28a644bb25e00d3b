//! `run` with a real framework.

use serde_json::Value as Json;

use crate::support::gpufacts;

#[test]
#[ignore = "needs an NVIDIA GPU and PyTorch"]
fn pytorch_gets_the_gpu_that_was_promised() {
    const SCRIPT: &str = "import torch; torch.ones(1).cuda()
print(torch.cuda.device_count(), torch.cuda.get_device_properties(0).uuid)";
    let promised: Json = serde_json::from_str(&gpufacts(&["select", "--json"])).unwrap();
    let uuid = &promised["gpus"][0]["uuid"].as_str().unwrap()[4..];
    assert_eq!(gpufacts(&["run", "--", "python3", "-c", SCRIPT]), format!("1 {uuid}\n"));
}
