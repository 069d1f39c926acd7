/* Confirms or drops what the library could only suspect, now that names are known. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The finding has its kernel demangled. Says whether it stands, and if so makes it a warning. */
bool suspect_confirm(json_t *finding, bool is_vendor_call);
/* Removes the warnings that an error of the same kind and line has since proved. */
void suspects_drop_proved(json_t *findings);
