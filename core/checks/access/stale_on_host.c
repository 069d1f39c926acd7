/*
 * The device's copy is read before and after a region, and each byte that the region has changed
 * gets a bit, until a transfer brings the two copies together again. The host's pages with such
 * bytes are closed, so that its next access faults. A read of a byte that has its bit, and that the
 * host has not changed either, is reported. Any other access only opens the page, and goes on.
 *
 * The host may write a byte's old value once more, which no comparison shows. So bits are trusted
 * only for as long as their page stays closed. A buffer that is given to a system call or to MPI is
 * judged without a fault, by whether the host has changed any of it.
 */
#include "core/checks/access/stale_on_host.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/rounding.h"
#include "core/checks/access/closed_pages.h"
#include "core/checks/access/host_faults.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/process.h"
#include "core/interface/variables.h"
#include "core/model/variables.h"
#include "core/stacks/stacks.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static PER_THREAD uint64_t openings_at_retry;

/* Each byte of the variable has a bit, so the bits of one word fill one byte. */
static uint8_t *bits_of_word(const struct variable *variable, size_t offset)
{
    return &variable->on_host.bits[offset / CHAR_BIT];
}

static uint8_t differing_bytes(uint64_t a, uint64_t b)
{
    uint8_t bits = 0;
    for (unsigned i = 0; i < sizeof a; i++)
        bits |= ((uint8_t)((a ^ b) >> i * CHAR_BIT) != 0) << i;
    return bits;
}

void stale_on_host_forget(struct variable *variable, struct span bytes)
{
    ASSERT_LOCKED();
    bytes = span_common(bytes, variable_span(variable));
    if (!bytes.end)
        return;
    size_t first = round_down(bytes.start - variable->range.start, WORD);
    size_t end = round_up(bytes.end - variable->range.start, WORD);
    memset(bits_of_word(variable, first), 0, (end - first) / CHAR_BIT);
}

void stale_on_host_note_region(struct variable *variable, const struct variable_use *use)
{
    ASSERT_LOCKED();
    struct outdated_bytes *notes = &variable->on_host;
    if (notes->closable.end && (notes->openings || !notes->closed.end))
        stale_on_host_forget(variable, ALL_ADDRESSES);
    for (size_t offset = 0, size = use->size; offset < size; offset += WORD) {
        uint64_t before = word_at(use->before, offset, size);
        uint64_t after = word_at(use->after, offset, size);
        if (before == after)
            continue;
        uint8_t *bits = bits_of_word(variable, offset);
        *bits = (*bits | differing_bytes(before, after)) &
                differing_bytes(after, word_at(variable->agreed, offset, size));
    }
    notes->is_due = true;
}

/* From the first word that has a bit to the last. */
static struct span outdated_span(const struct variable *variable)
{
    size_t first = 0, end = round_up(variable->range.size, WORD);
    while (first < end && !*bits_of_word(variable, first))
        first += WORD;
    while (first < end && !*bits_of_word(variable, end - WORD))
        end -= WORD;
    uintptr_t start = variable->range.start;
    return span_common(variable_span(variable), (struct span){start + first, start + end});
}

void stale_on_host_watch(struct variable *variable)
{
    ASSERT_LOCKED();
    struct span outdated = variable->on_host.is_due ? outdated_span(variable) : (struct span){0};
    variable->on_host.is_due = false;
    if (outdated.end)
        closed_pages_close(variable, outdated);
    if (variable->end.api && !variable->on_host.outlives_mapping)
        closed_pages_open(variable, ALL_ADDRESSES);
}

/* The first of the bytes that only the device has changed, or 0. */
static uintptr_t first_outdated(const struct variable *variable, struct span bytes)
{
    for (uintptr_t at = bytes.start; at < bytes.end; at++) {
        size_t offset = at - variable->range.start;
        uint8_t bits = *bits_of_word(variable, offset) >> offset % WORD;
        if (bits & 1)
            return at;
        if (!bits)
            at += WORD - 1 - offset % WORD;
    }
    return 0;
}

static struct finding finding_for(const struct call *call, const struct variable *variable,
                                  uintptr_t address)
{
    enum finding_reason reason =
        variable->end.api ? REASON_STALE_DATA_UNMAPPED : REASON_STALE_DATA_HOST;
    struct finding finding =
        finding_in_call(call, reason, variable->block.site ? &variable->block : NULL);
    finding.key.label = variable->label;
    finding.bytes = variable->range.size;
    finding.earlier = variable->last_transfer;
    finding.block.freed_stack = variable->end.stack;
    finding.block.freed_api = variable->end.api;
    finding.proof = PROOF_GIVEN;
    finding_add_detail(&finding, DETAIL_NUMBER("offset", address - variable->range.start));
    return finding;
}

static bool is_stale(const struct call *call, struct variable *variable, struct span bytes,
                     struct finding *finding)
{
    closed_pages_open(variable, bytes);
    bytes = span_common(bytes, variable_span(variable));
    uintptr_t first = variable->host_free.api ? 0 : first_outdated(variable, bytes);
    if (!first)
        return false;
    size_t offset = bytes.start - variable->range.start;
    struct span words = {bytes.start - offset % WORD,
                         variable->range.start + round_up(offset + span_size(bytes), WORD)};
    if (!variable_is_unchanged_on_host(variable, span_common(words, variable_span(variable))))
        return false;
    *finding = finding_for(call, variable, first);
    return true;
}

bool stale_on_host_check_read(const struct call *call, struct variable *variable, struct span bytes,
                              struct finding *finding)
{
    ASSERT_LOCKED();
    if (!is_stale(call, variable, bytes, finding))
        return false;
    if (span_size(span_common(bytes, variable_span(variable))) < variable->range.size)
        finding_add_detail(finding, DETAIL_NUMBER("rest_may_be_newer", true));
    return true;
}

/* Another thread may open the page between a fault and its handler, so that is worth one retry. */
bool stale_on_host_may_explain_unlocked(uintptr_t address)
{
    if (closed_pages_openings() != openings_at_retry)
        return true;
    if (!variable_count || !core_lock_patiently())
        return false;
    bool answer = closed_pages_owner(address) || closed_pages_openings() != openings_at_retry;
    core_unlock();
    return answer;
}

/* The bytes that the instruction is sure to read, within one word. */
static struct span bytes_read(struct host_fault fault)
{
    uint8_t code[ARCH_LONGEST_INSTRUCTION] = {0};
    host_read(code, fault.instruction, sizeof code);
    uintptr_t word = round_down(fault.address, WORD);
    return span_common((struct span){fault.address, fault.address + arch_least_load(code)},
                       (struct span){word, word + WORD});
}

static void judge_fault(const struct call *call, struct variable *variable, struct host_fault fault)
{
    uintptr_t page = round_down(fault.address, getpagesize());
    struct span opened = {page, page + getpagesize()};
    struct finding finding;
    if (!fault.is_write && is_stale(call, variable, bytes_read(fault), &finding)) {
        opened = ALL_ADDRESSES;
        closed_pages_open(variable, opened);
        if (!variable_is_unchanged_on_host(variable, variable_span(variable)))
            finding_add_detail(&finding, DETAIL_NUMBER("rest_may_be_newer", true));
        findings_add(&finding);
    }
    /* On a stack, a write may mean that the variable's frame is gone. */
    if (fault.is_write && !variable->on_host.outlives_mapping)
        opened = ALL_ADDRESSES;
    closed_pages_open(variable, opened);
    stale_on_host_forget(variable, opened);
    if (variable->end.api && !variable->on_host.closed.end)
        variables_remove(variable);
}

bool stale_on_host_faulted_unlocked(struct host_fault fault)
{
    if (!stale_on_host_may_explain_unlocked(fault.address))
        return false;
    struct call call = host_fault_call(fault);
    if (!fault.is_write)
        stack_of_fault(&call, fault.instruction);
    SCOPED_LOCK;
    struct variable *variable = closed_pages_owner(fault.address);
    if (variable)
        judge_fault(&call, variable, fault);
    openings_at_retry = closed_pages_openings();
    return true;
}
