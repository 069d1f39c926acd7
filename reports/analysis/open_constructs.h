/* Tells a mapping that has leaked from one whose construct may have been open at exit. */
#pragma once

#include "reports/model/findings.h"

/*
 * For the leak of a mapping whose thread had not finished. It becomes a note if its directive is
 * one that would have removed it at its own end.
 */
void open_constructs_excuse(struct finding *finding);
