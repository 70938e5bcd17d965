#include "base/errands.h"

#include "base/lock.h"

struct Errands {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    Crew *crew;
    GQueue queue;
    unsigned helpers;
};

Errands *errands_new(Crew *crew)
{
    Errands *errands = g_new(Errands, 1);
    *errands = (Errands){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .crew = crew};
    return errands;
}

void errands_free(Errands *errands)
{
    pthread_mutex_lock(&errands->mutex);
    while (errands->helpers > 0)
        pthread_cond_wait(&errands->changed, &errands->mutex);
    pthread_mutex_unlock(&errands->mutex);
    g_free(errands);
}

/* With the mutex held. */
static void run_queued(Errands *errands, Errand *errand)
{
    g_queue_unlink(&errands->queue, &errand->link);
    errand->state = ERRAND_RUNNING;
    pthread_mutex_unlock(&errands->mutex);
    errand->run(errand->data);
    pthread_mutex_lock(&errands->mutex);
    errand->state = ERRAND_DONE;
    pthread_cond_broadcast(&errands->changed);
}

static void help(void *data)
{
    Errands *errands = data;
    LOCK(&errands->mutex);
    while (errands->queue.head)
        run_queued(errands, errands->queue.head->data);
    errands->helpers--;
    pthread_cond_broadcast(&errands->changed);
}

bool errands_add(Errands *errands, Errand *errand)
{
    LOCK(&errands->mutex);
    errand->state = ERRAND_QUEUED;
    errand->link.data = errand;
    g_queue_push_tail_link(&errands->queue, &errand->link);
    bool offered = crew_offer(errands->crew, help, errands);
    errands->helpers += offered;
    return offered;
}

void errands_await(Errands *errands, Errand *errand)
{
    LOCK(&errands->mutex);
    while (errand->state != ERRAND_DONE) {
        if (errand->state == ERRAND_QUEUED)
            run_queued(errands, errand);
        else if (errands->queue.head)
            run_queued(errands, errands->queue.head->data);
        else
            pthread_cond_wait(&errands->changed, &errands->mutex);
    }
}
