/* Finds the library from where the command is. */
#pragma once

#define LIBRARY "libspacesan.so"

/* To be freed. Exits if it is not there. */
char *find_library_folder(void);
