/* Only the command knows what is suppressed, owned or proved, so it is asked. */
#include "shim/delivery/interim.h"

#include "core/base/cancellation.h"
#include "core/base/compiler.h"
#include "core/base/launcher.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/events/events.h"
#include "core/interface/kinds.h"
#include "core/interface/process.h"
#include "shim/delivery/command.h"
#include "shim/delivery/reporter.h"
#include "shim/loader/real_signals.h"

#include <stdlib.h>
#include <unistd.h>

/* The command's last answer for each kind, which holds while there are no new occurrences. */
static PER_PROCESS struct answer {
    uint64_t occurrences;
    long count;
} answers[ANY_ERROR + 1];

static sigset_t begin(void)
{
    sigset_t before;
    signals_block_all(&before);
    command_lock();
    return before;
}

static void end(const sigset_t *before)
{
    command_unlock();
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Until the end of the block, only this thread may run the command, and signals are blocked. */
#define SCOPED_COMMAND __attribute__((cleanup(end), unused)) sigset_t mask_ = begin()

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

/* A record with only the findings of one kind is much smaller than a whole one. */
static int stage_only(enum finding_kind kind)
{
    struct record_context context = {.ending.is_yet_to_come = true, .only = &kind};
    return command_stage_record(&context);
}

long interim_count(enum finding_kind kind)
{
    WITHOUT_CANCELLATION;
    SCOPED_COMMAND;
    uint64_t occurrences = run_occurrences(kind);
    if (occurrences != answers[kind].occurrences)
        answers[kind] = (struct answer){occurrences, ask(stage_only(kind))};
    return answers[kind].count;
}

bool interim_write_findings(const char *json_path)
{
    WITHOUT_CANCELLATION;
    SCOPED_COMMAND;
    int output = command_open_scratch();
    int status = command_report((struct request){
        .record = stage_only(ANY_ALARM), .output = output, .json = json_path, .flag = "--quiet"});
    close(output);
    return status == COMMAND_PASSED || status == COMMAND_FAILED_VERDICT;
}

void interim_void_earlier_reports(void)
{
    SCOPED_COMMAND;
    /*
     * `spacesan run` marks the files as unfinished itself. A raw record has a name of its own, so
     * no final report would replace that mark.
     */
    if (reporter_is_supervised() || launcher_keeps_raw_records(&options) ||
        !command_has_earlier_report())
        return;
    int record = stage_only(ANY_ALARM), log = log_open();
    command_report((struct request){
        .record = record, .output = log, .flag = "--begins", .writes_files = true});
    log_close(log);
}

bool interim_report(const char *json_path, bool prints)
{
    struct record_context context = {.ending.is_yet_to_come = true};
    WITHOUT_CANCELLATION;
    SCOPED_COMMAND;
    /* The process may have ended while this thread waited, and its final report must stay. */
    if (reporter_has_delivered())
        return false;
    if (launcher_keeps_raw_records(&options)) {
        reporter_keep_record(context.ending);
        return true;
    }
    int record = command_stage_record(&context), log = log_open();
    int status = command_report((struct request){.record = record,
                                                 .output = log,
                                                 .json = json_path,
                                                 .flag = prints ? NULL : "--quiet",
                                                 .writes_files = true});
    log_close(log);
    return status == COMMAND_PASSED || status == COMMAND_FAILED_VERDICT;
}
