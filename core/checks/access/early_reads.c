/*
 * A GPU writes to pinned memory whatever the protection of its pages. So the pages that lie wholly
 * within the target of an asynchronous download are closed until the host has waited for it. An
 * access in between faults, is reported, and goes on once the pages are open again.
 *
 * A system call that meets a closed page does not fault, but fails with EFAULT. Only libc's common
 * calls for I/O are caught beforehand. Pages must therefore be open before a correct program can
 * know that the download is over. It can learn that from a wait, which we see. It can also learn it
 * from later work: a callback, a flag that a kernel or a copy sets, an event in another process. So
 * all pages are opened before such work is queued. Only events, and downloads whose every byte is
 * closed too, tell the host nothing unseen.
 */
#include "core/checks/access/early_reads.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/checks/access/host_faults.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/stacks/stacks.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_WATCHED = 64,
    MOST_CLOSED_BYTES = 16 << 20, /* of one download, since the cost grows with the pages */
};

static PER_PROCESS struct download {
    struct work copy;
    struct span pages;
} downloads[MOST_WATCHED];
PER_PROCESS atomic_size_t early_reads_watched;
/* A copy of each download's pages for signal handlers, whose I/O must not wait for the lock. */
static PER_PROCESS _Atomic uintptr_t first_closed[MOST_WATCHED], end_of_closed[MOST_WATCHED];
static PER_PROCESS _Atomic uint64_t openings;
static PER_THREAD uint64_t openings_at_retry;

/* Keeps first_closed and end_of_closed in step with the list. */
static void set_download(struct download *place, struct download download)
{
    *place = download;
    first_closed[place - downloads] = download.pages.start;
    end_of_closed[place - downloads] = download.pages.end;
}

static void end_watch(struct download *download)
{
    host_protect(download->pages, PROT_READ | PROT_WRITE);
    openings++;
    set_download(download, downloads[early_reads_watched - 1]);
    early_reads_watched--;
}

void early_reads_end_all_locked(void)
{
    ASSERT_LOCKED();
    while (early_reads_watched)
        end_watch(&downloads[0]);
}

void early_reads_open_pages(void)
{
    SCOPED_LOCK;
    early_reads_end_all_locked();
}

void early_reads_end_finished_locked(void)
{
    ASSERT_LOCKED();
    for (size_t i = early_reads_watched; i-- > 0;)
        if (order_may_be_finished(downloads[i].copy.moment))
            end_watch(&downloads[i]);
}

static struct download *download_overlapping(struct span bytes)
{
    for (size_t i = 0; i < early_reads_watched; i++)
        if (spans_overlap(downloads[i].pages, bytes))
            return &downloads[i];
    return NULL;
}

static struct span target_of(const struct copy *copy)
{
    struct copied_bytes bytes = copy_side_bytes(copy, &copy->to);
    return (struct span){bytes.start, bytes.start + bytes.size};
}

/* Empty unless the copy is a plain asynchronous download to pinned memory. */
static struct span pages_to_close(const struct copy *copy)
{
    if (!copy->is_async || copy->is_memset || copy->is_deferred || copy->is_replayed ||
        copy->extent.height != 1 || copy->extent.depth != 1 ||
        copy->from.place.space != SPACE_DEVICE || copy->to.place.space != SPACE_PINNED)
        return (struct span){0};
    struct span target = target_of(copy);
    uintptr_t start = round_up(target.start, getpagesize());
    uintptr_t end = round_down(target.end, getpagesize());
    if (end <= start)
        return (struct span){0};
    return (struct span){start, end - start < MOST_CLOSED_BYTES ? end : start + MOST_CLOSED_BYTES};
}

void early_reads_before_copy(const struct copy *copy)
{
    if (!early_reads_watched)
        return;
    struct span target = target_of(copy), pages = pages_to_close(copy);
    SCOPED_LOCK;
    if (pages.start != target.start || pages.end != target.end || download_overlapping(pages))
        early_reads_end_all_locked();
}

/* A network library may register a whole buffer with the kernel when it sends a part of it. */
static bool may_register_memory(void)
{
    static const char *const libraries[] = {"libibverbs", "libfabric", "libucp.", NULL};
    static unsigned long version_seen;
    static bool has_one;
    unsigned long version = modules_discover();
    if (version != version_seen) {
        has_one |= modules_include_any(libraries);
        version_seen = version;
    }
    return has_one;
}

/* Memory that the program has registered may be a file, a stack, or another process's too. */
static bool can_close(struct span pages)
{
    const struct block *block = blocks_live_at(pages.start);
    return block && block_kind(block) == BLOCK_PINNED && !block->exported &&
           pages.end <= range_end(&block->range) && !download_overlapping(pages) &&
           early_reads_watched < MOST_WATCHED && !may_register_memory();
}

void early_reads_after_copy(const struct call *call, const struct copy *copy)
{
    if (!FEATURE_IS_ON(early_reads) || !call->backend->before_closing_download)
        return;
    struct span pages = pages_to_close(copy);
    if (!pages.start)
        return;
    call->backend->before_closing_download();
    SCOPED_LOCK;
    if (call->muted || order_may_be_finished(call->moment) || !can_close(pages)) {
        early_reads_end_all_locked(); /* the host may poll this download's open pages */
        return;
    }
    set_download(&downloads[early_reads_watched],
                 (struct download){.copy = call_work(call), .pages = pages});
    early_reads_watched++;
    if (!host_protect(pages, PROT_NONE))
        early_reads_end_all_locked();
}

/* Another thread may open the pages between a fault and its handler, so that is worth one retry. */
static bool may_have_been_opened(uintptr_t address)
{
    const struct block *block = blocks_live_at(address);
    return block && block_kind(block) == BLOCK_PINNED && openings != openings_at_retry;
}

bool early_reads_may_explain(uintptr_t address)
{
    if ((!early_reads_watched && !openings) || !core_lock_patiently())
        return false;
    bool answer =
        download_overlapping((struct span){address, address + 1}) || may_have_been_opened(address);
    core_unlock();
    return answer;
}

/* Reports an access if it meets a pending download, and opens the pages. */
static void check_access(const struct call *call, struct span bytes, bool is_write)
{
    const struct download *download = download_overlapping(bytes);
    if (!download)
        return;
    if (!order_may_be_finished(download->copy.moment)) {
        uintptr_t address =
            bytes.start > download->pages.start ? bytes.start : download->pages.start;
        const struct block *block = innermost_live_at(address);
        struct finding finding = finding_in_call(call, REASON_STREAM_RACE_DOWNLOAD, block);
        finding.earlier = download->copy;
        finding_add_detail(&finding, DETAIL_TEXT("access", is_write ? "wrote" : "read"));
        finding_add_address(&finding, address, block);
        findings_add(&finding);
    }
    /* What the host reads now may tell it that the other downloads are over too. */
    early_reads_end_all_locked();
}

bool early_reads_faulted(struct host_fault fault)
{
    if (!early_reads_may_explain(fault.address))
        return false;
    struct call call = host_fault_call(fault);
    stack_of_fault(&call, fault.instruction);
    SCOPED_LOCK;
    check_access(&call, (struct span){fault.address, fault.address + 1}, fault.is_write);
    openings_at_retry = openings;
    return true;
}

static bool meets_closed_pages(struct span bytes)
{
    for (size_t i = 0; i < early_reads_watched; i++)
        if (spans_overlap((struct span){first_closed[i], end_of_closed[i]}, bytes))
            return true;
    return false;
}

void early_reads_before_system_call(struct call *call, struct span bytes, bool is_write)
{
    if (!span_size(bytes) || !meets_closed_pages(bytes))
        return;
    stack_of(call);
    SCOPED_LOCK;
    /* Input may be shorter than its buffer, so only the first byte is sure to be written. */
    check_access(call, is_write ? (struct span){bytes.start, bytes.start + 1} : bytes, is_write);
    early_reads_end_all_locked();
}
