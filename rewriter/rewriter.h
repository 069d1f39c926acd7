/*
 * The rewriter finds the PTX in what a program hands to the driver, and gives a kernel checks of
 * its own accesses. It is text in and text out, and knows nothing of the driver. It is a library of
 * its own, which only deep mode loads. One program must not be used by two threads at once.
 *
 * A kernel passes through these stages:
 *
 *  1. images.c finds the PTX, and units.c indexes its functions and variables.
 *  2. parser.c parses the kernel and all that it calls.
 *  3. origins.c traces each address to the argument or variable that it derives from.
 *  4. descriptions.c lists the accesses and origins, for the host to word its findings with.
 *  5. modules.c and functions.c write the PTX again, with the checks of bounds_checks.c,
 *     poison_checks.c and shadow_checks.c. Those call the functions of runtime.ptx.
 */
#pragma once

#include "core/interface/checked_kernels.h"

/* A fat binary, its wrapper, a cubin or PTX. If the size is 0, image_size works it out. */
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
    bool may_be_large;       /* the user has named it, and so will wait for the assembler */
    unsigned most_registers; /* 0 for no limit */
};

/* The caller frees the text. The description lasts as long as the process. */
struct rewritten {
    enum obstacle obstacle; /* the other members are set only for OBSTACLE_NONE */
    char *text;
    const struct checked_kernel *kernel;
};

struct rewriter {
    /* Returns 0 for a wrapper, which has WRAPPER_SIZE bytes and points into a loaded file. */
    size_t (*image_size)(const void *image);
    /*
     * The images are linked together, and must outlast the program. The architecture is the GPU's,
     * such as 90. NULL when memory ran out.
     */
    struct program *(*open)(const struct image *images, size_t count, unsigned architecture);
    struct rewritten (*rewrite)(struct program *program, struct rewrite_request request);
    void (*close)(struct program *program);
    /*
     * Counts the fat binaries of an ELF section that contain code, by the obstacle to checking
     * them. With the architecture 0, each is taken to run on the newest GPU that it is built for.
     */
    void (*survey)(struct image section, unsigned architecture, size_t counts[OBSTACLE_COUNT]);
};

#define REWRITER_LIBRARY "libspacesan-rewriter.so"
extern const struct rewriter spacesan_rewriter;
