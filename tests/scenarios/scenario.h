/*
 * A scenario is a few lines with one defect, which `fixed` corrects. Its comments state the report:
 *
 *   // error KIND [FIELD=VALUE]...   a finding at this line; also warning, alarm for either, advice and note
 *   // options TEXT                  what the defective run needs
 *   // allocated, // freed, // earlier   that finding's other stacks name this line
 *   // inside, // other_inside       and its stacks inside the kernel this one
 *   // totals NAME=VALUE...          exact totals of the corrected run
 *   // traffic FROM>TO=COPIES/BYTES  all of its traffic
 *   // messages MANNER-SPACE=COUNT/BYTES  all that it has sent and received
 *   // peak PLACE=BYTES              its peak
 *
 * A FIELD is a key of the finding in the JSON report, or of its details or its subject.
 * Any other comment of this style is an error.
 * The defective run may have no other error or warning, and the corrected run none in any mode.
 * Scenarios are written against the CUDA runtime, which api.h maps to the other back ends.
 * One that needs more than allocations, copies and launches stands under #ifdef HAS_CUDA_API.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void scenario_register(const char *name, void (*run)(bool fixed));

#define SCENARIO(name)                                             \
    static void name(bool fixed);                                  \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        scenario_register(#name, name);                            \
    }                                                              \
    static void name(__attribute__((unused)) bool fixed)

enum { SKIPPED = 77 };

/* For what must hold with and without spacesan. */
#define REQUIRE(condition)                                                  \
    do {                                                                    \
        if (!(condition)) {                                                 \
            printf("%s:%d: %s is false\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                        \
        }                                                                   \
    } while (0)
