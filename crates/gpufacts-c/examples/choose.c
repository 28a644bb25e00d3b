// Chooses a GPU, says how to pin a job to it, and shapes a launch.
//
//   cc choose.c -o choose $(pkg-config --cflags --libs gpufacts)
//   ./choose          this machine; the gpufacts command must be on PATH
//   ./choose h100     a capture or a built-in sample

#include <gpufacts.h>
#include <inttypes.h>
#include <stdio.h>

#define TRY(call) if ((status = (call)) != GPUFACTS_OK) goto done

int main(int argc, char **argv) {
    gpufacts_status status;
    gpufacts_options *options = NULL;
    gpufacts_machine *machine = NULL;
    gpufacts_selector *selector = NULL;
    gpufacts_selection *selection = NULL;
    gpufacts_kernel *kernel = NULL;
    gpufacts_occupancy *occupancy = NULL;
    const gpufacts_gpu *gpu;
    const char *label, *name, *value;
    uint64_t block, grid;
    size_t variables;

    if (argc > 1) {
        TRY(gpufacts_open(argv[1], &machine));
    } else {
        TRY(gpufacts_options_new(&options));
        TRY(gpufacts_options_set_helper(options, "gpufacts"));
        TRY(gpufacts_discover(options, &machine));
    }

    TRY(gpufacts_selector_new(&selector));
    TRY(gpufacts_selector_add_filter(selector, "memory.total >= 1GiB"));
    TRY(gpufacts_select(selector, machine, &selection));
    TRY(gpufacts_selection_gpu(selection, 0, &gpu));
    TRY(gpufacts_gpu_label(gpu, &label));
    TRY(gpufacts_gpu_get_text(gpu, "name", &name));
    printf("GPU %s: %s\n", label, name);

    TRY(gpufacts_selection_variable_count(selection, &variables));
    for (size_t i = 0; i < variables; i++) {
        TRY(gpufacts_selection_variable(selection, i, &name, &value));
        printf("%s=%s\n", name, value ? value : "(unset)");
    }

    TRY(gpufacts_kernel_new(64, &kernel));
    TRY(gpufacts_occupancy_on_gpu(gpu, kernel, &occupancy));
    TRY(gpufacts_occupancy_get_unsigned(occupancy, "block", &block));
    TRY(gpufacts_occupancy_get_unsigned(occupancy, "resident_grid", &grid));
    printf("At 64 registers, %" PRIu64 " blocks of %" PRIu64 " threads fill it\n", grid, block);

done:
    if (status != GPUFACTS_OK) fprintf(stderr, "choose: %s\n", gpufacts_last_error());
    gpufacts_occupancy_free(occupancy);
    gpufacts_kernel_free(kernel);
    gpufacts_selection_free(selection);
    gpufacts_selector_free(selector);
    gpufacts_machine_free(machine);
    gpufacts_options_free(options);
    return status != GPUFACTS_OK;
}
