/* Gives the child of a fork a consistent state, and a report of its own. */
#pragma once

void forking_set_up(void);
