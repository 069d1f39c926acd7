/* One report and one verdict for a program and all its children. */
#pragma once

#include "core/base/options.h"

/*
 * The outputs in the settings are those of the whole run, and those in the patterns are as the user
 * gave them. Returns the status to exit with.
 */
int supervisor_run(char **arguments, const struct options *settings,
                   const struct options *patterns);
