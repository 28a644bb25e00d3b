// Prints a capture's properties, a selection and an occupancy, to compare with other languages'.

#include <gpufacts.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void must(gpufacts_status status) {
    if (status == GPUFACTS_OK) return;
    fprintf(stderr, "answers: %s\n", gpufacts_last_error());
    exit(1);
}

// Whether a call succeeded. Only `no` may stand for the other case, which prints `instead`.
static bool yes(gpufacts_status status, gpufacts_status no, const char *instead) {
    if (status == no) puts(instead);
    else must(status);
    return status != no;
}

static bool known(gpufacts_status status) { return yes(status, GPUFACTS_UNKNOWN_VALUE, "null"); }

static void print_value(const gpufacts_gpu *gpu, const char *name) {
    gpufacts_type type;
    bool flag;
    uint64_t count;
    double number;
    const char *text;
    must(gpufacts_property_type(name, &type));
    switch (type) {
    case GPUFACTS_TYPE_BOOL:
        if (known(gpufacts_gpu_get_bool(gpu, name, &flag))) puts(flag ? "true" : "false");
        break;
    case GPUFACTS_TYPE_UNSIGNED:
        if (known(gpufacts_gpu_get_unsigned(gpu, name, &count))) printf("%" PRIu64 "\n", count);
        break;
    case GPUFACTS_TYPE_DOUBLE:
        if (known(gpufacts_gpu_get_double(gpu, name, &number))) printf("%.17g\n", number);
        break;
    case GPUFACTS_TYPE_TEXT:
        if (known(gpufacts_gpu_get_text(gpu, name, &text))) puts(text);
        break;
    }
}

static void print_gpu(const gpufacts_gpu *gpu) {
    const char *label, *name;
    const gpufacts_gpu *partition;
    size_t partitions;
    must(gpufacts_gpu_label(gpu, &label));
    for (size_t i = 0; i < gpufacts_property_count(); i++) {
        must(gpufacts_property_name(i, &name));
        if (strcmp(name, "processes") == 0) continue;
        printf("%s\t%s\t", label, name);
        print_value(gpu, name);
    }
    must(gpufacts_gpu_partition_count(gpu, &partitions));
    for (size_t i = 0; i < partitions; i++) {
        must(gpufacts_gpu_partition(gpu, i, &partition));
        print_gpu(partition);
    }
}

static void print_selection(const gpufacts_machine *machine) {
    gpufacts_selector *selector;
    gpufacts_selection *selection;
    const gpufacts_gpu *gpu;
    const char *label;
    must(gpufacts_selector_new(&selector));
    must(gpufacts_selector_add_filter(selector, "memory.total >= 1GiB"));
    if (yes(gpufacts_select(selector, machine, &selection), GPUFACTS_SHORTFALL, "none")) {
        must(gpufacts_selection_gpu(selection, 0, &gpu));
        must(gpufacts_gpu_label(gpu, &label));
        puts(label);
    }
    gpufacts_selection_free(selection);
    gpufacts_selector_free(selector);
}

static void print_occupancy(const gpufacts_gpu *gpu) {
    gpufacts_kernel *kernel;
    gpufacts_occupancy *occupancy;
    uint64_t blocks;
    must(gpufacts_kernel_new(33, &kernel));
    must(gpufacts_kernel_set(kernel, "block", 256));
    if (yes(gpufacts_occupancy_on_gpu(gpu, kernel, &occupancy), GPUFACTS_UNSUPPORTED, "none")) {
        must(gpufacts_occupancy_get_unsigned(occupancy, "blocks_per_unit", &blocks));
        printf("%" PRIu64 "\n", blocks);
    }
    gpufacts_occupancy_free(occupancy);
    gpufacts_kernel_free(kernel);
}

int main(int argc, char **argv) {
    gpufacts_machine *machine;
    const gpufacts_gpu *gpu;
    size_t gpus;
    if (argc != 2) {
        fputs("usage: answers CAPTURE\n", stderr);
        return 2;
    }
    must(gpufacts_open(argv[1], &machine));
    must(gpufacts_machine_gpu_count(machine, &gpus));
    for (size_t i = 0; i < gpus; i++) {
        must(gpufacts_machine_gpu(machine, i, &gpu));
        print_gpu(gpu);
    }
    printf("select\t");
    print_selection(machine);
    printf("occupancy\t");
    if (gpus == 0) {
        puts("none");
    } else {
        must(gpufacts_machine_gpu(machine, 0, &gpu));
        print_occupancy(gpu);
    }
    gpufacts_machine_free(machine);
    return 0;
}
