/* Applies the proofs of core/interface/kinds.h. */
#include "reports/analysis/suspects.h"

#include "reports/symbols/cxx_names.h"
#include "reports/symbols/first_use.h"
#include "reports/symbols/region_text.h"

#include <limits.h>

/* An OpenMP region may be given a pointer that is not mapped, as long as it does not follow it. */
static bool never_follows(const struct finding *finding)
{
    const struct frame *pragma = stack_top(finding->stacks[ROLE_AT]);
    return finding->kind == FINDING_DEVICE_ACCESSED_HOST &&
           same_text(finding->kernel, REGION_KERNEL) &&
           region_never_follows(or_empty(pragma->file.bytes), pragma->line.value,
                                or_empty(finding->label));
}

/* Which of a variable's bytes a region reads, and whether it reads any, only its source tells. */
static bool stands_by_source(struct finding *finding, bool is_given)
{
    enum { LARGEST_SCALAR = 8 };
    enum stack_role role = finding->kind == FINDING_STALE_DATA ? ROLE_AT : ROLE_EARLIER;
    const struct frame *pragma = stack_top(finding->stacks[role]);
    const struct named_value *name = finding_detail(finding, "used_as");
    enum first_use use = region_first_use(or_empty(pragma->file.bytes), pragma->line.value,
                                          or_empty(name ? name->text : finding->label),
                                          finding->bytes <= LARGEST_SCALAR);
    if (use == FIRST_USE_LACKS_SOURCE && !is_given && !finding->expected) {
        finding->severity = SEVERITY_NOTE; /* silence would say that it was cleared */
        return true;
    }
    if (use == FIRST_USE_TAKES_MEMBER)
        return is_given && !finding_detail(finding, "in_part");
    return use == FIRST_USE_READS || (is_given && use != FIRST_USE_ASSIGNS);
}

/* A kernel writes something, so it writes an argument if all its other pointers are to const. */
static bool signature_confirms_write(const struct finding *finding, bool is_given)
{
    const char *kernel = or_empty(finding->kernel);
    const struct named_value *argument = finding_detail(finding, "argument");
    const struct named_value *others = finding_detail(finding, "other_pointers");
    if (argument && signature_points_to_const(kernel, argument->number))
        return false;
    bool is_only_output = others;
    for (unsigned i = 0; others && i < sizeof others->number * CHAR_BIT; i++)
        is_only_output &=
            !((unsigned long long)others->number >> i & 1) || signature_points_to_const(kernel, i);
    return is_given || is_only_output;
}

bool suspect_confirm(struct finding *finding, long long proof, bool is_vendor_call)
{
    finding->severity = SEVERITY_WARNING;
    if (never_follows(finding))
        return false;
    if (proof & PROOF_WRITE_IN_SIGNATURE)
        return signature_confirms_write(finding, proof & PROOF_GIVEN);
    if (proof & PROOF_READ_IN_SOURCE)
        return stands_by_source(finding, proof & PROOF_GIVEN);
    if (is_vendor_call && proof & (PROOF_VENDOR_CALL | PROOF_VOID_IN_VENDOR_CALL))
        return proof & PROOF_VENDOR_CALL;
    return proof & PROOF_GIVEN ||
           (proof & PROOF_POINTER_IN_SIGNATURE &&
            signature_has_pointer(or_empty(finding->kernel),
                                  finding_detail_number(finding, "argument")));
}

static bool is_proved(const struct finding *warning, struct findings errors)
{
    FOR_EACH(error, errors) {
        if (error->kind == warning->kind &&
            stacks_are_equal(error->stacks[ROLE_AT], warning->stacks[ROLE_AT]))
            return true;
    }
    return false;
}

void suspects_drop_proved(struct storage *storage, struct findings *findings)
{
    struct findings errors = {0};
    FOR_EACH(finding, *findings) {
        if (finding->severity == SEVERITY_ERROR && finding->kernel)
            APPEND(storage, errors, *finding);
    }
    KEEP_IF(finding, *findings,
            finding->severity != SEVERITY_WARNING || !is_proved(finding, errors));
}
