/* Starts spacesan in a process. */
#pragma once

/* Reads the options, for a constructor that may run before the shim's own. */
void process_set_up(void);
/* Runs at the first GPU call. Until then the library does next to nothing. */
void process_start(void);
