/*
 * The loader tells a module's id only under its lock, which no hook may take. So a constructor
 * finds out which word of the loader's private entry holds the id, and later calls read that word.
 */
#include "core/host/tls_ids.h"

#include "core/host/address_space.h"
#include "core/host/peek.h"

#include <link.h>

enum { MOST_ENTRY_WORDS = 256 }; /* of the loader's entry, most of which is private */

static size_t field;

struct search {
    const struct link_map *entry;
    bool is_ruled_out[MOST_ENTRY_WORDS];
};

/* This library and libc both have thread-locals, so no other word matches in every entry. */
__attribute__((no_sanitize("address", "thread"))) static int
rule_out_words(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    const size_t *words = (const size_t *)search->entry;
    if (!words || search->entry->l_addr != object->dlpi_addr)
        return 1;
    for (size_t i = 0; i < MOST_ENTRY_WORDS; i++) {
        if ((uintptr_t)&words[i] % SMALLEST_PAGE == 0 && !peek_is_possible((uintptr_t)&words[i]))
            break;
        search->is_ruled_out[i] |= words[i] != object->dlpi_tls_modid;
    }
    search->entry = search->entry->l_next;
    return 0;
}

__attribute__((constructor)) static void find_field(void)
{
    struct search search = {_r_debug.r_map};
    dl_iterate_phdr(rule_out_words, &search);
    while (field < MOST_ENTRY_WORDS && search.is_ruled_out[field])
        field++;
}

size_t tls_id_of(uintptr_t link_map)
{
    size_t id = 0;
    return field && field < MOST_ENTRY_WORDS && peek(&id, link_map + field * WORD, sizeof id) ? id
                                                                                              : 0;
}
