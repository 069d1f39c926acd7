/* The pools and frameworks that keep what they make until the process ends. */
#pragma once

#include <stdbool.h>

struct site;

/* The lines of owners.supp. */
const char *owners_rules(void);
/*
 * Whether the modules in its stack show that the site is such an owner's. The command also knows
 * owners by their functions. Needs the engine's lock.
 */
bool owners_include(const struct site *site);
