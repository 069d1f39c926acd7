/* Symbol look-up that bypasses our own dlsym. */
#pragma once

/* RTLD_NEXT means the next after spacesan. */
void *lookup_real(void *handle, const char *name);
/* Searches a library and its dependencies, if it is loaded already. */
void *lookup_in_loaded(const char *library, const char *name);
