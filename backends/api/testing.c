/* spacesan.h: what a test suite needs. */
#include "backends/api/api.h"
#include "backends/common/annotations.h"
#include "core/events/events.h"
#include "shim/delivery/interim.h"

int spacesan_region_begin(const char *name)
{
    region_entered(&annotations_backend, name);
    return 1;
}

int spacesan_region_end(void)
{
    region_left(&annotations_backend);
    return 1;
}

long spacesan_count(const char *kind)
{
    return request_count(kind, interim_count);
}

long spacesan_checkpoint(void)
{
    return (long)request_checkpoint();
}

long spacesan_leaks_since(long checkpoint)
{
    return request_leaks_since(checkpoint, interim_count);
}

int spacesan_expect_begin(const char *kind)
{
    return expectation_begin(kind, interim_count);
}

long spacesan_expect_end(const char *kind)
{
    IN_ANNOTATION(__func__)
    {
        return expectation_end(&call, kind, interim_count);
    }
    return expectation_end(NULL, kind, interim_count);
}

int spacesan_write_findings(const char *json_path)
{
    return json_path && interim_write_findings(json_path);
}

int spacesan_report(const char *json_path)
{
    return interim_report(json_path, true);
}
