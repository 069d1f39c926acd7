/* Two rings, of launches and of words. */
#include "core/pending.h"

#include "core/engine.h"

enum { LAUNCHES = 4096, WORDS = 1 << 15 }; /* a GPU's queue holds about 1024 launches */

static struct pending launches[LAUNCHES];
static struct word ring[WORDS];
static PER_PROCESS uint64_t launch_count, word_count;

/* A launch's words lie in one piece. */
struct words pending_room(void)
{
    if (word_count % WORDS > WORDS - MOST_WORDS)
        word_count += WORDS - word_count % WORDS;
    return (struct words){&ring[word_count % WORDS], 0, MOST_WORDS};
}

void pending_add(const struct call *call, const struct work *work, const struct words *words,
                 uintptr_t graph)
{
    launches[launch_count++ % LAUNCHES] =
        (struct pending){*work, call->backend, graph, word_count, words->count};
    word_count += words->count;
    /* The next launch would wait for these. */
    __builtin_prefetch(&launches[(launch_count + 1) % LAUNCHES], 1);
    for (uint32_t i = 0; i < words->count + 8 && i < 32; i += 4)
        __builtin_prefetch(&ring[(word_count + i) % WORDS], 1);
}

APART struct pending *pending_at(uint64_t moment)
{
    for (uint64_t back = 1; back <= launch_count && back <= LAUNCHES; back++)
        if (launches[(launch_count - back) % LAUNCHES].work.moment == moment)
            return &launches[(launch_count - back) % LAUNCHES];
    return NULL;
}

const struct pending *pending_nth(size_t index)
{
    uint64_t at = (launch_count > LAUNCHES ? launch_count - LAUNCHES : 0) + index;
    return at < launch_count ? &launches[at % LAUNCHES] : NULL;
}

struct words pending_words(const struct pending *pending)
{
    bool is_there = word_count - pending->first_word <= WORDS;
    return (struct words){&ring[pending->first_word % WORDS], is_there ? pending->word_count : 0};
}
