/* Sums the sites of each line of the program, such as the variables of one pragma. */
#pragma once

#include "reports/model/tables.h"

/* The parts keep the order that they came in, so the first is the largest. */
struct memory_line {
    long long at_peak, at_end;
    struct holders parts, parts_at_end;
};
DECLARE_LIST(memory_lines, struct memory_line);

/* The copies of one line between one pair of spaces. The sum has no labels and names no GPU. */
struct traffic_line {
    struct traffic sum;
    struct traffic_sites parts;
};
DECLARE_LIST(traffic_lines, struct traffic_line);

/* Both put the largest first. */
struct memory_lines lines_of_memory(struct storage *storage, struct holders at_peak,
                                    struct holders at_end);
struct traffic_lines lines_of_traffic(struct storage *storage, struct traffic_sites sites);
