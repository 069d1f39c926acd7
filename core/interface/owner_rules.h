/* The pools and frameworks that keep what they make until the process ends. */
#pragma once

/* The lines of owners.supp. */
const char *owners_rules(void);
