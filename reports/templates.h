/* The words of each finding: kind, reason, then the headline and further lines. See wording.c. */
#define GROWING "\nthis site keeps growing: it added to its blocks in {growth_steps} separate steps"
#define HANDLE "\n{library} made it for a handle that the program never destroyed"
#define COPIED "\nit covers {length:size} from {address}"

/* clang-format off */
{"leak", "exit", "{amount}, never freed" GROWING HANDLE},
{"leak", "reset", "{amount}, not freed before the context was reset or destroyed" GROWING HANDLE},
{"leak", "failed-free", "{amount}, never freed\n"
    "the program did try to free it, but that call failed" GROWING},
{"leak", "mapping", "{amount}, never removed from the device\n"
    "it entered more often than it left: a target exit data is missing" GROWING},
{"resource-leak", "exit", "{amount}, never destroyed" GROWING HANDLE},
{"resource-leak", "reset", "{amount}, not destroyed before the context was" GROWING HANDLE},
{"held-at-exit", "global", "{amount}, still held by {global:name}" GROWING},
{"held-at-exit", "library", "{amount}, still held by a vendor library, in {global:name}"},
{"held-at-exit", "owner", "{amount}, kept by {owner}"},
{"held-at-exit", "killed", "{amount}, in use when the process was cut short" GROWING},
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
    /* clang-format on */
