/* How much GPU memory strict mode may take for itself. Call these without the lock. */
#pragma once

#include "core/interface/call.h"

/* The bytes that strict mode may hold on the call's device. */
size_t budget_of(struct call *call);
/* The last result of budget_of, for a caller that has no device. */
size_t budget_as_last_asked(void);
/* Whether the padding of all live blocks would stay within the limit, with this many bytes more. */
bool budget_can_afford(size_t bytes, size_t limit);
/* The padding of a live block counts from its allocation to its free. */
void budget_charge(size_t bytes);
void budget_refund(size_t bytes);
/* The program needs the memory itself, so the budget is 0 from now on. */
void budget_withdraw(void);
bool budget_is_withdrawn(void);
