/* Embeds owners.supp, which both the library and the command read. */
#include "core/interface/owner_rules.h"

#include "core/base/embed.h"

EMBED(owners_text, DATA_FOLDER "/interface/owners.supp");

const char *owners_rules(void)
{
    return owners_text;
}
