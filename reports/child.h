/* Runs a program as a child, so that to others it is as if we were that program. */
#pragma once

/* Returns only if the program cannot be run, with the status that a shell would give. */
int child_become(char **arguments);
/* Passes signals on, and returns the child's wait status. */
int child_run(char **arguments);
/* Returns the child's exit status, or ends by the signal that ended it. */
int child_end_alike(int wait_status);
