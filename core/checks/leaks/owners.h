/* The pools and frameworks that keep what they make until the process ends. */
#pragma once

#include "core/model/sites.h"

/*
 * Whether the modules in its stack show that the site is such an owner's. The command also knows
 * owners by their functions. Needs the lock.
 */
bool owners_include(const struct site *site);
