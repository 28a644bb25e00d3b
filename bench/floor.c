// The least that a program can do to describe the first GPU through NVML or through CUDA.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define CALL(name, ...) ((int (*)())dlsym(library, name))(__VA_ARGS__)

static int nvml(void) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW), *gpu;
    char name[96];
    unsigned long long memory[3];
    int major, minor;
    if (!library || CALL("nvmlInit_v2") || CALL("nvmlDeviceGetHandleByIndex_v2", 0, &gpu) ||
        CALL("nvmlDeviceGetName", gpu, name, 96) || CALL("nvmlDeviceGetMemoryInfo", gpu, memory) ||
        CALL("nvmlDeviceGetCudaComputeCapability", gpu, &major, &minor))
        return 1;
    printf("%s %llu %d.%d\n", name, memory[1], major, minor);
    return CALL("nvmlShutdown");
}

static int cuda(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    int gpu, value;
    if (!library || CALL("cuInit", 0) || CALL("cuDeviceGet", &gpu, 0)) return 1;
    for (int attribute = 1; attribute <= 200; attribute++)
        if (!CALL("cuDeviceGetAttribute", &value, attribute, gpu)) printf("%d\n", value);
    return 0;
}

int main(int count, char **arguments) {
    return count > 1 && !strcmp(arguments[1], "cuda") ? cuda() : nvml();
}
