/* Which process spacesan's state belongs to. */
#pragma once

#include <stdbool.h>

/* The calling process takes the state as its own. */
void process_claim_state(void);
/* False in a child of vfork, which shares our memory and must leave it alone. */
bool process_is_ours(void);

/* In the child of a fork, which reports only what it does itself. */
void process_forget_parent(void);
