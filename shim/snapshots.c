/* The handler only wakes the thread. */
#include "shim/snapshots.h"

#include "core/engine.h"
#include "core/options.h"
#include "shim/interim.h"
#include "shim/signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

static sem_t requests;

static void request(int number)
{
    (void)number;
    sem_post(&requests);
}

void snapshots_set_up(void)
{
    static const int numbers[] = {0,      SIGUSR1, SIGUSR2,
                                  SIGHUP, SIGQUIT, SIGURG}; /* as the option lists them */
    sem_init(&requests, false, 0);
    if (options.report_signal)
        signals_set_action(numbers[options.report_signal],
                           &(struct sigaction){.sa_handler = request, .sa_flags = SA_RESTART},
                           NULL);
}

static void *serve(void *unused)
{
    while (!engine.stopped) {
        struct timespec due;
        clock_gettime(CLOCK_REALTIME, &due);
        due.tv_sec += options.report_interval;
        bool was_asked =
            (options.report_interval ? sem_timedwait(&requests, &due) : sem_wait(&requests)) == 0;
        if (!engine.stopped)
            interim_report(options.json[0] ? NULL : "spacesan.%h.%p.json", was_asked);
    }
    return unused;
}

void snapshots_start(void)
{
    if (!options.report_signal && !options.report_interval)
        return;
    sigset_t before;
    pthread_t thread;
    signals_block_all(&before);
    if (pthread_create(&thread, NULL, serve, NULL) == 0)
        pthread_detach(thread);
    else
        engine_notice("no thread could be started for report_signal and report_interval");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
