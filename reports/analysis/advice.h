/* Keeps trivial advice out of reports. */
#pragma once

#include "reports/symbols/folding.h"

/* Whether the program's author could act on advice about this call. */
bool advice_is_actionable(const struct finding *finding, struct resolved origin);
/* After the occurrences of one line have been summed. */
bool advice_is_worthwhile(const struct finding *finding);
