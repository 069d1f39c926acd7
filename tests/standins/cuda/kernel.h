/* What a CUfunction points to in the stand-in. */
#pragma once

enum { MOST_ARGUMENTS = 4 };

struct CUfunc_st {
    const char *name;
    int most_threads;
    int sizes[MOST_ARGUMENTS]; /* each argument begins a word, and only the last can be longer */
};
