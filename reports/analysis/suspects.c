/* Applies the proofs of core/findings/findings.h. */
#include "reports/analysis/suspects.h"

#include "core/interface/kinds.h"
#include "reports/support/json.h"
#include "reports/symbols/cxx_names.h"
#include "reports/symbols/region_text.h"

static const json_t *line_of(const json_t *finding)
{
    return json_object_get(json_object_get(finding, "stacks"), "at");
}

/* An OpenMP region may be given a pointer that is not mapped, as long as it does not follow it. */
static bool only_compares(const json_t *finding)
{
    const json_t *pragma = json_array_get(line_of(finding), 0);
    return field_is(finding, "kind", "device-accessed-host") &&
           field_is(finding, "kernel", "target region") &&
           region_only_compares(text_of(pragma, "file"), number_of(pragma, "line"),
                                text_of(finding, "label"));
}

bool suspect_confirm(json_t *finding, bool is_vendor_call)
{
    json_int_t proof = number_of(finding, "proof");
    json_int_t argument = number_of(json_object_get(finding, "details"), "argument");
    json_object_del(finding, "proof");
    set_text(finding, "severity", "warning");
    if (only_compares(finding))
        return false;
    if (is_vendor_call && proof & (PROOF_VENDOR_CALL | PROOF_VOID_IN_VENDOR_CALL))
        return proof & PROOF_VENDOR_CALL;
    return proof & PROOF_GIVEN || (proof & PROOF_POINTER_IN_SIGNATURE &&
                                   signature_has_pointer(text_of(finding, "kernel"), argument));
}

void suspects_drop_proved(json_t *findings)
{
    json_t *errors = json_array();
    FOR_EACH(finding, findings) {
        if (field_is(finding, "severity", "error") && has(finding, "kernel"))
            json_array_append(errors, finding);
    }
    for (size_t i = json_array_size(findings); i-- > 0;) {
        const json_t *finding = json_array_get(findings, i);
        bool is_proved = false;
        FOR_EACH(error, errors) {
            is_proved |= field_is(finding, "severity", "warning") &&
                         field_is(finding, "kind", text_of(error, "kind")) &&
                         json_equal(line_of(finding), line_of(error));
        }
        if (is_proved)
            json_array_remove(findings, i);
    }
    json_decref(errors);
}
