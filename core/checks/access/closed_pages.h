/* Closes pages of mapped variables to the host, where that can do no harm. Needs the lock. */
#pragma once

#include "core/model/variables.h"

/* Closes the pages that hold these bytes and nothing but the variable, unless they are lent. */
void closed_pages_close(struct variable *variable, struct span bytes);
/* Opens the pages that hold these bytes. After many such calls, it opens all of the variable. */
void closed_pages_open(struct variable *variable, struct span bytes);
void closed_pages_open_all(void);
/* Opens all pages, and closes none from now on. The notice says why, and its text must last. */
void closed_pages_give_up(const char *notice);

/* The variable that has closed the page of this address, or NULL. */
struct variable *closed_pages_owner(uintptr_t address);
/* How often pages were opened so far. It may be read without the lock. */
uint64_t closed_pages_openings(void);

/* Opens the pages of the span, and keeps them open until the loan ends. NULL if memory ran out. */
struct loan *closed_pages_lend(struct span span);
void closed_pages_end_loan(struct loan *loan);
