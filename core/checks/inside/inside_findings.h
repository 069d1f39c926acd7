/* Turns a kernel's violation into a finding. Needs the lock. */
#pragma once

#include "core/checks/inside/launch_records.h"

/* The allocation that held the address when the kernel ran, as far as that is known. */
struct pointee inside_pointee_at(const struct launch_record *record, uintptr_t address);

/* Reports an access that left its bounds, or was misaligned. */
void inside_report_outside(const struct launch_record *record, const struct violation *violation);
void inside_report_poison(const struct launch_record *record, const struct violation *violation,
                          const struct pointee *pointee);
/* Reports a race, or a read of shared memory that nobody had written. */
void inside_report_shadow(const struct launch_record *record, const struct violation *violation);
