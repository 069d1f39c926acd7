/* Confirms or drops what the library could only suspect, now that names are known. */
#pragma once

#include "reports/model/findings.h"

/*
 * Says whether the finding stands, and makes it a warning, or a note if the source that would
 * settle it is missing. Its kernel must be demangled. The proof has the bits of enum proof.
 */
bool suspect_confirm(struct finding *finding, long long proof, bool is_vendor_call);
/* Removes the warnings that an error of the same kind and line has since proved. */
void suspects_drop_proved(struct storage *storage, struct findings *findings);
