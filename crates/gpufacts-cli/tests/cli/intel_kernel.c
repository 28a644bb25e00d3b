/* A preloaded stand-in for the query ioctls of i915 and xe. The figures are synthetic; every
 * number of the interface and every layout comes from the kernel's own headers. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <i915_drm.h>
#include <xe_drm.h>

#define GIB (1ull << 30)

static __u64 reply[128];

static __u64 used(void) { return strtoull(getenv("USED_GIB"), NULL, 10) * GIB; }

/* 8 subslices of 16 EUs, of which the last is fused off. */
static size_t i915_topology(void) {
  struct drm_i915_query_topology_info *info = (void *)reply;
  *info = (struct drm_i915_query_topology_info){
      .max_slices = 1, .max_subslices = 8, .max_eus_per_subslice = 16,
      .subslice_offset = 1, .subslice_stride = 1, .eu_offset = 2, .eu_stride = 2};
  info->data[0] = 1;
  info->data[1] = 0x7f;
  memset(info->data + 2, 0xff, 14);
  return sizeof *info + 2 + 16;
}

static size_t i915_regions(void) {
  struct drm_i915_query_memory_regions *all = (void *)reply;
  all->num_regions = getenv("INTEGRATED") ? 1 : 2;
  all->regions[0].region.memory_class = I915_MEMORY_CLASS_SYSTEM;
  all->regions[0].probed_size = all->regions[0].unallocated_size = 32 * GIB;
  all->regions[1].region.memory_class = I915_MEMORY_CLASS_DEVICE;
  all->regions[1].probed_size = 6 * GIB;
  all->regions[1].unallocated_size = 6 * GIB - used();
  return sizeof *all + all->num_regions * sizeof all->regions[0];
}

static size_t xe_mask(size_t at, __u16 gt, __u16 type, __u64 bits) {
  struct drm_xe_query_topology_mask *mask = (void *)((char *)reply + at);
  *mask = (struct drm_xe_query_topology_mask){.gt_id = gt, .type = type, .num_bytes = sizeof bits};
  memcpy(mask->mask, &bits, sizeof bits);
  return at + sizeof *mask + sizeof bits;
}

/* 20 subslices of 8 EUs in two masks that overlap, and a media GT that has none. */
static size_t xe_topology(void) {
  size_t at = xe_mask(0, 0, DRM_XE_TOPO_DSS_GEOMETRY, 0x0ffff);
  at = xe_mask(at, 0, DRM_XE_TOPO_DSS_COMPUTE, 0xffff0);
  at = xe_mask(at, 0, DRM_XE_TOPO_L3_BANK, 0xf00000);
  at = xe_mask(at, 0, DRM_XE_TOPO_SIMD16_EU_PER_DSS, 0xff);
  at = xe_mask(at, 1, DRM_XE_TOPO_DSS_COMPUTE, 0);
  return xe_mask(at, 1, DRM_XE_TOPO_EU_PER_DSS, 0xff);
}

static size_t xe_regions(void) {
  struct drm_xe_query_mem_regions *all = (void *)reply;
  all->num_mem_regions = getenv("INTEGRATED") ? 1 : 2;
  all->mem_regions[0].mem_class = DRM_XE_MEM_REGION_CLASS_SYSMEM;
  all->mem_regions[0].total_size = getenv("INTEGRATED") ? 24 * GIB : 32 * GIB;
  all->mem_regions[1].mem_class = DRM_XE_MEM_REGION_CLASS_VRAM;
  all->mem_regions[1].total_size = 6 * GIB;
  all->mem_regions[1].used = used();
  return sizeof *all + all->num_mem_regions * sizeof all->mem_regions[0];
}

int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  if (request == DRM_IOCTL_I915_QUERY) {
    struct drm_i915_query *query = argument;
    struct drm_i915_query_item *item = (void *)query->items_ptr;
    if (query->num_items != 1 || query->flags || item->flags) return errno = EINVAL, -1;
    memset(reply, 0, sizeof reply);
    int size = item->query_id == DRM_I915_QUERY_TOPOLOGY_INFO    ? i915_topology()
               : item->query_id == DRM_I915_QUERY_MEMORY_REGIONS ? i915_regions()
                                                                 : 0;
    if (!size || (item->length && item->length < size)) return item->length = -EINVAL, 0;
    if (item->length) memcpy((void *)item->data_ptr, reply, size);
    return item->length = size, 0;
  }
  if (request == DRM_IOCTL_XE_DEVICE_QUERY) {
    struct drm_xe_device_query *query = argument;
    memset(reply, 0, sizeof reply);
    size_t size = query->query == DRM_XE_DEVICE_QUERY_GT_TOPOLOGY   ? xe_topology()
                  : query->query == DRM_XE_DEVICE_QUERY_MEM_REGIONS ? xe_regions()
                                                                    : 0;
    if (!size || (query->size && query->size != size)) return errno = EINVAL, -1;
    if (query->size) memcpy((void *)query->data, reply, size);
    return query->size = size, 0;
  }
  return syscall(SYS_ioctl, fd, request, argument);
}
