#include "cli/watcher.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

enum { BAR_WIDTH = 30, BAR_DELAY = G_USEC_PER_SEC, BAR_PERIOD_NS = 100000000 };
enum { STACK_SIZE = 2 << 20 };

/* The signal that wakes the thread so that it stops. It is ignored by default, so a stray one is
 * harmless. */
#define WAKE SIGURG

struct CliWatcher {
    T2pConversion *conversion;
    bool show_progress, drawn, started;
    sigset_t signals;
    pthread_t thread;
    atomic_bool stopping;
};

void die_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

static void draw(CliWatcher *watcher)
{
    const char *step;
    double done = t2p_conversion_progress(watcher->conversion, &step);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r%-10s [%s] %3d%%", step, bar, (int)(100 * done));
    watcher->drawn = true;
}

static void erase(const CliWatcher *watcher)
{
    if (watcher->drawn)
        fputs("\r\033[K", stderr);
}

static void *watch(void *data)
{
    CliWatcher *watcher = data;
    gint64 start = g_get_monotonic_time();
    while (!watcher->stopping) {
        int number = sigtimedwait(&watcher->signals, NULL,
                                  &(struct timespec){.tv_sec = 0, .tv_nsec = BAR_PERIOD_NS});
        if (number > 0 && number != WAKE) {
            t2p_conversion_abandon(watcher->conversion);
            erase(watcher);
            die_by_signal(number);
        }
        if (watcher->show_progress && g_get_monotonic_time() - start >= BAR_DELAY)
            draw(watcher);
    }
    erase(watcher);
    return NULL;
}

CliWatcher *watcher_start(T2pConversion *conversion, gboolean show_progress)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
    CliWatcher *watcher = g_new(CliWatcher, 1);
    *watcher = (CliWatcher){.conversion = conversion, .show_progress = show_progress};
    sigemptyset(&watcher->signals);
    sigaddset(&watcher->signals, WAKE);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction action;
        /* Signals that were ignored at startup, as under nohup, stay ignored. */
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watcher->signals, fatal[i]);
    }
    pthread_sigmask(SIG_BLOCK, &watcher->signals, NULL);
    /* The default stack size follows `ulimit -s`, which can exceed `ulimit -v`. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    watcher->started = pthread_create(&watcher->thread, &attributes, watch, watcher) == 0;
    pthread_attr_destroy(&attributes);
    if (!watcher->started)
        pthread_sigmask(SIG_UNBLOCK, &watcher->signals, NULL);
    return watcher;
}

void watcher_stop(CliWatcher *watcher)
{
    watcher->stopping = true;
    if (watcher->started) {
        pthread_kill(watcher->thread, WAKE);
        pthread_join(watcher->thread, NULL);
    }
    pthread_sigmask(SIG_UNBLOCK, &watcher->signals, NULL);
    g_free(watcher);
}
