/* One path for each thread, which is interned only when a report needs it. */
#include "core/stacks/scopes.h"

#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/memo.h"

#include <string.h>

enum { DEEPEST = 16, LONGEST_PATH = 255 };

static PER_THREAD struct {
    unsigned depth;
    uint64_t fingerprints[DEEPEST + 1];
    const void *domains[DEEPEST];
    unsigned char lengths[DEEPEST + 1];
    char path[LONGEST_PATH + 1];
} scopes;

static PER_THREAD struct {
    const char *label, *prefix;
} dispatch;

static unsigned kept_depth(void)
{
    return scopes.depth < DEEPEST ? scopes.depth : DEEPEST;
}

void scope_push(const void *domain, const char *name)
{
    if (scopes.depth++ >= DEEPEST)
        return;
    scopes.domains[scopes.depth - 1] = domain;
    uint64_t fingerprint = scopes.fingerprints[scopes.depth - 1] + 1;
    size_t length = scopes.lengths[scopes.depth - 1];
    if (name && *name && length && length < LONGEST_PATH)
        scopes.path[length++] = '/';
    for (; name && *name && length < LONGEST_PATH; name++) {
        scopes.path[length++] = *name;
        if (*name < '0' || *name > '9')
            fingerprint = fingerprint * 131 + (unsigned char)*name;
    }
    scopes.lengths[scopes.depth] = length;
    scopes.fingerprints[scopes.depth] = length ? memo_mix(fingerprint, 1) : 0;
}

/* Ends the range at this depth, and opens again those of other domains that began within it. */
COLD static void pop_beneath(unsigned depth)
{
    __auto_type before = scopes;
    scopes.depth = depth - 1;
    for (; depth < before.depth; depth++) {
        size_t start = before.lengths[depth], end = before.lengths[depth + 1];
        char name[LONGEST_PATH + 1] = "";
        if (start && start < end)
            start++; /* past the slash */
        memcpy(name, before.path + start, end - start);
        scope_push(before.domains[depth], name);
    }
}

void scope_pop(const void *domain)
{
    unsigned depth = scopes.depth;
    while (depth && depth <= DEEPEST && scopes.domains[depth - 1] != domain)
        depth--;
    if (depth && depth == scopes.depth)
        scopes.depth--;
    else if (depth)
        pop_beneath(depth);
}

uint64_t scopes_fingerprint(void)
{
    return scopes.fingerprints[kept_depth()];
}

const char *scopes_text(void)
{
    ASSERT_LOCKED();
    scopes.path[scopes.lengths[kept_depth()]] = '\0';
    return scopes.path[0] ? intern_label(scopes.path) : NULL;
}

void scope_dispatch(const char *label, const char *prefix)
{
    if (label) {
        SCOPED_LOCK;
        label = intern_label(label);
    }
    dispatch.label = label;
    dispatch.prefix = prefix;
}

bool scope_is_dispatching(void)
{
    return dispatch.label;
}

const char *scope_name_kernel(const char *name)
{
    return dispatch.label && strncmp(name, dispatch.prefix, strlen(dispatch.prefix)) == 0
               ? dispatch.label
               : name;
}
