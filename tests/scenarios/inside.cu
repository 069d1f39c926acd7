/* The scenarios of deep mode, as one program. */
#include "tests/scenarios/inside_bounds.cu"
#include "tests/scenarios/inside_launches.cu"
#include "tests/scenarios/inside_shadows.cu"
#include "tests/scenarios/main.c"
