/*
 * The declare target variables of clang's images, of which the runtime knows nothing before its
 * first construct. Functions named _locked need the presence lock.
 */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/call.h"

struct declared {
    struct range range; /* on the host */
    const char *label;
    uint64_t initial_hash; /* of its bytes before any code of the program ran, or 0 */
    bool is_compared;      /* the core has been told of it */
};

void declared_add(uintptr_t host, size_t size, const char *name);
/* Its image is being unloaded. */
void declared_remove(uintptr_t host);
bool declared_holds_locked(uintptr_t host);
/* The next variable by address: the first one for NULL, and NULL after the last. */
const struct declared *declared_after_locked(const struct declared *declared);
/* Whether variables have been added since the last declared_compare_locked. */
bool declared_await_comparison(void);
/* Has the core compare the new variables, on the call's device. */
void declared_compare_locked(struct call *call);
