/*
 * A fingerprint is the kind and a hash of the site's name, which has functions but no lines, sizes
 * or addresses. Findings that share those are numbered in the order of their lines, so that moving
 * the code changes nothing.
 */
#include "reports/analysis/fingerprints.h"

#include "reports/symbols/site_names.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct named {
    const struct finding *finding;
    const char *name;
    size_t place; /* in the caller's list */
};

/* This is FNV-1a. Users have stored its results, so it must not change. */
static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

static const char *name_of(struct storage *storage, const struct finding *finding)
{
    char *site = site_name_of_finding(finding, BY_SCOPES);
    char *kind = storage_adopt(storage, strdup(finding->kind_name));
    for (char *letter = kind; *letter; letter++) /* it has to fit into a link */
        *letter = isalnum((unsigned char)*letter) ? *letter : '-';
    uint64_t hash = hash_of(site);
    free(site);
    return storage_format(storage, "%s-%012lx", kind, (hash ^ hash >> 48) & 0xffffffffffff);
}

static int compare_lines(struct stack a, struct stack b)
{
    int order = 0;
    for (size_t i = 0; !order && i < a.count && i < b.count; i++) {
        order = ascending(a.items[i].line.value, b.items[i].line.value);
        order = order ? order : ascending(a.items[i].column.value, b.items[i].column.value);
    }
    return order ? order : ascending((long long)a.count, (long long)b.count);
}

static int by_name_and_lines(const void *first, const void *second)
{
    const struct named *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    for (enum stack_role role = 0; !order && role < ROLE_COUNT; role++)
        order = compare_lines(a->finding->stacks[role], b->finding->stacks[role]);
    return order ? order
                 : strcmp(or_empty(a->finding->reason_name), or_empty(b->finding->reason_name));
}

struct texts fingerprints_of(struct storage *storage, struct finding_references findings)
{
    struct named *all = storage_allocate(storage, findings.count, sizeof *all);
    struct texts fingerprints = {0};
    for (size_t i = 0; i < findings.count; i++) {
        all[i] = (struct named){findings.items[i], name_of(storage, findings.items[i]), i};
        APPEND(storage, fingerprints, all[i].name);
    }
    list_sort(all, findings.count, sizeof *all, by_name_and_lines);
    for (size_t i = 1, number = 1; i < findings.count; i++) {
        number = same_text(all[i].name, all[i - 1].name) ? number + 1 : 1;
        if (number > 1)
            fingerprints.items[all[i].place] =
                storage_format(storage, "%s-%zu", all[i].name, number);
    }
    return fingerprints;
}
