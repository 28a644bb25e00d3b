// Holds so many MiB on the first CUDA device until standard input closes.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime_api.h>

int main(int, char **argv) {
  void *memory;
  cudaError_t error = cudaMalloc(&memory, std::atoll(argv[1]) << 20);
  std::puts(cudaGetErrorName(error));
  std::fflush(stdout);
  std::getchar();
}
