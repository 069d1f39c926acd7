/* Prints the live blocks and the configuration to the log. */
#include "core/record/listing.h"

#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/writer.h"
#include "core/interface/backend.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/suballocations.h"

#include <sys/utsname.h>

static void list(const struct block *block, bool in_detail)
{
    char text[256];
    struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
    if (block_place(block).device != NO_DEVICE)
        writer_format(&out, " on GPU %d", block_place(block).device);
    if (in_detail)
        writer_format(&out, ", made by %s on thread %d at %lu ms, stream 0x%lx",
                      block->site->key.api, block->thread, block->milliseconds, block->stream);
    log_line("  0x%lx + %lu \"%s\"%s", block->range.start, block->range.size,
             block->label ? block->label : "", text);
}

void listing_of_records(enum space space, bool in_detail)
{
    log_line("live records of %s memory:", space_name(space));
    SCOPED_LOCK;
    BLOCKS_FOR_EACH(block) {
        if (block_place(block).space == space)
            list(block, in_detail);
    }
    SUBALLOCATIONS_FOR_EACH(suballocation) {
        if (block_place(suballocation).space == space)
            list(suballocation, in_detail);
    }
}

void listing_of_configuration(const struct allocator *allocator)
{
    ASSERT_UNLOCKED();
    struct utsname machine;
    log_line("spacesan " VERSION " on %s, mode=%s, rules=%s",
             uname(&machine) == 0 ? machine.machine : "?", options_mode_name(),
             options.rules == RULES_PORTABLE ? "portable" : "hardware");
    for (int device = 0; allocator; device++) {
        char text[512];
        struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
        if (!allocator->describe(device, &out))
            break;
        log_line("  GPU %d: %s", device, text);
    }
}
