/* Only the command knows what is suppressed, owned or proved, so it is asked. */
#include "shim/delivery/interim.h"

#include "core/base/cancellation.h"
#include "core/base/compiler.h"
#include "core/base/launcher.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/table.h"
#include "core/checks/waste/waste.h"
#include "core/findings/findings.h"
#include "core/interface/kinds.h"
#include "core/record/record.h"
#include "shim/delivery/command.h"
#include "shim/delivery/reporter.h"
#include "shim/loader/real_signals.h"

#include <stdlib.h>
#include <unistd.h>

static enum finding_kind wanted;
static PER_PROCESS struct answer {
    uint64_t raw; /* the occurrences that it was given for */
    long count;
} answers[ANY_ERROR + 1];

static void begin(sigset_t *before)
{
    signals_block_all(before);
    command_lock();
    core_lock();
    findings_begin_provisional();
    waste_judge();
}

static void let_program_go_on(void)
{
    findings_end_provisional();
    core_unlock();
}

static void end(const sigset_t *before)
{
    command_unlock();
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static bool wants(const struct finding *finding)
{
    enum severity severity = finding->key.severity;
    if (wanted < ANY_ALARM)
        return finding->key.kind == wanted;
    return !finding->key.is_expected &&
           (severity == SEVERITY_ERROR || (wanted == ANY_ALARM && (severity == SEVERITY_WARNING ||
                                                                   severity == SEVERITY_SUSPECT)));
}

static uint64_t count_raw(const struct table *findings)
{
    uint64_t count = 0;
    TABLE_FOR_EACH(struct finding_row, row, findings) {
        count += wants(&row->finding) ? row->count : 0;
    }
    return count;
}

static long ask(int record)
{
    char text[24] = {0};
    int output = command_open_scratch();
    bool is_answered =
        command_report((struct request){record, output, .flag = "--count"}) == COMMAND_PASSED &&
        pread(output, text, sizeof text - 1, 0) > 0;
    close(output);
    return is_answered ? strtol(text, NULL, 10) : -1;
}

long interim_count(enum finding_kind kind)
{
    WITHOUT_CANCELLATION;
    sigset_t before;
    begin(&before);
    wanted = kind;
    uint64_t raw = count_raw(findings_table()) + count_raw(findings_provisional());
    bool has_changed = raw != answers[kind].raw;
    int record = has_changed ? command_stage_record(&(struct record_context){
                                   {.is_yet_to_come = true}, .wants = wants})
                             : -1;
    let_program_go_on();
    if (has_changed)
        answers[kind] = (struct answer){raw, ask(record)};
    long count = answers[kind].count;
    end(&before);
    return count;
}

bool interim_report(const char *json_path, bool prints)
{
    struct record_context context = {{.is_yet_to_come = true}};
    WITHOUT_CANCELLATION;
    sigset_t before;
    begin(&before);
    if (reporter_has_delivered()) { /* while this thread waited; the final report must stay */
        let_program_go_on();
        end(&before);
        return false;
    }
    bool stays_raw = launcher_keeps_raw_records(&options);
    int record = stays_raw ? -1 : command_stage_record(&context), status = COMMAND_PASSED;
    if (stays_raw)
        reporter_keep_record(context.ending);
    let_program_go_on();
    if (!stays_raw) {
        int log = log_open();
        status = command_report(
            (struct request){record, log, json_path, prints ? NULL : "--quiet", true});
        log_close(log);
    }
    end(&before);
    return status == COMMAND_PASSED || status == COMMAND_FAILED_VERDICT;
}
