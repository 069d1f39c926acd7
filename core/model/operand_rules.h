/*
 * What is known of a kernel's pointers, whoever supplies the knowledge. operands.txt does for the
 * kernels of well-known libraries. Needs the lock.
 */
#pragma once

#include "core/interface/operations.h"

#include <stdint.h>

enum access {
    ACCESS_USES,  /* it reads or writes somewhere in the allocation */
    ACCESS_READS, /* it is sure to read the byte at the address */
    ACCESS_WRITES,
};

enum { MOST_OPERAND_RULES = 8 };

/* The pointers that a kernel follows, with those that it writes last. It follows no others. */
struct operand_rules {
    uint32_t count;
    struct operand_rule {
        uint32_t argument, offset;
        enum access access;
    } items[MOST_OPERAND_RULES];
};

/* NULL if nothing is known of the kernel. Equal rules are one object, which lasts. */
const struct operand_rules *operand_rules_for(const struct kernel *kernel);
