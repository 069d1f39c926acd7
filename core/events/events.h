/*
 * All that back ends and the shim can tell the core about the program, and all that they can ask.
 *
 * An event describes one intercepted call in terms that are the same for every runtime. The core
 * then updates its model of the program and runs the checks. Most events come in pairs around the
 * real call: `_begin` runs first, because the runtime may not survive a bad call, and `_end` is
 * given the runtime's answer. Call everything here without the core's lock.
 */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/graph_step.h"
#include "core/interface/kinds.h"
#include "core/interface/messages.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/interface/variables.h"

/* ---- Any call (calls.c) ---------------------------------------------------------------------- */

/* Takes the call's stack now. Without this, the first event that needs the stack takes it. */
void call_unwind(struct call *call);
/* The hook is returning, and the runtime has reported call->fault to it. */
void call_met_device_fault(struct call *call);
/* A call goes to the runtime without any event. */
void call_passes_unseen(void);
/* A lasting copy for call->source, or NULL. */
const struct source *call_source_of(struct source source);
/* Whether the core may work on a GPU itself, for which each call must state its device. */
bool calls_need_device(void);
/* Whether the program holds addresses that only the core can translate for the runtime. */
bool calls_need_translation(void);

/* ---- Allocations (allocations.c) ------------------------------------------------------------- */

/* Optional: has a large allocation timed. */
void allocation_begin(struct call *call, const struct allocation *allocation);
/*
 * Ask the runtime for *size bytes for as long as this returns true, and pass it the last outcome
 * (OUTCOME_DONE at first). The core may enlarge the request, repeat one that found no memory, or
 * supply the memory itself. `size` is NULL if the request must stay as it is.
 */
bool allocation_next_attempt(struct call *call, struct allocation *allocation, enum outcome last,
                             size_t *size);
/* Rows to add to a pitched request. If there are any, set allocation->total to all its bytes. */
size_t allocation_spare_rows(const struct call *call);
/* After the runtime has answered. allocation->address is then the one to give the program. */
void allocation_made(struct call *call, struct allocation *allocation, enum outcome outcome);
/* The module's global variables end, and all kernel handles expire. */
void module_unloaded(uintptr_t module);

/* ---- Frees (frees.c) ------------------------------------------------------------------------- */

/* The core may take the free over, or change the address to forward; see struct release. */
void release_begin(struct call *call, struct release *release);
void release_end(struct call *call, const struct release *release, enum outcome outcome);
/* Says whether libc's free was given pinned or managed memory, which it must then leave alone. */
bool release_by_libc(struct call *call, uintptr_t address);
/* After an unmap, which may span several mappings. Take the checkpoint before the unmap. */
void release_mappings(struct call *call, uintptr_t address, size_t size, serial_t checkpoint,
                      enum outcome outcome);

/* ---- Copies, memsets and prefetches (copies.c) ----------------------------------------------- */

void copy_begin(struct call *call, struct copy *copy);
void copy_end(struct call *call, struct copy *copy, enum outcome outcome);
/* How far a copy has come on its return in every runtime; a basis for a back end's own answer. */
enum progress copy_usual_progress(const struct copy *copy);
/* The runtime has uploaded bytes to memory of its own, so there is only traffic to count. */
void private_bytes_copied(struct call *call, int device, size_t bytes);
void memory_prefetched(struct call *call, uintptr_t address, size_t bytes, struct place to);

/* ---- Kernels (kernels.c) and their launches (launches.c) ------------------------------------- */

/* A lasting description. Past MOST_PARAMETERS, or with NULL for them, the kernel has no layout. */
const struct kernel *kernel_described(struct kernel kernel, const struct parameter *parameters,
                                      size_t count);
/* The runtime's handle stands for this kernel, until kernel_handles_expired. */
void kernel_handle_resolved(uintptr_t handle, const struct kernel *kernel);
/* NULL if the handle has not been resolved. */
const struct kernel *kernel_behind_handle(uintptr_t handle);
/* Code was unloaded, so any handle may come to stand for another kernel. */
void kernel_handles_expired(void);

void launch_begin(struct call *call, const struct launch *launch);
void launch_end(struct call *call, const struct launch *launch, enum outcome outcome);

/* ---- Graphs (graphs.c) and their replays (replays.c) ----------------------------------------- */

/* Before the runtime's call. capture_began follows it, or capture_ended if that call fails. */
void capture_beginning(void);
/* The graph is the one that the program supplied to capture into, or 0. */
void capture_began(uintptr_t graph);
/* The graph is 0 if the capture failed. Says whether the runtime has created it for the capture. */
bool capture_ended(uintptr_t graph);
bool capture_is_open(void);

/* A graph is a list of steps. It is named by any number, and exists from its first step on. */
void graph_step_added(uintptr_t graph, const struct step *step);
/* Adds the other graph's steps. If a node is given, they all count as that node. */
void graph_steps_copied(uintptr_t graph, uintptr_t other, uintptr_t node);
/* The node's steps, or with 0 all steps, take the parameters of the donor's. The donor ends. */
void graph_updated(uintptr_t graph, uintptr_t node, uintptr_t donor);
void graph_node_enabled(uintptr_t graph, uintptr_t node, bool enabled);
/* A node of the graph is known by another handle from now on, as in a clone. */
void graph_node_renamed(uintptr_t graph, uintptr_t node, uintptr_t new_node);
/* Each replay will first free what the one before it left allocated. */
void graph_frees_on_replay(uintptr_t graph);
void graph_ended(uintptr_t graph);
/* The graph that the node was added to, or 0. */
uintptr_t graph_holding(uintptr_t node);

void graph_replay_begin(struct call *call, uintptr_t graph);
void graph_replay_end(struct call *call, uintptr_t graph, enum outcome outcome);

/* ---- Kernels that check themselves (checked_launches.c) -------------------------------------- */

/* The back end must map the memory, which begins with a violation_log, for its kernels. */
struct channel *channel_opened(const struct call *call, struct range *memory);
void channel_mapped(struct channel *channel, uintptr_t on_device);
/* The context has ended, or the memory could not be mapped. */
void channel_closed(struct channel *channel);

/* Before an executable graph is changed or, with 0, made. NULL if its kernels are not followed. */
struct checked_graph *graph_checks_begin(uintptr_t executable);
/*
 * For each kernel node that it is to get. Says whether the launch's header has been filled in. The
 * state is the address of the context's check_state.
 */
bool graph_checks_add(struct call *call, struct checked_graph *graph, uintptr_t node,
                      const struct launch *launch, uintptr_t state);
/* The last kernel that was added, or all of them, will run as built after all. */
void graph_checks_undo(struct checked_graph *graph, bool only_last);
/* The executable is 0 if the runtime has refused. The node is the only one that changed, or 0. */
void graph_checks_end(struct checked_graph *graph, uintptr_t executable, uintptr_t node);

/* The stream must copy the word, if there is one, into this slot of the state's graph_tables. */
struct table_change {
    const struct channel *channel;
    unsigned slot;
    const uint64_t *word;
};
/* After graph_replay_begin. */
struct table_change graph_checks_replaying(const struct call *call, uintptr_t executable);

/* ---- Streams, their events, and waits (streams.c) -------------------------------------------- */

/* A synchronisation, or a query. */
void wait_begin(struct wait *wait);
void wait_end(struct call *call, const struct wait *wait, enum outcome outcome);
void event_recorded(struct call *call, uintptr_t event, enum outcome outcome);
/* The call's stream waits for the event or, with 0, for something that cannot be followed. */
void event_awaited(struct call *call, uintptr_t event, enum outcome outcome);
/* Others can record the event, so from now on it may stand for any work. */
void event_escaped(uintptr_t event);
/* Around a call that has a stream call the host, or write a flag that the host can see. */
void stream_will_signal_host(void);
void stream_signals_host(struct call *call, enum outcome outcome);
/* Before a write by the stream that neither copy_begin nor launch_begin announces in time. */
void stream_will_write(struct call *call, uintptr_t address);
/* The call may have waited for any work. */
void streams_assume_finished(void);

/* ---- Resources: streams, events, graphs, arrays, physical memory (resources.c) --------------- */

/* A second creation of physical memory with the same handle adds a reference. */
void resource_created(struct call *call, const struct creation *creation, enum outcome outcome);
/* Before the real call, after which another thread may be given the same handle at once. */
struct resource *resource_destroying(struct handle handle);
/* After it, with the result of resource_destroying. A failure restores the resource. */
void resource_destroyed(struct resource *resource, enum outcome outcome);
/* Bytes in an element of the array, or 0 if unknown. */
size_t resource_element_size(uintptr_t array);

/* ---- Contexts (contexts.c) ------------------------------------------------------------------- */

void context_created(uintptr_t context);
/* Frees the blocks that strict mode holds back, before an end that would leak the large ones. */
void context_free_quarantined(struct call *call);
/* Before a destruction or a reset: the last moment at which the context's memory can be read. */
void context_ending(struct call *call, uintptr_t context);
/* The same without a look at the memory, before a call that may or may not end the context. */
void context_may_end(struct call *call, uintptr_t context);
/* After either of those, if the context is still there. */
void context_survived(struct call *call, uintptr_t context);
/* The context has taken its memory, its resources and its kernel handles along. */
void context_destroyed(struct call *call, uintptr_t context, bool is_reset);

/* ---- Memory that others can reach (sharing.c) ------------------------------------------------ */

/* Before the call that exports the memory to another process. */
void memory_exported(uintptr_t address);
/* The memory at this address, or with 0 any memory, may be written unseen from now on. */
void memory_written_unseen(uintptr_t address);
void managed_variable_registered(void);
/* The program has created a stream-ordered pool whose blocks it can export. */
void shared_pool_created(void);
void device_set_peer(struct call *call, int peer, bool accessible);

/* ---- Labels and regions (labels.c) ----------------------------------------------------------- */

/* Names the innermost allocation that holds the address, and says whether there is one. */
bool label_set(uintptr_t address, const char *label);
void view_made(struct call *call, const struct view *view);
void view_ended(uintptr_t address);
/* The framework shuts down, so the views that are left can never be freed. */
void framework_finalized(void);
/*
 * A framework is launching a kernel of this label or, with NULL, has done so. Meanwhile, kernels
 * whose names have the prefix take the label, and copies count as the framework's own.
 */
void framework_dispatching(const char *label, const char *prefix);
/* Named regions nest within a thread and a domain. Any unique address stands for a domain. */
void region_entered(const void *domain, const char *name);
void region_left(const void *domain);

/* ---- Pools, and what they hand out (pools.c) ------------------------------------------------- */

/* Inside a live suballocation it is a pool on a pool. It replaces the pools that it overlaps. */
void pool_declare(struct pool pool);
/* Ends the innermost declared pool at the address. A pool also ends with the memory under it. */
void pool_end(struct call *call, uintptr_t address);
/* After the pool has answered. It replaces whatever the same pool had handed out there. */
void suballocation_made(struct call *call, const struct suballocation *made);
/*
 * Before the pool can hand the memory out again; it may hold a lock of its own. The pool is as in
 * struct suballocation. Says whether the free was valid. For tensors, an unknown address is
 * ignored.
 */
bool suballocation_freed(struct call *call, const struct pool *pool, uintptr_t address);
void pool_ran_out(struct call *call, const struct shortage *shortage);

/* Strict mode's part in a pool's requests. Call these outside the pool's own lock. */
/* Before a request: the bytes to ask for beyond its size. */
size_t pool_padding(pool_give_back *give_back);
/* After it: whether the block is to be kept from the program, and the pool to be asked again. */
bool pool_must_withhold(const struct call *call, struct range block, pool_give_back *give_back);
/* The program is about to trim the pool, limit it, or look at its figures. */
void pool_withholding_ends(pool_give_back *give_back);

/* Host memory that lies in no pool: SUBALLOCATION_OF_HEAP or SUBALLOCATION_OF_FRAMEWORK. */
void host_memory_made(struct call *call, enum allocation_kind kind, struct range range,
                      const char *label);
/* Says whether the free was valid. */
bool host_memory_freed(struct call *call, uintptr_t address);

/* ---- Mapped variables (variables.c) ---------------------------------------------------------- */

/* Whether the events below are wanted. The call's stack must have been taken for them. */
bool variables_are_compared(void);
/* Whether strict mode would pad a variable, if the back end allocated it. */
bool variables_are_padded(const struct call *call);
/* Before a transfer. `base` is where the array begins that it is a section of, or 0. */
void section_check_bounds(struct call *call, struct section section, uintptr_t base);
/* After its block is made and, if it is filled, after its upload. */
void variable_mapped(struct call *call, struct section section, uintptr_t address, bool is_filled);
/* The same for one that is always mapped, and that began with these bytes on both sides. */
void variable_declared(struct call *call, struct section section, uintptr_t address,
                       const void *initial);
/* A clause has asked for an upload, and there was none, since a mapping was there already. */
void variable_found_present(uintptr_t host);
void variable_transferred(struct call *call, struct section section, bool is_upload);
void variable_unmapped(struct call *call, uintptr_t host);
/* Around a region's code, and then after its downloads. No variable may be listed twice. */
void region_begin(struct call *call, struct variable_use *uses, size_t count);
void region_end(struct call *call, struct variable_use *uses, size_t count);
void region_left_variables(const struct variable_use *uses, size_t count);

/* ---- Host memory, whose pages the checks may close (host_memory.c) --------------------------- */

/* Before a system call, which would fail on the closed pages of a download. */
void host_memory_passed_to_system(struct call *call, uintptr_t start, size_t size, bool is_write);
/* Around a call in which the kernel or a library uses the memory. The loan may be NULL. */
struct loan *host_memory_lend(struct call *call, uintptr_t start, size_t size, enum host_use use);
void host_memory_return(struct loan *loan);
/* The memory is used in a way that cannot be followed, so its variables are checked no more. */
void host_memory_escaped(uintptr_t start, size_t size);
void host_memory_unmapping(struct call *call, uintptr_t start, size_t size);
/* Before free or realloc. The first takes no lock, and rules out nearly all objects. */
bool host_object_may_be_mapped(uintptr_t address);
void host_object_freeing(struct call *call, uintptr_t address);
/* Before code that must not meet a closed page. The second lasts, and says why in a notice. */
void host_pages_open(void);
void host_pages_stay_open(const char *notice);

/* ---- Messages, whose buffers a library such as MPI uses by itself (messages.c) ---- */

/* Says whether the call is to be followed: it is the outermost, and the process concerns us. */
bool message_call_begin(void);
void message_call_end(void);
/* Before the library is given the buffer. NULL if there is nothing to follow. */
struct pending_message *message_begin(struct call *call, const struct message *message);
/* At most so many bytes have moved. It is complete if the program has learnt that it is. */
void message_end(struct pending_message *pending, size_t bytes, bool is_complete);
/* A call that is not followed is given this word, which may be a buffer. */
void message_passes_unseen(uintptr_t buffer);
/* No call is followed, or not all that move data are. The notice says why. */
void messages_pass_unseen(const char *notice);

/* ---- Questions about memory (queries.c) ------------------------------------------------------ */

/* Each says whether it has found an allocation, and fills in the facts unless they are NULL. */
bool query_live_block(uintptr_t address, struct allocation_facts *facts);
bool query_freed_block(uintptr_t address, struct allocation_facts *facts);
/* A suballocation goes before the block that it lies in. It may be live or freed. */
bool query_innermost(uintptr_t address, struct allocation_facts *facts);

/* Where the core has enlarged a block, the runtime and the program know different bounds. */
/* Replaces the runtime's bounds by the program's, and says whether it did. Either may be NULL. */
bool query_program_bounds(uintptr_t address, uintptr_t *start, size_t *size);
/* Where the runtime's allocation begins, if an enlarged block begins at this address. Else 0. */
uintptr_t query_runtime_start(uintptr_t address);
/* Whether the core has supplied the block itself, so that the runtime knows it as a mapping. */
bool query_is_core_mapping(uintptr_t address);

/* ---- What a program asks of spacesan.h (requests.c) ------------------------------------------ */

/* Reports the address, and returns false, if code that runs in `from` may not use it. */
bool request_access(struct call *call, enum space from, uintptr_t address);
void request_listing(enum space space, bool in_detail);
/* The allocator, which describes the GPUs, may be NULL. */
void request_configuration(const struct allocator *allocator);
/* Stands for all allocations so far. */
serial_t request_checkpoint(void);

/* Only the command knows what is suppressed, so the caller supplies the counts. -1 is a failure. */
typedef long finding_counter(enum finding_kind kind);
/* Findings of the named kind or, with NULL, all errors and warnings. */
long request_count(const char *kind, finding_counter *count);
long request_leaks_since(serial_t checkpoint, finding_counter *count);
bool expectation_begin(const char *kind, finding_counter *count);
/* Returns how many were found; none is an error in the call. That is NULL once tracking stopped. */
long expectation_end(struct call *call, const char *kind, finding_counter *count);

/* ---- The life of the process (process.c) ----------------------------------------------------- */

/* On the new thread, so that the leak search can tell a runtime's threads from the program's. */
void thread_started(uintptr_t routine);
/* The calling thread runs no script itself, and only works for threads that wait for it. */
void thread_serves_others(void);
/* The thread waits in this call for those that serve it, so their stacks continue with its own. */
void thread_awaits_service(struct call *call);
void thread_service_ended(void);
/* The shim has given the calling thread this signal stack or, with zeros, has taken it back. */
void thread_signal_stack_set(uintptr_t start, size_t size);

/* The calling thread is ending the process from the handler of this signal. */
void thread_exits_from_handler(const struct delivery *handled);

/* Before a fork, which hands the protection of all pages on to the child. */
void process_forking(void);

/* At exit, while the runtimes still work: if a back end has memory to read, open a call for it. */
bool backend_has_last_work(const struct backend *backend);
void backend_do_last_work(struct call *call);
/* After that, and before the program's destructors run. Only the first call counts. */
void process_exiting(bool main_has_returned);

/* All that follows is async-signal-safe. */

/* SIGABRT has arrived, which is how some runtimes answer a kernel's fault. */
void process_aborting(void);
/* Whether a fault at this address is the core's to explain. It needs little stack. */
bool host_fault_concerns_core(uintptr_t address);
/* Says whether the core itself had caused the fault and has mended it, so the program can go on. */
bool host_faulted(struct host_fault fault);
/* Whether one of the calling thread's return addresses lies from `first` to `last`. */
bool thread_stack_passes(uintptr_t first, uintptr_t last);
/* In a handler that exit has called: whether the program's own frames may still be on the stack. */
bool thread_has_program_frames(void);

/* ---- Run records (records.c) ----------------------------------------------------------------- */

/*
 * Runs the last checks and stops tracking. Until final_report_end the core stays frozen, and the
 * thread may call only run_record_write and run_summary_log. Unlike the other events, this one
 * may interrupt the core's own work.
 */
void final_report_begin(const struct last_moment *moment);
void final_report_end(void);
/* Between those two; or at any other time, if context->ending.is_yet_to_come. */
bool run_record_write(int file, const struct record_context *context);
/* One line of counts, for when no command turns the record into a report. */
void run_summary_log(bool only_errors);
/* Occurrences of the kind so far, suppressed or not. Tells whether an earlier count still holds. */
uint64_t run_occurrences(enum finding_kind kind);
