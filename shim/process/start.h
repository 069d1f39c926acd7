/* Starts spacesan in a process. */
#pragma once

/* Runs at the first GPU call. Until then the library does next to nothing. */
void process_start(void);
