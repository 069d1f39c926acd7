/*
 * The rewriter: it finds the PTX in what a program hands to the driver, and gives a kernel checks
 * of its own accesses. It is text in and text out, and knows nothing of the driver. It is a library
 * of its own, which only deep mode loads. One program must not be used by two threads at once.
 */
#pragma once

#include "core/interface/checked_kernels.h"

/* A fat binary, its wrapper, a cubin or PTX. A size of 0 says that the image tells its own. */
struct image {
    const void *bytes;
    size_t size;
};

enum { WRAPPER_SIZE = 24 };

struct program;

struct rewrite_request {
    const char *kernel;
    bool bounds, initialisation, races;
    bool has_room_for_shadow;
    unsigned most_registers; /* 0 for no limit */
};

/* The text is to be freed. The description lasts as long as the process. */
struct rewritten {
    enum obstacle obstacle; /* unless it is OBSTACLE_NONE, there is nothing else */
    char *text;
    const struct checked_kernel *kernel;
};

struct rewriter {
    /* 0 for a wrapper, which has WRAPPER_SIZE bytes and points into a loaded file. */
    size_t (*image_size)(const void *image);
    /*
     * The images are linked together, and must outlast the program. The architecture is the GPU's,
     * such as 90. NULL when memory ran out.
     */
    struct program *(*open)(const struct image *images, size_t count, unsigned architecture);
    struct rewritten (*rewrite)(struct program *program, struct rewrite_request request);
    void (*close)(struct program *program);
    /*
     * Adds 1 for each fat binary in a section that has code: under OBSTACLE_NONE if it has PTX to
     * go with that. With the architecture 0, each is taken to run on the newest GPU that it is
     * built for.
     */
    void (*survey)(struct image section, unsigned architecture, size_t counts[OBSTACLE_COUNT]);
};

#define REWRITER_LIBRARY "libspacesan-rewriter.so"
extern const struct rewriter spacesan_rewriter;
