/* The handler only wakes the thread. */
#include "shim/delivery/snapshots.h"

#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/host/address_space.h"
#include "shim/delivery/interim.h"
#include "shim/loader/real_signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static sem_t requests;

static void request(int number)
{
    (void)number;
    sem_post(&requests);
}

void snapshots_set_up(void)
{
    /* In the order in which the option lists them. */
    static const int numbers[] = {0, SIGUSR1, SIGUSR2, SIGHUP, SIGQUIT, SIGURG};
    sem_init(&requests, false, 0);
    if (options.report_signal)
        signals_set_action(numbers[options.report_signal],
                           &(struct sigaction){.sa_handler = request, .sa_flags = SA_RESTART},
                           NULL);
}

/* A main thread that has left by pthread_exit still counts. */
static bool is_last_thread(void)
{
    char text[2048] = {0};
    int file = host_main_thread_is_gone() ? host_open_own("status") : -1;
    if (file < 0)
        return false;
    bool is_last = read(file, text, sizeof text - 1) > 0 && strstr(text, "\nThreads:\t2\n");
    close(file);
    return is_last;
}

/* Wakes each second, since this thread must not keep the process alive. */
static void *serve(void *unused)
{
    for (long seconds = 0; !tracking.stopped && !is_last_thread();) {
        struct timespec due;
        clock_gettime(CLOCK_REALTIME, &due);
        due.tv_sec++;
        bool was_asked = sem_timedwait(&requests, &due) == 0;
        if ((was_asked || ++seconds == options.report_interval) && !tracking.stopped) {
            interim_report(options.json[0] ? NULL : "spacesan.%h.%p.json", was_asked);
            seconds = 0;
        }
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
        tracking_notice("no thread could be started for report_signal and report_interval");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
