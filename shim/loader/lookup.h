/* Symbol look-up that bypasses our own dlsym. */
#pragma once

typedef void *lookup_function(void *handle, const char *name);

/* libc's dlsym. */
lookup_function *real_dlsym(void);

/* Sets dlerror, as the program's own look-up would. RTLD_NEXT means the next after spacesan. */
void *lookup_plainly(void *handle, const char *name);

/* These leave dlerror as it is. */
void *lookup_real(void *handle, const char *name);
/* Searches a library and its dependencies, if it is loaded already. */
void *lookup_in_loaded(const char *library, const char *name);
