#include "read/starpu/events.h"

#include "read/starpu/handlers.h"
#include "read/starpu/types.h"

#define LOCK_FIELDS "line tid $file"

typedef struct {
    uint32_t code;
    const char *name, *fields; /* see FxtMeaning */
    void (*handle)(StarpuInterpreter *interpreter);
    StarpuState state;
    StarpuTypeId type;
} StarpuEventRow;

/* As in 1.4. A word that other versions add at the end of a record is named here too. */
static const StarpuEventRow common[] = {
    {0x5100, "worker_init_start", "@kind -worker device node -binding sync tid",
     on_worker_init_start, 0, 0},
    {0x5101, "worker_init_end", "tid -worker", on_worker_init_end, 0, 0},
    {0x5102, "start_codelet_body", "job context -worker -node", on_body_start, 0, 0},
    {0x5103, "end_codelet_body", "job size @footprint -worker tid $arch", on_body_end, 0, 0},
    {0x5104, "job_push", "job -priority tid", on_job_push, 0, 0},
    {0x5105, "job_pop", "job -priority tid", on_job_pop, 0, 0},
    {0x5106, "update_task_cnt", "count tid", on_task_count, 0, 0},
    {0x5107, "start_fetch_input_on_tid", "@task tid", on_driver_set, STATE_FETCHING, 0},
    {0x5108, "end_fetch_input_on_tid", "@task tid", on_driver_set, STATE_OVERHEAD, 0},
    {0x5109, "start_push_output_on_tid", "@task tid", on_driver_set, STATE_PUSHING, 0},
    {0x5110, "end_push_output_on_tid", "@task tid", on_driver_set, STATE_OVERHEAD, 0},
    {0x5111, "tag", "@tag job", on_tag, 0, 0},
    {0x5112, "tag_deps", "@child @parent", on_tag_dependency, 0, 0},
    {0x5113, "task_deps", "predecessor job type has_label $label", on_dependency, 0, 0},
    {0x5114, "data_copy", "source destination size", NULL, 0, 0},
    {0x5115, "work_stealing", "-thief -victim", on_work_stealing, 0, 0},
    {0x5116, "worker_deinit_start", "tid", on_driver_set, STATE_DEINITIALIZING, 0},
    {0x5117, "worker_deinit_end", "@kind tid", on_worker_end, 0, 0},
    {0x5118, "worker_sleep_start", "tid", on_sleep_start, 0, 0},
    {0x5119, "worker_sleep_end", "tid", on_sleep_end, 0, 0},
    {0x511a, "task_submit", "job -iteration -subiteration order -priority type tid", on_task_submit,
     0, 0},
    {0x511b, "codelet_data_handle", "job @handle size mode -nodes", on_buffer, 0, 0},
    {0x511c, "model_name", "job tid $name", on_model_name, 0, 0},
    {0x511d, "data_name", "@handle $name", on_data_name, 0, 0},
    {0x511e, "data_coordinates", "@handle count x y z", on_data_coordinates, 0, 0},
    {0x511f, "handle_data_unregister", "@handle", on_data_unregister, 0, 0},
    {0x5120, "codelet_data_handle_numa_access", "job buffer -nodes", on_buffer_numa, 0, 0},
    {0x5122, "new_mem_node", "node tid", on_new_memory_node, 0, 0},
    {0x5123, "start_callback", "@job tid", on_thread_nest, STATE_CALLBACK, 0},
    {0x5124, "end_callback", "@job tid", on_thread_nest, 0, 0},
    {0x5125, "task_done", "job tid", NULL, 0, 0},
    {0x5126, "tag_done", "@tag tid has_name $name", on_tag_done, 0, 0},
    {0x5127, "start_alloc", "node tid size @handle prefetch", on_memory_start, STATE_ALLOCATING,
     EVENT_ALLOCATE},
    {0x5128, "end_alloc", "node tid @handle -result", on_memory_end, 0, EVENT_ALLOCATE_END},
    {0x5129, "start_alloc_reuse", "node tid size @handle prefetch", on_memory_start, STATE_REUSING,
     EVENT_REUSE},
    {0x512a, "used_mem", "node bytes tid", on_memory_used, 0, 0},
    {0x512b, "task_name", "job tid $name", on_task_name, 0, 0},
    {0x512c, "data_wont_use", "@handle order job tid", on_wont_use, 0, 0},
    {0x512d, "task_color", "job @colour tid", on_task_colour, 0, 0},
    {0x512e, "data_doing_wont_use", "@handle", on_data_state, 0, EVENT_WONT_USE},
    {0x512f, "task_line", "job line $file", on_task_line, 0, 0},
    {0x5130, "end_alloc_reuse", "node tid @handle -result", on_memory_end, 0, EVENT_REUSE_END},
    {0x5131, "start_memreclaim", "node prefetch tid", on_memory_start, STATE_RECLAIMING, 0},
    {0x5132, "end_memreclaim", "node prefetch tid", on_memory_end, 0, 0},
    {0x5133, "start_driver_copy", "source destination size id prefetch @handle", on_copy_start, 0,
     0},
    {0x5134, "end_driver_copy", "source destination size id prefetch", on_copy_end, 0, 0},
    {0x5135, "start_driver_copy_async", "source destination", on_async_copy, STATE_COPYING_ASYNC,
     EVENT_ASYNC_COPY},
    {0x5136, "end_driver_copy_async", "source destination", on_async_copy, 0, EVENT_ASYNC_COPY_END},
    {0x5137, "start_progress_on_tid", "node tid", on_driver_set, STATE_PROGRESSING, 0},
    {0x5138, "end_progress_on_tid", "node tid", on_driver_set, STATE_OVERHEAD, 0},
    {0x5139, "user_event", "code tid", on_user_event, 0, 0},
    {0x513a, "set_profiling", "status tid", on_set_profiling, 0, 0},
    {0x513b, "task_wait_for_all", "", on_wait_for_all, 0, 0},
    {0x513c, "event", "$text", on_text_event, 0, 0},
    {0x513d, "thread_event", "tid $text", on_thread_event, 0, 0},
    {0x513e, "codelet_details", "context size @footprint kiloflops @tag -worker job tid",
     on_body_details, 0, 0},
    {0x513f, "codelet_data", "-worker $description", on_buffer_description, 0, 0},
    {0x5140, "locking_mutex", LOCK_FIELDS, NULL, 0, 0},
    {0x5141, "mutex_locked", LOCK_FIELDS, NULL, 0, 0},
    {0x5142, "unlocking_mutex", LOCK_FIELDS, NULL, 0, 0},
    {0x5143, "mutex_unlocked", LOCK_FIELDS, NULL, 0, 0},
    {0x5144, "trylock_mutex", LOCK_FIELDS, NULL, 0, 0},
    {0x5145, "rdlocking_rwlock", LOCK_FIELDS, NULL, 0, 0},
    {0x5146, "rwlock_rdlocked", LOCK_FIELDS, NULL, 0, 0},
    {0x5147, "wrlocking_rwlock", LOCK_FIELDS, NULL, 0, 0},
    {0x5148, "rwlock_wrlocked", LOCK_FIELDS, NULL, 0, 0},
    {0x5149, "unlocking_rwlock", LOCK_FIELDS, NULL, 0, 0},
    {0x514a, "rwlock_unlocked", LOCK_FIELDS, NULL, 0, 0},
    {0x514b, "locking_spinlock", LOCK_FIELDS, NULL, 0, 0},
    {0x514c, "spinlock_locked", LOCK_FIELDS, NULL, 0, 0},
    {0x514d, "unlocking_spinlock", LOCK_FIELDS, NULL, 0, 0},
    {0x514e, "spinlock_unlocked", LOCK_FIELDS, NULL, 0, 0},
    {0x514f, "trylock_spinlock", LOCK_FIELDS, NULL, 0, 0},
    {0x5150, "cond_wait_begin", LOCK_FIELDS, NULL, 0, 0},
    {0x5151, "cond_wait_end", LOCK_FIELDS, NULL, 0, 0},
    {0x5152, "memory_full", "size tid", NULL, 0, 0},
    {0x5153, "data_load", "-worker size tid", NULL, 0, 0},
    {0x5154, "start_unpartition_on_tid", "node tid @handle", on_driver_set, STATE_UNPARTITIONING,
     0},
    {0x5155, "end_unpartition_on_tid", "node tid @handle", on_driver_set, STATE_OVERHEAD, 0},
    {0x5156, "start_free", "node tid size @handle", on_memory_start, STATE_FREEING, EVENT_FREE},
    {0x5157, "end_free", "node tid @handle", on_memory_end, 0, EVENT_FREE_END},
    {0x5158, "start_writeback", "node tid @handle", on_memory_start, STATE_WRITING_BACK,
     EVENT_WRITE_BACK},
    {0x5159, "end_writeback", "node tid @handle", on_memory_end, 0, EVENT_WRITE_BACK_END},
    {0x515a, "sched_component_push_prio", "tid -worker tasks length", NULL, 0, 0},
    {0x515b, "sched_component_pop_prio", "tid -worker tasks length", NULL, 0, 0},
    {0x515c, "start_writeback_async", "node tid", on_memory_start, STATE_WRITING_BACK_ASYNC, 0},
    {0x515d, "end_writeback_async", "node tid", on_memory_end, 0, 0},
    {0x5160, "hypervisor_begin", "tid", on_thread_nest, STATE_HYPERVISOR, 0},
    {0x5161, "hypervisor_end", "tid", on_thread_nest, 0, 0},
    {0x5162, "barrier_wait_begin", LOCK_FIELDS, NULL, 0, 0},
    {0x5163, "barrier_wait_end", LOCK_FIELDS, NULL, 0, 0},
    {0x5164, "worker_scheduling_start", "tid", on_driver_set, STATE_SCHEDULING, 0},
    {0x5165, "worker_scheduling_end", "tid", on_driver_set, STATE_OVERHEAD, 0},
    {0x5166, "worker_scheduling_push", "tid", on_thread_nest, STATE_SCHEDULING, 0},
    {0x5167, "worker_scheduling_pop", "tid", on_thread_nest, 0, 0},
    {0x5168, "start_executing", "tid job", on_executing, STATE_EXECUTING, 0},
    {0x5169, "end_executing", "tid job", on_executing, STATE_OVERHEAD, 0},
    {0x516a, "sched_component_new", "@component $name", on_component_new, 0, 0},
    {0x516b, "sched_component_connect", "@parent @child", on_component_connect, 0, 0},
    {0x516c, "sched_component_push", "tid @from @to @task -priority", on_component_move, 0, 0},
    {0x516d, "sched_component_pull", "tid @from @to @task -priority", on_component_move, 0, 0},
    {0x516e, "task_submit_start", "tid", on_thread_nest, STATE_SUBMITTING, 0},
    {0x516f, "task_submit_end", "tid", on_thread_nest, 0, 0},
    {0x5170, "task_build_start", "tid", on_thread_nest, STATE_BUILDING, 0},
    {0x5171, "task_build_end", "tid", on_thread_nest, 0, 0},
    {0x5172, "task_mpi_decode_start", "tid", on_thread_nest, STATE_MPI_DECODING, 0},
    {0x5173, "task_mpi_decode_end", "tid", on_thread_nest, 0, 0},
    {0x5174, "task_mpi_pre_start", "tid", on_thread_nest, STATE_MPI_PREPARING, 0},
    {0x5175, "task_mpi_pre_end", "tid", on_thread_nest, 0, 0},
    {0x5176, "task_mpi_post_start", "tid", on_thread_nest, STATE_MPI_FINISHING, 0},
    {0x5177, "task_mpi_post_end", "tid", on_thread_nest, 0, 0},
    {0x5178, "task_wait_start", "job tid", on_thread_nest, STATE_WAITING, 0},
    {0x5179, "task_wait_end", "tid", on_thread_nest, 0, 0},
    {0x517a, "task_wait_for_all_start", "tid", on_thread_nest, STATE_WAITING_ALL, 0},
    {0x517b, "task_wait_for_all_end", "tid", on_thread_nest, 0, 0},
    {0x517c, "handle_data_register", "@handle size -max_size -home $description", on_data_register,
     0, 0},
    {0x517e, "start_fetch_input", "@task -worker", on_worker_set, STATE_FETCHING, 0},
    {0x517f, "end_fetch_input", "@task -worker", on_worker_set, STATE_OVERHEAD, 0},
    {0x5180, "task_throttle_start", "tid", on_thread_nest, STATE_THROTTLING, 0},
    {0x5181, "task_throttle_end", "tid", on_thread_nest, 0, 0},
    {0x5182, "data_state_invalid", "@handle node", on_data_state, 0, EVENT_INVALID},
    {0x5183, "data_state_owner", "@handle node", on_data_state, 0, EVENT_OWNER},
    {0x5184, "data_state_shared", "@handle node", on_data_state, 0, EVENT_SHARED},
    {0x5185, "data_request_created", "-source -destination -priority @handle prefetch @request",
     on_data_request, 0, 0},
    {0x5186, "papi_task_event_value", "@event job -value", on_papi_value, 0, 0},
    {0x5187, "task_exclude_from_dag", "job excluded", on_task_exclude, 0, 0},
    {0x5188, "task_end_dep", "predecessor job", on_end_dependency, 0, 0},
    {0x5189, "task_bubble", "job is_bubble parent", on_task_recursive, 0, 0},
    {0x518a, "start_parallel_sync", "tid job", on_parallel_sync, STATE_PARALLEL_SYNC, 0},
    {0x518b, "end_parallel_sync", "tid job", on_parallel_sync, 0, 0},
    {0x518c, "task_recursive_submit", "job level parent", on_recursive_submit, 0, 0},
    {0x5201, "mpi_start", "rank size tid", on_mpi_start, 0, 0},
    {0x5202, "mpi_stop", "rank size tid", on_mpi_stop, 0, 0},
    {0x5203, "mpi_barrier", "rank size key time tid", on_mpi_barrier, 0, 0},
    {0x5204, "mpi_isend_submit_begin", "-peer -tag size tid", on_mpi_message, STATE_SEND_SUBMITTED,
     0},
    {0x5205, "mpi_isend_submit_end", "@type -peer -tag size -job_before @handle -priority tid",
     on_mpi_message, STATE_PROCESSING, 0},
    {0x5206, "mpi_irecv_submit_begin", "-peer -tag tid", on_mpi_set, STATE_RECEIVE_SUBMITTED, 0},
    {0x5207, "mpi_irecv_submit_end", "-peer -tag tid", on_mpi_set, STATE_PROCESSING, 0},
    {0x5208, "mpi_isend_complete_begin", "-peer -tag size tid", on_mpi_set, STATE_SEND_COMPLETED,
     0},
    {0x5209, "mpi_isend_complete_end", "-peer -tag size tid", on_mpi_set, STATE_PROCESSING, 0},
    {0x520a, "mpi_irecv_complete_begin", "-peer -tag tid", on_mpi_set, STATE_RECEIVE_COMPLETED, 0},
    {0x520b, "mpi_irecv_complete_end", "-peer -tag tid", on_mpi_set, STATE_PROCESSING, 0},
    {0x520c, "mpi_sleep_begin", "tid", on_mpi_set, STATE_SLEEPING, 0},
    {0x520d, "mpi_sleep_end", "tid", on_mpi_set, STATE_POLLING, 0},
    {0x520e, "mpi_dtesting_begin", "tid", on_mpi_set, STATE_DETACHED_TESTING, 0},
    {0x520f, "mpi_dtesting_end", "tid", on_mpi_set, STATE_PROCESSING, 0},
    {0x5210, "mpi_utesting_begin", "-peer -tag tid", on_mpi_set, STATE_USER_TESTING, 0},
    {0x5211, "mpi_utesting_end", "-peer -tag tid", on_mpi_set, STATE_PROCESSING, 0},
    {0x5212, "mpi_uwait_begin", "-peer -tag tid", on_mpi_set, STATE_USER_WAITING, 0},
    {0x5213, "mpi_uwait_end", "-peer -tag tid", on_mpi_set, STATE_PROCESSING, 0},
    {0x5214, "mpi_polling_begin", "tid", on_mpi_show, STATE_POLLING, 0},
    {0x5215, "mpi_polling_end", "tid", on_mpi_show, STATE_PROCESSING, 0},
    {0x5216, "mpi_driver_run_begin", "tid", on_mpi_show, STATE_DRIVER_RUN, 0},
    {0x5217, "mpi_driver_run_end", "tid", on_mpi_show, STATE_POLLING, 0},
    {0x5218, "mpi_data_set_tag", "@handle -tag tid", on_data_tag, 0, 0},
    {0x5219, "mpi_irecv_numa_node", "-peer -job -nodes tid", on_mpi_message, 0, 0},
    {0x521a, "mpi_data_set_rank", "@handle -rank tid", on_data_owner, 0, 0},
    {0x521b, "mpi_irecv_terminated", "-peer -tag -job_after tid @handle", on_mpi_message, 0, 0},
    {0x521c, "mpi_isend_terminated", "-peer -tag tid @handle", NULL, 0, 0},
    {0x521d, "mpi_testing_detached_begin", "tid", on_mpi_nest, STATE_TESTING_DETACHED, 0},
    {0x521e, "mpi_testing_detached_end", "tid", on_mpi_nest, 0, 0},
    {0x521f, "mpi_test_begin", "-peer -tag tid", on_mpi_nest, STATE_MPI_TEST, 0},
    {0x5220, "mpi_test_end", "-peer -tag tid", on_mpi_nest, 0, 0},
    {0x5221, "mpi_isend_numa_node", "-peer -job -nodes tid", on_mpi_message, 0, 0},
    {0x5222, "mpi_checkpoint_begin", "instance domain tid", on_checkpoint, 0,
     EVENT_CHECKPOINT_BEGIN},
    {0x5223, "mpi_checkpoint_end", "instance domain tid", on_checkpoint, 0, EVENT_CHECKPOINT_END},
};

static const StarpuEventRow changes_1_3[] = {
    {0x5120, "user_defined_start", "tid", NULL, 0, 0},
    {0x5121, "user_defined_end", "tid", NULL, 0, 0},
    {0x5123, "start_callback", "@job tid", on_callback_1_3, STATE_CALLBACK, 0},
    {0x5124, "end_callback", "@job tid", on_callback_1_3, 0, 0},
    {0x5160, "hypervisor_begin", "tid", on_callback_1_3, STATE_HYPERVISOR, 0},
    {0x5161, "hypervisor_end", "tid", on_callback_1_3, 0, 0},
    {0x5166, "worker_scheduling_push", "tid", on_scheduling_1_3, STATE_SCHEDULING, 0},
    {0x5167, "worker_scheduling_pop", "tid", on_scheduling_1_3, 0, 0},
};

static const StarpuEventRow changes_master[] = {
    {0x5189, "recursive_task", "job is_recursive parent", on_task_recursive, 0, 0},
};

/* The words of the records whose layout is not that of 1.4. */
static const struct {
    StarpuProbeLayout layout;
    uint32_t code;
    const char *fields;
} other_layouts[] = {
    {BODY_WITH_NAME, 0x5102, "job context -worker -node has_name $name"},
    {BODY_WITH_TID, 0x5102, "job context -worker -node tid no_body"},
    {BODY_WITH_TID, 0x5103, "job size @footprint -worker tid no_body $arch"},
    {BODY_WITH_TID, 0x513f, "-worker tid $description"},
    {NAME_WITH_FLAGS, 0x512b, "job tid excluded has_name $name"},
    {NAME_WITH_FLAGS, 0x511c, "job $name"},
    {NAME_PLAIN, 0x512b, "job $name"},
    {NAME_PLAIN, 0x511c, "job $name"},
    {REGISTER_PLAIN, 0x517c, "@handle size -home $description"},
    {REGISTER_WITH_PARENT, 0x517c, "@handle size -max_size -home @parent $description"},
    {BARRIER_PLAIN, 0x5203, "rank size key tid"},
    {SEND_PLAIN, 0x5205, "-peer -tag size -job_before tid"},
    {SEND_HANDLE_LAST, 0x5205, "-peer -tag size -job_before tid @handle"},
    {SEND_TID_LAST, 0x5205, "-peer -tag size -job_before @handle tid"},
    {SEND_WITH_NUMA, 0x5205, "@type -peer -tag size -job_before @handle -priority -nodes tid"},
    {SEND_WITH_TWO_JOBS, 0x5205,
     "@type -peer -tag size -job_before -job_after @handle -priority tid"},
    {RECEIVE_PLAIN, 0x521b, "-peer -tag -job_after tid"},
    {RECEIVE_WITH_NUMA, 0x521b, "-peer -tag -job_after tid @handle -nodes"},
    {RECEIVE_WITH_TWO_JOBS, 0x521b, "-peer -tag -job_before -job_after @handle tid"},
};

static uint8_t word_index(const char *fields, const char *name)
{
    size_t length = strlen(name);
    for (uint8_t index = 0; *fields; index++) {
        size_t size = strcspn(fields, " ");
        if (strncmp(fields, name, length) == 0 && (size == length || *name == '$'))
            return index;
        fields += size + (fields[size] == ' ');
    }
    return ABSENT;
}

static void set_fields(StarpuEventDef *def, const char *fields)
{
    def->meaning.fields = fields;
    def->tid = word_index(fields, "tid");
    def->string = word_index(fields, "$");
}

static void formats_add(StarpuEventFormats *formats, const StarpuEventRow *entries, size_t count)
{
    for (const StarpuEventRow *entry = entries; entry < entries + count; entry++) {
        StarpuEventDef *def = &formats->events[entry->code - CODE_FIRST];
        *def = (StarpuEventDef){.meaning.name = entry->name,
                                .handle = entry->handle,
                                .state = (uint8_t)entry->state,
                                .type = (uint8_t)entry->type};
        set_fields(def, entry->fields);
    }
}

static void formats_add_layout(StarpuEventFormats *formats, StarpuProbeLayout layout)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_layouts); i++)
        if (other_layouts[i].layout == layout)
            set_fields(&formats->events[other_layouts[i].code - CODE_FIRST],
                       other_layouts[i].fields);
}

static uint8_t formats_word_index(const StarpuEventFormats *formats, uint32_t code,
                                  const char *name)
{
    return word_index(starpu_event_def(formats, code)->meaning.fields, name);
}

static StarpuMessageWords message_words(const StarpuEventFormats *formats, uint32_t code)
{
    return (StarpuMessageWords){
        .peer = formats_word_index(formats, code, "-peer"),
        .tag = formats_word_index(formats, code, "-tag"),
        .job_before = formats_word_index(formats, code, "-job_before"),
        .job_after = formats_word_index(formats, code, "-job_after"),
        .handle = formats_word_index(formats, code, "@handle"),
        .type = formats_word_index(formats, code, "@type"),
        .size = formats_word_index(formats, code, "size"),
        .priority = formats_word_index(formats, code, "-priority"),
    };
}

void starpu_formats_init(StarpuEventFormats *formats, const StarpuLayouts *layouts)
{
    *formats = (StarpuEventFormats){.revision = layouts_resolve(layouts)};
    StarpuVersion version = formats->revision.version;
    formats_add(formats, common, G_N_ELEMENTS(common));
    if (version == STARPU_1_3)
        formats_add(formats, changes_1_3, G_N_ELEMENTS(changes_1_3));
    if (version == STARPU_MASTER)
        formats_add(formats, changes_master, G_N_ELEMENTS(changes_master));
    for (StarpuProbe probe = 0; probe < PROBE_COUNT; probe++)
        formats_add_layout(formats, formats->revision.of[probe]);

    formats->start_has_name = formats_word_index(formats, CODE_BODY_START, "has_name");
    formats->start_no_body = formats_word_index(formats, CODE_BODY_START, "no_body");
    formats->end_no_body = formats_word_index(formats, CODE_BODY_END, "no_body");
    formats->name_excluded = formats_word_index(formats, CODE_TASK_NAME, "excluded");
    formats->name_has_name = formats_word_index(formats, CODE_TASK_NAME, "has_name");
    formats->data_max_size = formats_word_index(formats, CODE_DATA_REGISTER, "-max_size");
    formats->data_home = formats_word_index(formats, CODE_DATA_REGISTER, "-home");
    formats->data_parent = formats_word_index(formats, CODE_DATA_REGISTER, "@parent");
    formats->barrier_time = formats_word_index(formats, CODE_MPI_BARRIER, "time");
    formats->send = message_words(formats, CODE_SEND);
    formats->receive = message_words(formats, CODE_RECEIVE);
}

const FxtMeaning *starpu_event_meaning(const void *formats, const FxtEvent *event)
{
    const StarpuEventDef *def = starpu_event_def(formats, event->code);
    return def ? &def->meaning : NULL;
}
