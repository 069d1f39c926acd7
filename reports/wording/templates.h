/*
 * The words of each reason in core/interface/kinds.h: REASON_X needs a WORDING_X, or the build
 * fails. The first line is the headline, and the others explain it.
 *
 * {name} stands for one of the values in wording.c, or else for the check's detail of that name.
 * {name:size} shows bytes, {name:time} nanoseconds, and {name:name} shortens a C++ name. An
 * explanation's line that lacks a value is left out. A headline shows ?? in its place.
 * Without a line that begins "remedy: ", a finding gets the usual one from remedies.c.
 */
#pragma once

#define GROWING "\nthis site keeps growing: it added to its blocks in {growth_steps} separate steps"
#define HANDLE "\n{library} made it for a handle that the program never destroyed"
#define COPIED "\nit {reads} {length:size}, starting at {address}"
#define COPIED_IN "\nit {reads} {length:size}, starting at byte {offset} of {block}"
#define READ_IN "\nit reads {length:size}, starting at byte {offset} of {block}"
#define KERNEL "kernel `{kernel:name}`"
#define POINTS "\n{word} points {offset:size} into {block}"
#define FAULT "\nthe GPU reported {fault}"
#define UNSURE                                                                             \
    "\nthis is the likeliest launch, but it is not certain: {rivals} more may be guilty; " \
    "fence=1 tells which"
#define WHERE                                                                                   \
    "\nit begins {behind:size} past the end of {block}\nit begins {before:size} before {block}" \
    "\nit begins {offset:size} into {block}"
#define UNORDERED "\nno event or synchronisation orders the two\nit is {block}"
#define STALE                                                                                     \
    "\nthe step is " KERNEL "\nthe graph keeps the address {address}, {offset:size} into {block}" \
    "\nthat memory now belongs to a tensor of {new_owner_size:size}, which the stack \"earlier "  \
    "at\" made"                                                                                   \
    "\nremedy: keep the tensor for as long as the graph, or capture again"
#define TOUCHED "\nit {access} {address}, {offset:size} into {block}"
#define SAVES \
    "\nit is {block}\nit wastes {bytes:size} of traffic, and about {nanoseconds:time}\nremedy: "
#define IN_MESSAGE "\nthe kernel is `{kernel:name}`\nit is {block}"
#define HOST_CHANGES                                                                    \
    "\nthe host has changed {changed:size} of it, from byte {offset} on\nit is {block}" \
    "\nits last transfer was by {earlier}, which the stack \"earlier at\" shows"
#define DEVICE_CHANGES                                                                         \
    "\na region has changed byte {offset}, and no transfer has brought it back\nit is {block}" \
    "\nits last transfer was by {earlier}, which the stack \"earlier at\" shows"
#define VERIFIED "\nthe address is {address}\nit lies {offset:size} into {block}"
#define DID KERNEL " {did} {length:size}"
#define THREAD "\nthe first to do so was {thread}"
#define DERIVES "\nthe address {address} derives from {word}, counted from 0"
#define LIES "\nit lies {offset:size} into {block}"

/* clang-format off */
#define WORDING_OUT_OF_BOUNDS_INSIDE DID " {outside} {buffer}" DERIVES "\nthe allocation is {block}" \
    "\nthe address lies in a neighbour of {neighbour_size:size}" THREAD
#define WORDING_OUT_OF_BOUNDS_INSIDE_ARRAY DID " {outside} {array}\nit has {array_size:size}" THREAD \
    "\nremedy: check the index against the size; that of an extern shared array is set by the launch"
#define WORDING_OUT_OF_BOUNDS_INSIDE_WILD DID " at {address}, where nothing is allocated" DERIVES THREAD \
    "\nremedy: check that the pointer is set, and the index that is added to it"
#define WORDING_USE_AFTER_FREE_INSIDE DID " of freed memory" DERIVES LIES THREAD
#define WORDING_DEVICE_ACCESSED_HOST_INSIDE DID " of pageable host memory, at {address}" DERIVES LIES THREAD
#define WORDING_WRONG_DEVICE_INSIDE DID " of another GPU's memory, without peer access" DERIVES LIES THREAD
#define WORDING_KERNEL_FAULT_MISALIGNED DID " at a misaligned address" DERIVES LIES \
    "\nit lies {offset:size} into {array}" THREAD \
    "\nremedy: cast a pointer to a wider type only where it is a multiple of that type's size"
#define WORDING_UNINITIALIZED_READ_INSIDE DID " of {buffer} that nothing has written" LIES THREAD
#define WORDING_UNINITIALIZED_READ_SHARED DID " of {array} that nothing has written" THREAD \
    "\nremedy: have the threads that load nothing write a neutral value, or do not read their places"
#define WORDING_KERNEL_RACE_SHARED "two threads of " KERNEL " race on {array}\n{thread} {did} {length:size}" \
    "\nno barrier lies between that and the access of thread ({other_x},{other_y},{other_z}) of the same block" \
    "\nremedy: put __syncthreads() between the two, or __syncwarp() if the threads are of one warp"

#define WORDING_LEAK_EXIT "{amount}, never freed" GROWING HANDLE
#define WORDING_LEAK_RESET "{amount}, not freed before the context was reset or destroyed" GROWING HANDLE
#define WORDING_LEAK_FAILED_FREE "{amount}, never freed\n" \
    "the program did try to free it, but that call failed" GROWING
#define WORDING_LEAK_MAPPING "{amount}, never removed from the device\n" \
    "it was mapped more often than it was unmapped" GROWING
#define WORDING_LEAK_POOL "{amount}, not freed before its pool was destroyed"
#define WORDING_LEAK_FINALIZE "{amount}, still alive at Kokkos::finalize\n" \
    "the View has leaked, or outlives Kokkos and can then no longer be freed"
#define WORDING_LEAK_CHECKPOINT "{amount}, made since the checkpoint and not freed"
#define WORDING_HELD_AT_EXIT_INTERNAL "{amount}, kept by a framework for itself"
#define WORDING_RESOURCE_LEAK_EXIT "{amount}, never destroyed" GROWING HANDLE
#define WORDING_RESOURCE_LEAK_RESET "{amount}, not destroyed before the context was" GROWING HANDLE
#define WORDING_HELD_AT_EXIT_GLOBAL "{amount}, still held by {global:name}" GROWING
#define WORDING_HELD_AT_EXIT_THREAD "{amount}, still held by a thread's stack or thread-local variables" GROWING
#define WORDING_HELD_AT_EXIT_CONSTRUCT "{amount}, mapped by a construct that may still have been open"
#define WORDING_HELD_AT_EXIT_LIBRARY "{amount}, still held by a vendor library, in {global:name}"
#define WORDING_HELD_AT_EXIT_OWNER "{amount}, kept by {owner}"
#define WORDING_HELD_AT_EXIT_KILLED "{amount}, in use when the process was cut short" GROWING
#define WORDING_HELD_AT_EXIT_FAULT "{amount}, in use when the GPU faulted"
#define WORDING_HELD_AT_EXIT_MALLOC "{amount}, not freed, and perhaps leaked" GROWING
#define WORDING_HELD_AT_EXIT_UNCHECKED "{amount}, not freed, and spacesan could not check who holds it"

#define WORDING_OUT_OF_MEMORY_REQUEST "{call} could not get {bytes:size} of {space} memory\n" \
    "the request was for GPU {device}\n" \
    "this process held {held:size} there"
#define WORDING_OUT_OF_MEMORY_POOL "the pool of {pool} could not get {bytes:size} of {space} memory\n" \
    "the request was for GPU {device}\n" \
    "it had {in_use:size} in use\n" \
    "it had {cached:size} cached, in pieces that could not serve the request"

#define WORDING_DOUBLE_FREE_AGAIN "{call} was given memory that is already freed\nit is {block}"
#define WORDING_INVALID_FREE_INTERIOR "{call} was given a pointer into the middle of {buffer}\n" \
    "it points {offset:size} into {block}"
#define WORDING_INVALID_FREE_UNKNOWN "{call} was given {address}, which the runtime did not allocate"
#define WORDING_INVALID_FREE_RESET "{call} was given memory that a reset has already taken\nit was {block}"
#define WORDING_INVALID_FREE_GLOBAL "{call} was given a module's variable\nit is {block}"
#define WORDING_MISMATCHED_FREE_CALL "{call} cannot release what {maker} made\nit is {block}"

#define WORDING_MISMATCHED_FREE_DEVICE "{call} names another device than the memory's\nit is {block}"
#define WORDING_USE_AFTER_FREE_COPY "{call} {reads} memory that has been freed" COPIED_IN
#define WORDING_OUT_OF_BOUNDS_OVERRUN "{call} {reads} {excess:size} past the end of {buffer}" COPIED_IN \
    ", and so runs past its block"
#define WORDING_OUT_OF_BOUNDS_UNDERRUN "{call} {reads} {excess:size} before the start of {buffer}\n" \
    "it {reads} {length:size} in all, and the allocation is {block}"
#define WORDING_OUT_OF_BOUNDS_UNRECORDED "{call} {reads} {excess:size} past the end of {buffer}" COPIED
#define WORDING_OUT_OF_BOUNDS_WILD "{call} {reads} memory that nothing has allocated" COPIED
#define WORDING_OUT_OF_BOUNDS_SECTION "{call} copies {variable} to {excess:size} past the end of its host object\n" \
    "the section has {bytes:size}, and malloc has set {object_size:size} aside for the object\n" \
    "remedy: shorten the section; in C its second number is a count of elements, not of bytes or an end"
#define WORDING_OUT_OF_BOUNDS_ARRAY "{call} {reads} outside an array\n" \
    "the array is {width:size} wide, {height} high and {depth} deep"
#define WORDING_COPY_DIRECTION_NOT_HOST "{call} takes its {side} for host memory, but it is device memory\n" \
    "it lies {offset:size} into {block}"
#define WORDING_COPY_DIRECTION_NOT_DEVICE "{call} takes its {side} for device memory, but it is pageable " \
    "host memory" COPIED

#define WORDING_HOST_ACCESSED_DEVICE_HOST "the host {access} device memory" TOUCHED
#define WORDING_HOST_ACCESSED_DEVICE_PORTABLE "the host {access} device memory, which only some machines allow" TOUCHED
#define WORDING_HOST_ACCESSED_DEVICE_MESSAGE "{call} is given device memory, and this MPI says that it is not GPU-aware\n" \
    "it is {block}\nremedy: copy it to a host buffer and pass that, or use a GPU-aware MPI"
#define WORDING_USE_AFTER_FREE_MESSAGE "{call} frees memory that {earlier} is still using\nit is {block}\n" \
    "remedy: complete the request first, with MPI_Wait"
#define WORDING_USE_AFTER_FREE_HOST "the host {access} freed memory" TOUCHED

#define WORDING_HOST_ACCESSED_DEVICE_VERIFIED "{call} found that the host cannot use device memory" VERIFIED
#define WORDING_DEVICE_ACCESSED_HOST_VERIFIED "{call} found that a kernel cannot use pageable host memory" VERIFIED
#define WORDING_USE_AFTER_FREE_VERIFIED "{call} was given freed memory" VERIFIED
#define WORDING_UNMET_EXPECTATION_NONE "the program expected a finding of the kind {label}, and there was none"

#define WORDING_USE_AFTER_FREE_ARGUMENT KERNEL " was given freed memory" POINTS
#define WORDING_USE_AFTER_FREE_GRAPH "{call} replays a graph that {access} a freed tensor" STALE
#define WORDING_USE_AFTER_FREE_GRAPH_ARGUMENT "{call} replays a graph that passes a freed tensor to a kernel" STALE
#define WORDING_USE_AFTER_FREE_FAULT KERNEL " faulted on freed memory" POINTS FAULT UNSURE
#define WORDING_USE_AFTER_FREE_CHANGED KERNEL " wrote to freed memory" WHERE UNSURE
#define WORDING_USE_AFTER_FREE_CHANGED_UNSEEN "the host or a kernel wrote to freed memory, some time before {call}" WHERE
#define WORDING_OUT_OF_BOUNDS_CHANGED KERNEL " wrote outside {buffer}" WHERE UNSURE
#define WORDING_OUT_OF_BOUNDS_CHANGED_UNSEEN "the host or a kernel wrote outside {buffer}, some time before {call}" WHERE
#define WORDING_DEVICE_ACCESSED_HOST_ARGUMENT KERNEL " was given pageable host memory\n{word} is {address}" POINTS
#define WORDING_DEVICE_ACCESSED_HOST_FAULT KERNEL " faulted on pageable host memory\n{word} is {address}" POINTS FAULT UNSURE
#define WORDING_WRONG_DEVICE_ARGUMENT KERNEL " was given another GPU's memory, without peer access\n" \
    "it runs on GPU {running_on}" POINTS
#define WORDING_WRONG_DEVICE_FAULT KERNEL " faulted on another GPU's memory, without peer access" POINTS FAULT UNSURE

#define WORDING_KERNEL_FAULT_UNEXPLAINED KERNEL " faulted, though its arguments look sound" FAULT \
    "\nthe usual causes are a wild index, a null pointer, or an address that it read from memory" UNSURE
#define WORDING_KERNEL_FAULT_GUARD_PAGE KERNEL " faulted, though its arguments look sound" FAULT \
    "\nit may have run past the end of a block: it was given {block}, which ends at a guard page" \
    "\nit may have run past the end of a block: it was given {guarded_blocks} that end at a guard page" \
    "\nother causes are a wild index, a null pointer, or an address that it read from memory" UNSURE
#define WORDING_KERNEL_FAULT_DESTROYED_GRAPH "a kernel of this graph faulted" FAULT UNSURE \
    "\nremedy: wait for the graph before it is destroyed, and spacesan can name the kernel and check its arguments"
#define WORDING_KERNEL_FAULT_SUSPECT KERNEL " probably faulted" FAULT \
    "\n{word} is {address}, pageable host memory, which correct kernels carry too" UNSURE
#define WORDING_KERNEL_FAULT_ON_CPU "a target region crashed with {signal}, on a device that is the CPU\n" \
    "the faulting address is {address}\nthat is {behind:size} past the end of {block}\nthat is {before:size} before {block}" \
    "\n{rivals} more regions were running, and may be guilty instead" \
    "\nremedy: check the region's indices, and that each pointer which it follows leads to something mapped"
#define WORDING_KERNEL_FAULT_UNSEEN "{call} met a fault of a kernel that spacesan did not see" FAULT

#define WORDING_CRASH_FAULT "the process crashed with {signal}\nthe faulting address is {address}"
#define WORDING_CRASH_STACK_OVERFLOW "the process crashed with {signal}: its stack overflowed"
#define WORDING_CRASH_ABORT "the process aborted"

#define WORDING_UNINITIALIZED_READ_UNWRITTEN "{call} reads device memory that nothing has written" READ_IN
#define WORDING_UNINITIALIZED_READ_POISON "{call} read memory that no kernel had written: it held only spacesan's poison" READ_IN
#define WORDING_UNINITIALIZED_READ_COMPUTED "{call} downloads results that a region computed from {variable}, " \
    "which nothing had written on the device\nthe results are in \"{result}\"\nthe input is {block}\n" \
    "remedy: map it with to or tofrom, in place of alloc or from; or add target update to({clause}) before the region; " \
    "or lengthen a section that the region reads past"

#define WORDING_STALE_DATA_DEVICE "a region uses the device's old copy of {variable}" HOST_CHANGES \
    "\nremedy: add target update to({clause}) before the region"
#define WORDING_STALE_DATA_PRESENT "a region uses the device's old copy of {variable}: " \
    "it is present already, so its map clause copies nothing" HOST_CHANGES \
    "\nremedy: write map(always, to: {clause}), or add target update to({clause}) before the region"
#define WORDING_STALE_DATA_REUSED "a region is given the device's copy of {variable}, whose host array was freed while it was mapped\n" \
    "a new array has its address, so that one counts as present and was not uploaded\nthe old one is {block}" \
    "\nremedy: add target exit data map(delete: {clause}) before the free"
#define WORDING_STALE_DATA_HOST "the host reads its old copy of {variable}" DEVICE_CHANGES \
    "\nremedy: add target update from({clause}) before the read, by the name that it has there"
#define WORDING_STALE_DATA_UNMAPPED "the host reads its old copy of {variable}, whose mapping has ended without a download" DEVICE_CHANGES \
    "\nremedy: write map(tofrom: {clause}), or map(from: {clause}) in its target exit data"

#define WORDING_STREAM_RACE_ALLOCATION "{call} may use memory before {earlier} on another stream has made it" UNORDERED
#define WORDING_STREAM_RACE_FREE "{call} may free memory that {earlier} on another stream still uses" UNORDERED
#define WORDING_STREAM_RACE_LAUNCH KERNEL " is given memory that {earlier} on another stream may still be filling" UNORDERED
#define WORDING_STREAM_RACE_COPY "{call} fills memory that " KERNEL " on another stream may still be using" UNORDERED
#define WORDING_STREAM_RACE_AFTER_WRITE "{call} uses memory that {earlier} on another stream may still be writing" UNORDERED \
    "\nremedy: make this stream wait for the other, with an event or wait_stream"
#define WORDING_STREAM_RACE_AFTER_READ "{call} writes memory that {earlier} on another stream may still be using" UNORDERED \
    "\nremedy: make this stream wait for the other, with an event or wait_stream"
#define WORDING_STREAM_RACE_REUSE "{call} uses memory that its pool has handed out again, " \
    "while {earlier} on another stream may still be using it\nit was {block}" \
    "\nremedy: wait for that stream before the free, or tell the pool of it with record_stream"
#define WORDING_STREAM_RACE_REUSE_BY_HOST "the host filled the source of {call} in memory that its pool has handed out again, " \
    "while {earlier} may still be using it\nit was {block}\nremedy: keep the old buffer until that work is over"
#define WORDING_STREAM_RACE_POOL_FREE "{call} does not wait for stream-ordered memory, which {earlier} may still use\nit is {block}"
#define WORDING_STREAM_RACE_CHANGED_PAGEABLE "the pageable source of {call} changed before the copy was known to be over\n" \
    "a batch in stream order reads its source after the call has returned"
#define WORDING_STREAM_RACE_SEND "{call} sends memory that {earlier} may still be filling" IN_MESSAGE \
    "\nremedy: wait for that stream or its event before the send; MPI knows no streams"
#define WORDING_STREAM_RACE_RECEIVE "{call} receives into memory that {earlier} may still be using" IN_MESSAGE \
    "\nremedy: wait for that stream or its event before the receive; MPI knows no streams"
#define WORDING_STREAM_RACE_DURING_SEND "{call} writes memory that {earlier} may still be sending" IN_MESSAGE \
    "\nremedy: complete the request first, with MPI_Wait"
#define WORDING_STREAM_RACE_DURING_RECEIVE "{call} uses memory before {earlier} is known to have filled it" IN_MESSAGE \
    "\nremedy: complete the request first, with MPI_Wait"
#define WORDING_STREAM_RACE_DOWNLOAD "the host {access} the target of {earlier} before the copy was known to be over" TOUCHED
#define WORDING_STREAM_RACE_CHANGED "the source of {call} changed before the copy was known to be over\nit is {block}"

#define WORDING_INVALID_LAUNCH_THREADS KERNEL " asks for {asked} threads in a block; the limit is {limit}"
#define WORDING_INVALID_LAUNCH_LAUNCH_BOUNDS KERNEL " asks for {asked} threads in a block; its launch bounds " \
    "and registers allow {limit}"
#define WORDING_INVALID_LAUNCH_BLOCK KERNEL " asks for a block of {asked} in {axis}; the limit is {limit}"
#define WORDING_INVALID_LAUNCH_GRID KERNEL " asks for a grid of {asked} in {axis}; the limit is {limit}"
#define WORDING_INVALID_LAUNCH_EMPTY_BLOCK KERNEL " asks for a block of 0 in {axis}; the least is 1"
#define WORDING_INVALID_LAUNCH_EMPTY_GRID KERNEL " asks for a grid of 0 in {axis}; the least is 1"
#define WORDING_INVALID_LAUNCH_SHARED_MEMORY KERNEL " asks for {asked} bytes of dynamic shared memory; its limit is {limit}"
#define WORDING_INVALID_LAUNCH_COOPERATIVE KERNEL " asks for {asked} blocks at once; {limit} fit on the GPU"

#define WORDING_DUPLICATE_COPY_UPLOAD "{call} uploads {what} that the GPU already has" SAVES "upload it once, or only when it has changed"
#define WORDING_DUPLICATE_COPY_UNVERIFIED "{call} uploads {what} that has not changed on the host" SAVES \
    "upload it once; if kernels overwrite it, restore it from a copy on the GPU"
#define WORDING_DUPLICATE_COPY_FRESH_BLOCK "{call} uploads {what} unchanged into a new block each time" SAVES "keep the block on the GPU"
#define WORDING_DUPLICATE_COPY_DOWNLOAD "{call} downloads {what} that the host already has" SAVES "download it only when a kernel has changed it"
#define WORDING_ROUND_TRIP_UPLOAD "{call} sends {what} back to the GPU just as it came" SAVES "leave it on the GPU"
#define WORDING_ROUND_TRIP_DOWNLOAD "{call} fetches {what} back from the GPU just as it went" SAVES "do not download what no kernel changes"
#define WORDING_UNUSED_COPY_OVERWRITTEN "{call} uploads {what} that is overwritten before any kernel is given it" SAVES "drop the first upload"
#define WORDING_UNUSED_COPY_ENDED "{call} uploads {what} that no kernel is ever given" SAVES "drop the upload"
#define WORDING_UNUSED_ALLOCATION_BLOCK "no kernel or copy reads what {call} allocates\nit is {block}\n" \
    "it wastes {bytes:size} of memory, and about {nanoseconds:time}\nremedy: drop the allocation"
#define WORDING_ALLOCATION_CHURN_SITE "{call} allocates and frees again and again\nthe last block was \"{label}\"\n" \
    "it turns over {bytes:size}, and wastes about {nanoseconds:time}\nremedy: allocate once outside the loop, or use a pool"
#define WORDING_SMALL_COPIES_SITE "{call} moves {what} in small pieces, one after another\n" \
    "they carry {bytes:size} in all, and waste about {nanoseconds:time}\nremedy: gather them into one copy"
#define WORDING_PAGEABLE_ASYNC_COPY_SITE "{call} moves {what} through pageable memory, so the host waits for it\n" \
    "it stages {bytes:size}, and wastes about {nanoseconds:time}\nremedy: pin the host buffer"
#define WORDING_SYNC_IN_LOOP_SITE "the host waits for a few bytes of {what} again and again\n" \
    "it waited {nanoseconds:time} for {bytes:size} in all, with next to no work on the GPU between the waits\n" \
    "remedy: compute on the GPU, or download all the values at once"
#define WORDING_GROWTH_SITE "this line keeps {step:size} more at each step: {amount} by the end\n" \
    "it rose steadily over {steps} steps, and did not level off\n" \
    "remedy: find what still refers to these blocks, such as a list, or a kept result's autograd graph"
/* clang-format on */
