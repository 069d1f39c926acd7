/* The words of each finding: kind, reason, then the headline and further lines. See wording.c. */

#define GROWING "\nthis site keeps growing: it added to its blocks in {growth_steps} separate steps"
#define HANDLE "\n{library} made it for a handle that the program never destroyed"
#define COPIED "\nit covers {length:size} from {address}"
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
#define TOUCHED "\nit {access} {address}, {offset:size} into {block}"
#define SAVES \
    "\nit is {block}\nit wastes {bytes:size} of traffic, and about {nanoseconds:time}\nremedy: "
#define VERIFIED "\nthe address is {address}\nit lies {offset:size} into {block}"

/* clang-format off */
{"leak", "exit", "{amount}, never freed" GROWING HANDLE},
{"leak", "reset", "{amount}, not freed before the context was reset or destroyed" GROWING HANDLE},
{"leak", "failed-free", "{amount}, never freed\n"
    "the program did try to free it, but that call failed" GROWING},
{"leak", "mapping", "{amount}, never removed from the device\n"
    "it entered more often than it left: a target exit data is missing" GROWING},
{"leak", "pool", "{amount}, not freed before its pool was destroyed"},
{"leak", "finalize", "{amount}, still alive at Kokkos::finalize\n"
    "the View has leaked, or outlives Kokkos and can then no longer be freed"},
{"leak", "checkpoint", "{amount}, made since the checkpoint and not freed"},
{"held-at-exit", "internal", "{amount}, kept by a framework for itself"},
{"resource-leak", "exit", "{amount}, never destroyed" GROWING HANDLE},
{"resource-leak", "reset", "{amount}, not destroyed before the context was" GROWING HANDLE},
{"held-at-exit", "global", "{amount}, still held by {global:name}" GROWING},
{"held-at-exit", "thread", "{amount}, still held by a thread's stack or thread-local variables" GROWING},
{"held-at-exit", "library", "{amount}, still held by a vendor library, in {global:name}"},
{"held-at-exit", "owner", "{amount}, kept by {owner}"},
{"held-at-exit", "killed", "{amount}, in use when the process was cut short" GROWING},
{"held-at-exit", "fault", "{amount}, in use when the GPU faulted"},
{"held-at-exit", "malloc", "{amount}, not freed, and perhaps leaked" GROWING},
{"held-at-exit", "unchecked", "{amount}, not freed, and spacesan could not check who holds it"},

{"out-of-memory", "request", "{call} could not get {bytes:size} of {space} memory\n"
    "the request was for GPU {device}\n"
    "this process held {held:size} there"},

{"double-free", "again", "{call} was given memory that is already freed\nit is {block}"},
{"invalid-free", "interior", "{call} was given a pointer into the middle of a block\n"
    "it points {offset:size} into {block}"},
{"invalid-free", "unknown", "{call} was given {address}, which the runtime did not allocate"},
{"invalid-free", "reset", "{call} was given memory that a reset has already taken\nit was {block}"},
{"invalid-free", "global", "{call} was given a module's variable\nit is {block}"},
{"mismatched-free", "call", "{call} cannot release what {maker} made\nit is {block}"},

{"mismatched-free", "device", "{call} names another device than the memory's\nit is {block}"},
{"use-after-free", "copy", "the {side} of {call} is freed memory\n"
    "it covers {length:size} from {offset:size} into {block}"},
{"out-of-bounds", "overrun", "the {side} of {call} ends {excess:size} past its block\n"
    "it covers {length:size} from {offset:size} into {block}"},
{"out-of-bounds", "underrun", "the {side} of {call} begins {excess:size} before its block\n"
    "it covers {length:size}, and the block is {block}"},
{"out-of-bounds", "unrecorded", "the {side} of {call} ends {excess:size} past its block" COPIED},
{"out-of-bounds", "wild", "the {side} of {call} lies in no allocation" COPIED},
{"out-of-bounds", "array", "the {side} of {call} leaves its array\n"
    "the array is {width:size} wide, {height} high and {depth} deep"},
{"copy-direction", "not-host", "{call} takes its {side} for host memory, but it is device memory\n"
    "it lies {offset:size} into {block}"},
{"copy-direction", "not-device", "{call} takes its {side} for device memory, but it is pageable "
    "host memory" COPIED},

{"host-accessed-device", "host", "the host {access} device memory" TOUCHED},
{"host-accessed-device", "portable", "the host {access} device memory, which only some machines allow" TOUCHED},
{"use-after-free", "host", "the host {access} freed memory" TOUCHED},

{"host-accessed-device", "verified", "{call} found that the host cannot use device memory" VERIFIED},
{"device-accessed-host", "verified", "{call} found that a kernel cannot use pageable host memory" VERIFIED},
{"use-after-free", "verified", "{call} was given freed memory" VERIFIED},
{"unmet-expectation", "none", "the program expected a finding of the kind {label}, and there was none"},

{"use-after-free", "argument", KERNEL " was given freed memory" POINTS},
{"use-after-free", "fault", KERNEL " faulted on freed memory" POINTS FAULT UNSURE},
{"use-after-free", "changed", KERNEL " wrote to freed memory" WHERE UNSURE},
{"use-after-free", "changed-unseen", "the host or a kernel wrote to freed memory, some time before {call}" WHERE},
{"out-of-bounds", "changed", KERNEL " wrote outside its block" WHERE UNSURE},
{"out-of-bounds", "changed-unseen", "the host or a kernel wrote outside a block, some time before {call}" WHERE},
{"device-accessed-host", "argument", KERNEL " was given pageable host memory\n{word} is {address}" POINTS},
{"device-accessed-host", "fault", KERNEL " faulted on pageable host memory\n{word} is {address}" POINTS FAULT UNSURE},
{"wrong-device", "argument", KERNEL " was given another GPU's memory, without peer access\n"
    "it runs on GPU {running_on}" POINTS},
{"wrong-device", "fault", KERNEL " faulted on another GPU's memory, without peer access" POINTS FAULT UNSURE},

{"kernel-fault", "unexplained", KERNEL " faulted, though its arguments look sound" FAULT
    "\nthe usual causes are a wild index, a null pointer, or an address that it read from memory" UNSURE},
{"kernel-fault", "guard-page", KERNEL " faulted, though its arguments look sound" FAULT
    "\nit may have run past the end of a block: it was given {block}, which ends at a guard page"
    "\nother causes are a wild index, a null pointer, or an address that it read from memory" UNSURE},
{"kernel-fault", "suspect", KERNEL " probably faulted" FAULT
    "\n{word} is {address}, pageable host memory, which correct kernels carry too" UNSURE},
{"kernel-fault", "unseen", "{call} met a fault of a kernel that spacesan did not see" FAULT},

{"crash", "fault", "the process crashed with {signal}\nthe faulting address is {address}"},
{"crash", "stack-overflow", "the process crashed with {signal}: its stack overflowed"},
{"crash", "abort", "the process aborted"},

{"uninitialized-read", "unwritten", "{call} reads device memory that nothing has written\n"
    "it covers {length:size} from {offset:size} into {block}"},
{"uninitialized-read", "poison", "{call} read nothing but the poison of fresh memory\n"
    "it covers {length:size} from {offset:size} into {block}"},

{"stream-race", "allocation", "{call} may use memory before {earlier} on another stream has made it" UNORDERED},
{"stream-race", "free", "{call} may free memory that {earlier} on another stream still uses" UNORDERED},
{"stream-race", "launch", KERNEL " is given memory that {earlier} on another stream may still be filling" UNORDERED},
{"stream-race", "copy", "{call} fills memory that " KERNEL " on another stream may still be using" UNORDERED},
{"stream-race", "pool-free", "{call} does not wait for stream-ordered memory, which {earlier} may still use\nit is {block}"},
{"stream-race", "changed-pageable", "the pageable source of {call} changed before the copy was known to be over\n"
    "a batch in stream order reads its source after the call has returned"},
{"stream-race", "changed", "the source of {call} changed before the copy was known to be over\nit is {block}"},

{"invalid-launch", "threads", KERNEL " asks for {asked} threads in a block; the limit is {limit}"},
{"invalid-launch", "launch-bounds", KERNEL " asks for {asked} threads in a block; its launch bounds "
    "and registers allow {limit}"},
{"invalid-launch", "block", KERNEL " asks for a block of {asked} in {axis}; the limit is {limit}"},
{"invalid-launch", "grid", KERNEL " asks for a grid of {asked} in {axis}; the limit is {limit}"},
{"invalid-launch", "empty-block", KERNEL " asks for a block of 0 in {axis}; the least is 1"},
{"invalid-launch", "empty-grid", KERNEL " asks for a grid of 0 in {axis}; the least is 1"},
{"invalid-launch", "shared-memory", KERNEL " asks for {asked} bytes of dynamic shared memory; its limit is {limit}"},
{"invalid-launch", "cooperative", KERNEL " asks for {asked} blocks at once; {limit} fit on the GPU"},

{"duplicate-copy", "upload", "{call} uploads {what} that the GPU already has" SAVES "upload it once, or only when it has changed"},
{"duplicate-copy", "unverified", "{call} uploads {what} that has not changed on the host" SAVES
    "upload it once; if kernels overwrite it, restore it from a copy on the GPU"},
{"duplicate-copy", "fresh-block", "{call} uploads {what} unchanged into a new block each time" SAVES "keep the block on the GPU"},
{"duplicate-copy", "download", "{call} downloads {what} that the host already has" SAVES "download it only when a kernel has changed it"},
{"round-trip", "upload", "{call} sends {what} back to the GPU just as it came" SAVES "leave it on the GPU"},
{"round-trip", "download", "{call} fetches {what} back from the GPU just as it went" SAVES "do not download what no kernel changes"},
{"unused-copy", "overwritten", "{call} uploads {what} that is overwritten before any kernel is given it" SAVES "drop the first upload"},
{"unused-copy", "ended", "{call} uploads {what} that no kernel is ever given" SAVES "drop the upload"},
{"unused-allocation", "block", "no kernel or copy reads what {call} allocates\nit is {block}\n"
    "it wastes {bytes:size} of memory, and about {nanoseconds:time}\nremedy: drop the allocation"},
{"allocation-churn", "site", "{call} allocates and frees again and again\nthe last block was \"{label}\"\n"
    "it turns over {bytes:size}, and wastes about {nanoseconds:time}\nremedy: allocate once outside the loop, or use a pool"},
{"small-copies", "site", "{call} moves {what} in small pieces, one after another\n"
    "they carry {bytes:size} in all, and waste about {nanoseconds:time}\nremedy: gather them into one copy"},
{"pageable-async-copy", "site", "{call} moves {what} through pageable memory, so the host waits for it\n"
    "it stages {bytes:size}, and wastes about {nanoseconds:time}\nremedy: pin the host buffer"},
    /* clang-format on */
