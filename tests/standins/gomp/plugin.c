/*
 * A stand-in for the offload plugin of GCC 12's libgomp, with two devices in host memory. The real
 * runtime keeps its mappings on them. An image is a list of the host's own functions.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define CONSTANT(type, name, value) \
    type GOMP_OFFLOAD_##name(void)  \
    {                               \
        return value;               \
    }

CONSTANT(unsigned, version, 1)
CONSTANT(const char *, get_name, "stand-in")
CONSTANT(unsigned, get_caps, 1 << 2) /* OpenMP */
CONSTANT(int, get_type, 5)           /* nvptx */
CONSTANT(int, get_num_devices, 2)
CONSTANT(bool, init_device, true)
CONSTANT(bool, fini_device, true)
CONSTANT(bool, unload_image, true)

struct extent {
    void *start, *end;
};

/* The image is the program's table of functions, as its start and its end. */
int GOMP_OFFLOAD_load_image(int device, unsigned version, void **const *image,
                            struct extent **functions)
{
    int count = (int)(image[1] - image[0]);
    *functions = calloc(count, sizeof **functions);
    for (int i = 0; i < count; i++)
        (*functions)[i] = (struct extent){image[0][i], (char *)image[0][i] + 1};
    return count;
}

void GOMP_OFFLOAD_run(int device, void (*function)(void *), void *variables, void **settings)
{
    function(variables);
}

void *GOMP_OFFLOAD_alloc(int device, size_t size)
{
    return malloc(size);
}

bool GOMP_OFFLOAD_free(int device, void *address)
{
    free(address);
    return true;
}

#define COPY(name)                                                                \
    bool GOMP_OFFLOAD_##name(int device, void *to, const void *from, size_t size) \
    {                                                                             \
        return memmove(to, from, size);                                           \
    }

COPY(host2dev)
COPY(dev2host)
COPY(dev2dev)
