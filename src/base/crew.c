#include "base/crew.h"

#include <stdatomic.h>

#include "base/lock.h"

enum { QUEUE_MOST = 3 };

typedef struct {
    void (*run)(void *data);
    void *data;
} Job;

struct Crew {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    unsigned size;
    unsigned load;  /* jobs waiting or running, plus the leader unless it is in crew_wait() */
    unsigned brief; /* running jobs that are no crew_for() */
    Job *jobs;
    atomic_size_t waiting;
    pthread_t *threads;
    unsigned started;
    bool closing;
};

Crew *crew_new(unsigned size)
{
    Crew *crew = g_new0(Crew, 1);
    pthread_mutex_init(&crew->mutex, NULL);
    pthread_cond_init(&crew->changed, NULL);
    crew->size = size;
    crew->load = 1;
    crew->jobs = g_new(Job, size + QUEUE_MOST);
    crew->threads = g_new(pthread_t, size);
    return crew;
}

void crew_free(Crew *crew)
{
    crew_wait(crew);
    pthread_mutex_lock(&crew->mutex);
    crew->closing = true;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->mutex);
    for (unsigned i = 0; i < crew->started; i++)
        pthread_join(crew->threads[i], NULL);
    g_free(crew->threads);
    g_free(crew->jobs);
    g_free(crew);
}

unsigned crew_size(const Crew *crew)
{
    return crew->size;
}

static void loop_run(void *data);

/* With the mutex held: runs one job, or sleeps until something changes. */
static void crew_step(Crew *crew)
{
    if (crew->waiting == 0) {
        pthread_cond_wait(&crew->changed, &crew->mutex);
        return;
    }
    Job job = crew->jobs[--crew->waiting];
    crew->brief += job.run != loop_run;
    pthread_mutex_unlock(&crew->mutex);
    job.run(job.data);
    pthread_mutex_lock(&crew->mutex);
    crew->brief -= job.run != loop_run;
    if (--crew->load == 0)
        pthread_cond_broadcast(&crew->changed);
}

static void *crew_serve(void *data)
{
    Crew *crew = data;
    LOCK(&crew->mutex);
    while (!crew->closing) {
        crew_step(crew);
        pthread_mutex_unlock(&crew->mutex);
        linger(&crew->waiting, 0);
        pthread_mutex_lock(&crew->mutex);
    }
    return NULL;
}

static bool crew_start_thread(Crew *crew)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, CREW_STACK_SIZE);
    bool started =
        pthread_create(&crew->threads[crew->started], &attributes, crew_serve, crew) == 0;
    pthread_attr_destroy(&attributes);
    crew->started += started;
    return started;
}

bool crew_offer(Crew *crew, void (*job)(void *data), void *data)
{
    LOCK(&crew->mutex);
    if (crew->load >= crew->size + (crew->brief > 0 ? QUEUE_MOST : 0))
        return false;
    if (crew->load > crew->started && crew->load < crew->size && !crew_start_thread(crew))
        return false;
    crew->load++;
    crew->jobs[crew->waiting++] = (Job){job, data};
    pthread_cond_signal(&crew->changed);
    return true;
}

void crew_wait(Crew *crew)
{
    LOCK(&crew->mutex);
    crew->load--;
    while (crew->load > 0)
        crew_step(crew);
    crew->load++;
}

typedef struct {
    void (*work)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;
} Loop;

static void loop_run(void *data)
{
    Loop *loop = data;
    for (size_t i = loop->next++; i < loop->count; i = loop->next++)
        loop->work(loop->data, i);
}

void crew_for(Crew *crew, size_t count, void (*work)(void *data, size_t index), void *data)
{
    Loop loop = {work, data, count, 0};
    crew_wait(crew);
    for (size_t helpers = 1; helpers < count && crew_offer(crew, loop_run, &loop);)
        helpers++;
    loop_run(&loop);
    crew_wait(crew);
}
