/* Makes C++ names fit for a line of text. */
#pragma once

#include <stdbool.h>

/* Long template and parameter lists become <...> and (...). To be freed. */
char *shorten_name(const char *name);
/* Whether a demangled function's parameter of this index is a pointer or a reference. */
bool signature_has_pointer(const char *name, long long index);
bool signature_points_to_const(const char *name, long long index);
/* The name without what a rebuild may change, such as the numbers of lambdas. To be freed. */
char *stable_name(const char *name, bool keeps_parameters);
