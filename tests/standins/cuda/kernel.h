/* What a CUfunction or a CUkernel points to in the stand-in. */
#pragma once

enum { MOST_ARGUMENTS = 4 };

/* A test can make one up from the first three fields. It then runs as ../kernels.c says. */
struct CUfunc_st {
    const char *name;
    int most_threads;
    int sizes[MOST_ARGUMENTS]; /* each argument begins a word, and only the last can be longer */

    const struct ptx_kernel *code; /* of a CUfunction that was loaded */
    struct CUmod_st *module;
    int most_shared_bytes;    /* dynamic ones; valid if it has code */
    struct CUlib_st *library; /* only a CUkernel has one */
};
