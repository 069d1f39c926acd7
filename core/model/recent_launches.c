/* Two rings, of launches and of words. */
#include "core/model/recent_launches.h"

#include "core/base/compiler.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/pointer_scan.h"

enum { LAUNCHES = 4096, WORDS = 1 << 15 }; /* a GPU's queue holds about 1024 launches */

static struct recent_launch launches[LAUNCHES];
static struct pointer_candidate ring[WORDS];
static PER_PROCESS uint64_t launch_count, word_count;

/* A launch's words lie in one piece. */
struct pointer_candidates recent_launches_room(void)
{
    if (word_count % WORDS > WORDS - MOST_POINTER_CANDIDATES)
        word_count += WORDS - word_count % WORDS;
    return (struct pointer_candidates){&ring[word_count % WORDS], 0, MOST_POINTER_CANDIDATES};
}

void recent_launches_add(const struct call *call, const struct work *work,
                         const struct pointer_candidates *words, uintptr_t graph)
{
    launches[launch_count++ % LAUNCHES] =
        (struct recent_launch){*work, call->backend, graph, word_count, words->count};
    word_count += words->count;
    /* The next launch would wait for these. */
    __builtin_prefetch(&launches[(launch_count + 1) % LAUNCHES], 1);
    for (uint32_t i = 0; i < words->count + 8 && i < 32; i += 4)
        __builtin_prefetch(&ring[(word_count + i) % WORDS], 1);
}

NOINLINE struct recent_launch *recent_launch_at(uint64_t moment)
{
    for (uint64_t back = 1; back <= launch_count && back <= LAUNCHES; back++)
        if (launches[(launch_count - back) % LAUNCHES].work.moment == moment)
            return &launches[(launch_count - back) % LAUNCHES];
    return NULL;
}

const struct recent_launch *recent_launch_nth(size_t index)
{
    uint64_t at = (launch_count > LAUNCHES ? launch_count - LAUNCHES : 0) + index;
    return at < launch_count ? &launches[at % LAUNCHES] : NULL;
}

struct pointer_candidates recent_launch_candidates(const struct recent_launch *pending)
{
    bool is_there = word_count - pending->first_word <= WORDS;
    return (struct pointer_candidates){&ring[pending->first_word % WORDS],
                                       is_there ? pending->word_count : 0};
}
