/* What a CUfunction points to in the stand-in. */
#pragma once

struct CUfunc_st {
    const char *name;
};
