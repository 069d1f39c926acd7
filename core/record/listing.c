/* Prints records and the configuration to the log. */
#include "core/record/listing.h"

#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/writer.h"
#include "core/interface/backend.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"

#include <sys/utsname.h>

static void list(const struct block *record, bool in_detail)
{
    char text[256];
    struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
    if (block_place(record).device != NO_DEVICE)
        writer_format(&out, " on GPU %d", block_place(record).device);
    if (in_detail)
        writer_format(&out, ", made by %s on thread %d at %lu ms, stream 0x%lx",
                      record->site->key.api, record->thread, record->milliseconds, record->stream);
    log_line("  0x%lx + %lu \"%s\"%s", record->range.start, record->range.size,
             record->label ? record->label : "", text);
}

void listing_of_records(enum space space, bool in_detail)
{
    log_line("live records of %s memory:", space_name(space));
    core_lock();
    BLOCKS_FOR_EACH(block) {
        if (block_place(block).space == space)
            list(block, in_detail);
    }
    SUBALLOCATIONS_FOR_EACH(part)
    {
        if (block_place(part).space == space)
            list(part, in_detail);
    }
    core_unlock();
}

void listing_of_configuration(const struct allocator *allocator)
{
    struct utsname machine;
    log_line("spacesan " VERSION " on %s, mode=%s, rules=%s",
             uname(&machine) == 0 ? machine.machine : "?",
             options.mode == MODE_STRICT ? "strict" : "watch",
             options.rules == RULES_PORTABLE ? "portable" : "hardware");
    for (int device = 0; allocator; device++) {
        char text[512];
        struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
        if (!allocator->describe(device, &out))
            break;
        log_line("  GPU %d: %s", device, text);
    }
}
