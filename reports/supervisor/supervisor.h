/* One report and one verdict for a program and all its children. */
#pragma once

/* Returns the status to exit with. */
int tree_run(char **arguments);
