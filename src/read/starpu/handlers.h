/* The handlers that the table in events.c lists, by the file that defines them. Each acts on the
 * interpreter's current event, on the thread of its shard. */
#ifndef READ_STARPU_HANDLERS_H
#define READ_STARPU_HANDLERS_H

#include "read/starpu/events.h"

/* threads.c */
void on_worker_init_start(StarpuInterpreter *interpreter);
void on_worker_init_end(StarpuInterpreter *interpreter);
void on_worker_end(StarpuInterpreter *interpreter);
void on_worker_set(StarpuInterpreter *interpreter);
void on_driver_set(StarpuInterpreter *interpreter);
void on_sleep_start(StarpuInterpreter *interpreter);
void on_sleep_end(StarpuInterpreter *interpreter);
void on_executing(StarpuInterpreter *interpreter);
void on_parallel_sync(StarpuInterpreter *interpreter);
void on_thread_nest(StarpuInterpreter *interpreter);
void on_callback_1_3(StarpuInterpreter *interpreter);
void on_scheduling_1_3(StarpuInterpreter *interpreter);

/* tasks.c */
void on_task_submit(StarpuInterpreter *interpreter);
void on_task_name(StarpuInterpreter *interpreter);
void on_task_colour(StarpuInterpreter *interpreter);
void on_task_line(StarpuInterpreter *interpreter);
void on_model_name(StarpuInterpreter *interpreter);
void on_task_exclude(StarpuInterpreter *interpreter);
void on_dependency(StarpuInterpreter *interpreter);
void on_end_dependency(StarpuInterpreter *interpreter);
void on_task_recursive(StarpuInterpreter *interpreter);
void on_recursive_submit(StarpuInterpreter *interpreter);
void on_tag(StarpuInterpreter *interpreter);
void on_tag_dependency(StarpuInterpreter *interpreter);
void on_tag_done(StarpuInterpreter *interpreter);
void on_wait_for_all(StarpuInterpreter *interpreter);
void on_papi_value(StarpuInterpreter *interpreter);

/* bodies.c */
void on_body_start(StarpuInterpreter *interpreter);
void on_buffer(StarpuInterpreter *interpreter);
void on_buffer_numa(StarpuInterpreter *interpreter);
void on_buffer_description(StarpuInterpreter *interpreter);
void on_body_details(StarpuInterpreter *interpreter);
void on_body_end(StarpuInterpreter *interpreter);

/* scheduler.c */
void on_task_count(StarpuInterpreter *interpreter);
void on_job_push(StarpuInterpreter *interpreter);
void on_job_pop(StarpuInterpreter *interpreter);
void on_work_stealing(StarpuInterpreter *interpreter);
void on_component_new(StarpuInterpreter *interpreter);
void on_component_connect(StarpuInterpreter *interpreter);
void on_component_move(StarpuInterpreter *interpreter);

/* data.c */
void on_data_register(StarpuInterpreter *interpreter);
void on_data_unregister(StarpuInterpreter *interpreter);
void on_data_name(StarpuInterpreter *interpreter);
void on_data_coordinates(StarpuInterpreter *interpreter);
void on_data_owner(StarpuInterpreter *interpreter);
void on_data_tag(StarpuInterpreter *interpreter);
void on_wont_use(StarpuInterpreter *interpreter);

/* memory.c */
void on_new_memory_node(StarpuInterpreter *interpreter);
void on_memory_used(StarpuInterpreter *interpreter);
void on_memory_start(StarpuInterpreter *interpreter);
void on_memory_end(StarpuInterpreter *interpreter);
void on_data_state(StarpuInterpreter *interpreter);
void on_data_request(StarpuInterpreter *interpreter);
void on_copy_start(StarpuInterpreter *interpreter);
void on_copy_end(StarpuInterpreter *interpreter);
void on_async_copy(StarpuInterpreter *interpreter);

/* mpi.c */
void on_mpi_start(StarpuInterpreter *interpreter);
void on_mpi_stop(StarpuInterpreter *interpreter);
void on_mpi_barrier(StarpuInterpreter *interpreter);
void on_mpi_set(StarpuInterpreter *interpreter);
void on_mpi_show(StarpuInterpreter *interpreter);
void on_mpi_nest(StarpuInterpreter *interpreter);
void on_mpi_message(StarpuInterpreter *interpreter);
void on_checkpoint(StarpuInterpreter *interpreter);

/* point_events.c */
void on_user_event(StarpuInterpreter *interpreter);
void on_text_event(StarpuInterpreter *interpreter);
void on_thread_event(StarpuInterpreter *interpreter);
void on_set_profiling(StarpuInterpreter *interpreter);
void on_other_event(StarpuInterpreter *interpreter);

#endif
