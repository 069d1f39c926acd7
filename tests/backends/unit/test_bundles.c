/* The containers of HIP code objects, whole and damaged. */
#include "backends/hip/bundles.h"
#include "tests/unit.h"

#include <stdio.h>
#include <string.h>

enum { ROOM = 1 << 20 };

static size_t load(const char *name, char *into)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", MODULES, name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(into, 1, ROOM, file);
    fclose(file);
    return size;
}

static void every_container_yields_the_code_object(void **state)
{
    static char image[ROOM];
    static const char *const names[] = {"module.co", "module.hipfb", "module.compressed"};
    for (size_t i = 0; i < 3; i++) {
        size_t sizes[] = {load(names[i], image), SIZE_MAX};
        for (size_t known = 0; known < 2; known++) {
            struct code_object object = bundle_open(image, sizes[known], "gfx90a");
            assert_memory_equal(object.bytes, "\177ELF", 4);
            assert_non_null(memmem(object.bytes, object.size, "amdhsa.kernels", 14));
            free(object.inflated);
        }
    }
}

static void a_bundle_that_is_cut_short_yields_nothing(void **state)
{
    static char image[ROOM];
    static const char *const names[] = {"module.hipfb", "module.compressed"};
    for (size_t i = 0; i < 2; i++) {
        size_t size = load(names[i], image);
        for (size_t kept = 0; kept < size / 2; kept += kept < 200 ? 1 : 997) {
            struct code_object object = bundle_open(image, kept, "gfx90a");
            assert_null(object.bytes);
            free(object.inflated);
        }
    }
}

static void a_bundle_yields_the_code_of_the_architecture_that_is_named(void **state)
{
    static char image[ROOM];
    static const char *const names[] = {"gfx1030", "gfx90a"};
    size_t size = load("module.hipfb", image);
    for (size_t i = 0; i < 2; i++) {
        struct code_object object = bundle_open(image, size, names[i]);
        assert_non_null(memmem(object.bytes, object.size, names[i], strlen(names[i])));
        assert_false(object.is_a_guess);
    }
    assert_true(bundle_open(image, size, "gfx942").is_a_guess);
}

RUN(cmocka_unit_test(a_bundle_yields_the_code_of_the_architecture_that_is_named),
    cmocka_unit_test(every_container_yields_the_code_object),
    cmocka_unit_test(a_bundle_that_is_cut_short_yields_nothing))
