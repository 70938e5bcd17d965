/* What the table of events calls. Each acts on the rank's current event. */
#ifndef READ_STARPU_HANDLERS_H
#define READ_STARPU_HANDLERS_H

#include "read/starpu/events.h"

/* threads.c */
void on_worker_init_start(Rank *rank);
void on_worker_init_end(Rank *rank);
void on_worker_end(Rank *rank);
void on_worker_set(Rank *rank);
void on_driver_set(Rank *rank);
void on_sleep_start(Rank *rank);
void on_sleep_end(Rank *rank);
void on_executing(Rank *rank);
void on_parallel_sync(Rank *rank);
void on_thread_nest(Rank *rank);
void on_callback_1_3(Rank *rank);
void on_scheduling_1_3(Rank *rank);

/* tasks.c */
void on_task_submit(Rank *rank);
void on_task_name(Rank *rank);
void on_task_colour(Rank *rank);
void on_task_line(Rank *rank);
void on_model_name(Rank *rank);
void on_task_exclude(Rank *rank);
void on_dependency(Rank *rank);
void on_end_dependency(Rank *rank);
void on_task_recursive(Rank *rank);
void on_recursive_submit(Rank *rank);
void on_tag(Rank *rank);
void on_tag_dependency(Rank *rank);
void on_tag_done(Rank *rank);
void on_wait_for_all(Rank *rank);
void on_papi_value(Rank *rank);

/* bodies.c */
void on_body_start(Rank *rank);
void on_buffer(Rank *rank);
void on_buffer_numa(Rank *rank);
void on_buffer_description(Rank *rank);
void on_body_details(Rank *rank);
void on_body_end(Rank *rank);

/* scheduler.c */
void on_task_count(Rank *rank);
void on_job_push(Rank *rank);
void on_job_pop(Rank *rank);
void on_work_stealing(Rank *rank);
void on_component_new(Rank *rank);
void on_component_connect(Rank *rank);
void on_component_move(Rank *rank);

/* data.c */
void on_data_register(Rank *rank);
void on_data_unregister(Rank *rank);
void on_data_name(Rank *rank);
void on_data_coordinates(Rank *rank);
void on_data_owner(Rank *rank);
void on_data_tag(Rank *rank);
void on_wont_use(Rank *rank);

/* memory.c */
void on_new_memory_node(Rank *rank);
void on_memory_used(Rank *rank);
void on_memory_start(Rank *rank);
void on_memory_end(Rank *rank);
void on_data_state(Rank *rank);
void on_data_request(Rank *rank);
void on_copy_start(Rank *rank);
void on_copy_end(Rank *rank);
void on_async_copy(Rank *rank);

/* mpi.c */
void on_mpi_start(Rank *rank);
void on_mpi_stop(Rank *rank);
void on_mpi_barrier(Rank *rank);
void on_mpi_set(Rank *rank);
void on_mpi_show(Rank *rank);
void on_mpi_nest(Rank *rank);
void on_mpi_message(Rank *rank);
void on_checkpoint(Rank *rank);

/* marks.c */
void on_user_event(Rank *rank);
void on_text_event(Rank *rank);
void on_thread_event(Rank *rank);
void on_set_profiling(Rank *rank);
void on_other_event(Rank *rank);

#endif
