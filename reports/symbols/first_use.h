/* What an OpenMP region first does with a variable, which only its source tells. */
#pragma once

#include <stdbool.h>

enum first_use {
    FIRST_USE_UNKNOWN,
    FIRST_USE_LACKS_SOURCE,
    FIRST_USE_READS,
    FIRST_USE_ASSIGNS,
    FIRST_USE_TAKES_MEMBER,
};

/*
 * For the directive of C, C++ or Fortran at that line. The name may be of a section, as a[0:n] is.
 * Where it is empty, the answer holds for any array that the region may be given.
 */
enum first_use region_first_use(const char *path, long line, const char *name, bool is_scalar);
