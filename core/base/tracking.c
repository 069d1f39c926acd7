/* Keeps the notices, and resets the core after a fork. */
#include "core/base/tracking.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/log.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

struct notices {
    _Atomic(const char *) texts[127];
    _Atomic(struct notices *) next;
};

static PER_PROCESS struct notices notices;
extern char __start_spacesan_state[], __stop_spacesan_state[];

/* Notices come from any thread, with or without the lock, so their pages are not the arena's. */
static struct notices *page_after(struct notices *page)
{
    struct notices *none = NULL, *fresh = NULL;
    if (!page->next)
        fresh =
            mmap(NULL, sizeof *fresh, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED)
        tracking.incomplete = true;
    else if (fresh && !atomic_compare_exchange_strong(&page->next, &none, fresh))
        munmap(fresh, sizeof *fresh);
    return page->next;
}

void tracking_notice(const char *text)
{
    for (struct notices *page = &notices; page; page = page_after(page)) {
        for (size_t i = 0; i < LENGTH(page->texts); i++) {
            const char *present = NULL;
            if (atomic_compare_exchange_strong(&page->texts[i], &present, text) || present == text)
                return;
        }
    }
}

const char *tracking_nth_notice(size_t index)
{
    const struct notices *page = &notices;
    for (; page && index >= LENGTH(page->texts); index -= LENGTH(page->texts))
        page = page->next;
    return page ? page->texts[index] : NULL;
}

void tracking_gap(const char *text)
{
    tracking.incomplete = true;
    tracking_notice(text);
}

void tracking_fail(const char *text)
{
    tracking.used = true;
    tracking_gap(text);
    if (!atomic_exchange(&tracking.stopped, true))
        log_line("%s; tracking stops here and the program runs on", text);
}

void tracking_forget_parent(void)
{
    memset(__start_spacesan_state, 0,
           (uintptr_t)__stop_spacesan_state - (uintptr_t)__start_spacesan_state);
    core_lock_forget_parent();
}
