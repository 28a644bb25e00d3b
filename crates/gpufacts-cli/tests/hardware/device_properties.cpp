// Prints cudaGetDeviceProperties for each device as a line of JSON, under gpufacts' names.
#include <cstdio>
#include <cuda_runtime_api.h>

#define CHECK(call)                                                    \
  if (cudaError_t error = call) {                                      \
    std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorName(error)); \
    return 1;                                                          \
  }

static void number(const char *name, long long value) { std::printf(",\"%s\":%lld", name, value); }
static void flag(const char *name, int value) {
  std::printf(",\"%s\":%s", name, value ? "true" : "false");
}

int main() {
  int count, driver;
  CHECK(cudaGetDeviceCount(&count));
  CHECK(cudaDriverGetVersion(&driver));
  for (int ordinal = 0; ordinal < count; ordinal++) {
    cudaDeviceProp p;
    int memory_khz;
    CHECK(cudaGetDeviceProperties(&p, ordinal));
    CHECK(cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, ordinal));

    std::printf("{\"uuid\":\"");
    for (int i = 0; i < 16; i++)
      std::printf(i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", p.uuid.bytes[i] & 255);

    std::printf("\",\"properties\":{\"name\":\"%s\"", p.name);
    std::printf(",\"arch.target\":\"sm_%d%d\"", p.major, p.minor);
    std::printf(",\"cuda.compute_capability\":\"%d.%d\"", p.major, p.minor);
    std::printf(",\"cuda.driver_version\":\"%d.%d\"", driver / 1000, driver % 1000 / 10);
    std::printf(",\"pci.address\":\"%04x:%02x:%02x.0\"", p.pciDomainID, p.pciBusID, p.pciDeviceID);
    number("cuda.ordinal", ordinal);
    number("compute.units", p.multiProcessorCount);
    number("compute.warp_width", p.warpSize);
    number("compute.threads_per_block", p.maxThreadsPerBlock);
    number("compute.threads_per_unit", p.maxThreadsPerMultiProcessor);
    number("compute.blocks_per_unit", p.maxBlocksPerMultiProcessor);
    number("compute.registers_per_block", p.regsPerBlock);
    number("compute.registers_per_unit", p.regsPerMultiprocessor);
    number("shared_memory.per_block", p.sharedMemPerBlock);
    number("shared_memory.per_block_optin", p.sharedMemPerBlockOptin);
    number("shared_memory.per_unit", p.sharedMemPerMultiprocessor);
    number("cache.l2", p.l2CacheSize);
    number("memory.allocatable", p.totalGlobalMem);
    number("memory.bus_width", p.memoryBusWidth);
    // Two transfers a clock, as in NVIDIA's formula for theoretical bandwidth.
    number("memory.bandwidth", 2000LL * memory_khz * p.memoryBusWidth / 8);
    flag("memory.unified", p.integrated);
    flag("memory.ecc", p.ECCEnabled);
    flag("clusters", p.clusterLaunch);

    // From the start, middle and end of the driver's list, so that a shifted name shows.
    std::printf("},\"attributes\":{\"max_block_dim_x\":%d", p.maxThreadsDim[0]);
    number("max_block_dim_z", p.maxThreadsDim[2]);
    number("max_grid_dim_x", p.maxGridSize[0]);
    number("max_grid_dim_y", p.maxGridSize[1]);
    number("total_constant_memory", p.totalConstMem);
    number("max_pitch", p.memPitch);
    number("texture_alignment", p.textureAlignment);
    number("maximum_texture2d_height", p.maxTexture2D[1]);
    number("concurrent_kernels", p.concurrentKernels);
    number("async_engine_count", p.asyncEngineCount);
    number("texture_pitch_alignment", p.texturePitchAlignment);
    number("maximum_surfacecubemap_layered_layers", p.maxSurfaceCubemapLayered[1]);
    number("managed_memory", p.managedMemory);
    number("pageable_memory_access", p.pageableMemoryAccess);
    number("cooperative_launch", p.cooperativeLaunch);
    number("max_persisting_l2_cache_size", p.persistingL2CacheMaxSize);
    number("max_access_policy_window_size", p.accessPolicyMaxWindowSize);
    number("reserved_shared_memory_per_block", p.reservedSharedMemPerBlock);
    number("memory_pools_supported", p.memoryPoolsSupported);
    number("gpu_direct_rdma_writes_ordering", p.gpuDirectRDMAWritesOrdering);
    number("mempool_supported_handle_types", p.memoryPoolSupportedHandleTypes);
    number("unified_function_pointers", p.unifiedFunctionPointers);
    std::printf("}}\n");
  }
}
