#include "read/hpctoolkit/placeholders.h"

#include <inttypes.h>
#include <string.h>

enum { CODE_SIZE = 8 };

typedef struct {
    const char *name;
    Activity activity;
    /* Eight characters that take the place of an offset, most significant byte first. */
    const char *codes[2];
    const char *functions[5];
} HpcPlaceholder;

static const HpcPlaceholder placeholders[] = {
    {.name = "<idle>", .activity = ACTIVITY_IDLE},
    {.name = HPC_NO_ACTIVITY,
     .activity = ACTIVITY_IDLE,
     .codes = {"NoActvty"},
     .functions = {"hpcrun_no_activity", "NO_THREAD", "<no thread>", "GPU_IDLE"}},
    {.name = "<primary root>", .activity = ACTIVITY_TASK, .codes = {"^Primary"}},
    {.name = HPC_PARTIAL_PATHS,
     .activity = ACTIVITY_TASK,
     .codes = {"^Partial", "\0\0\0\0\0\0\0\1"}},
    {.name = HPC_UNKNOWN_PROCEDURE,
     .activity = ACTIVITY_TASK,
     .codes = {"*Unnorm ", "\0\0\0\0\0\0\0\0"}},
    {.name = "<program root>",
     .activity = ACTIVITY_TASK,
     .codes = {"| Main  "},
     .functions = {"monitor_main", "monitor_main_fence1", "monitor_main_fence2",
                   "monitor_main_fence3", "monitor_main_fence4"}},
    {.name = "<thread root>",
     .activity = ACTIVITY_TASK,
     .codes = {"| Thread"},
     .functions = {"monitor_begin_thread", "monitor_thread_fence1", "monitor_thread_fence2",
                   "monitor_thread_fence3", "monitor_thread_fence4"}},

    {"<omp idle>", ACTIVITY_IDLE, {"OMP Idle"}, {"ompt_idle_state", "ompt_idle"}},
    {"<omp overhead>", ACTIVITY_RUNTIME, {"OMPOvrHd"}, {"ompt_overhead_state", "omp_overhead"}},
    {.name = "<omp barrier wait>",
     .activity = ACTIVITY_SYNCHRONISING,
     .codes = {"OMPBarrW"},
     .functions = {"ompt_barrier_wait_state", "ompt_barrier_wait"}},
    {.name = "<omp barrier>",
     .activity = ACTIVITY_SYNCHRONISING}, /* in databases of 2019 to 2022 */
    {"<omp task wait>", ACTIVITY_WAITING, {"OMPTaskW"}, {"ompt_task_wait_state", "ompt_task_wait"}},
    {.name = "<omp mutex wait>",
     .activity = ACTIVITY_SYNCHRONISING,
     .codes = {"OMPMtexW"},
     .functions = {"ompt_mutex_wait_state", "ompt_mutex_wait"}},
    {.name = "<omp work>", .activity = ACTIVITY_TASK, .codes = {"OMP Work"}},
    {.name = "<omp expl task>", .activity = ACTIVITY_TASK, .codes = {"OMPETask"}},
    {.name = "<omp impl task>", .activity = ACTIVITY_TASK, .codes = {"OMPITask"}},
    {"<omp region unresolved>", ACTIVITY_TASK, {"OMPUresv"}, {"ompt_region_unresolved"}},
    {"<omp tgt alloc>", ACTIVITY_TASK, {"OMTAlloc"}, {"ompt_tgt_alloc"}},
    {"<omp tgt delete>", ACTIVITY_TASK, {"OMTDelte"}, {"ompt_tgt_delete"}},
    {"<omp tgt copyin>", ACTIVITY_MOVING_DATA, {"OMTCpIn "}, {"ompt_tgt_copyin"}},
    {"<omp tgt copyout>", ACTIVITY_MOVING_DATA, {"OMTCpOut"}, {"ompt_tgt_copyout"}},
    {"<omp tgt kernel>", ACTIVITY_TASK, {"OMTKernl"}, {"ompt_tgt_kernel"}},
    {"<omp tgt none>", ACTIVITY_TASK, {"OMT None"}, {"ompt_tgt_none"}},

    {"<gpu kernel>", ACTIVITY_TASK, {"GPUKernl", "GPUTrace"}, {"gpu_op_kernel", "gpu_op_trace"}},
    {.name = "<gpu kernel anonymous>", .activity = ACTIVITY_TASK, .codes = {"GPUKAnon"}},
    {"<gpu copy>", ACTIVITY_MOVING_DATA, {"GPUCp?2?"}, {"gpu_op_copy"}},
    {"<gpu copyin>", ACTIVITY_MOVING_DATA, {"GPUCpH2D"}, {"gpu_op_copyin"}},
    {"<gpu copyout>", ACTIVITY_MOVING_DATA, {"GPUCpD2H"}, {"gpu_op_copyout"}},
    {.name = "<gpu page migration>", .activity = ACTIVITY_MOVING_DATA, .codes = {"Paging.."}},
    {"<gpu alloc>", ACTIVITY_TASK, {"GPUAlloc"}, {"gpu_op_alloc"}},
    {"<gpu delete>", ACTIVITY_TASK, {"GPUDelte"}, {"gpu_op_delete"}},
    {"<gpu memset>", ACTIVITY_TASK, {"GPUMemst"}, {"gpu_op_memset"}},
    {"<gpu sync>", ACTIVITY_WAITING, {"GPU Sync"}, {"gpu_op_sync"}},
    {.name = "<gpu runtime>", .activity = ACTIVITY_RUNTIME, .codes = {"GPURunTm"}},
    {.name = "<gpu scratch alloc>", .activity = ACTIVITY_RUNTIME, .codes = {"GPUScAlc"}},
    {.name = "<gpu scratch free>", .activity = ACTIVITY_RUNTIME, .codes = {"GPUScFre"}},
    {.name = "<gpu scratch async reclaim>", .activity = ACTIVITY_RUNTIME, .codes = {"GPUARclm"}},
};

const char *hpc_placeholder_name(uint64_t offset, char buffer[HPC_PLACEHOLDER_NAME_SIZE])
{
    uint64_t big_endian = GUINT64_TO_BE(offset);
    char code[CODE_SIZE + 1] = "";
    memcpy(code, &big_endian, CODE_SIZE);
    for (size_t i = 0; i < G_N_ELEMENTS(placeholders); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(placeholders[i].codes); j++)
            if (placeholders[i].codes[j] && memcmp(code, placeholders[i].codes[j], CODE_SIZE) == 0)
                return placeholders[i].name;
    bool printable = true;
    for (size_t i = 0; i < CODE_SIZE; i++)
        printable &= g_ascii_isprint(code[i]);
    if (printable)
        g_snprintf(buffer, HPC_PLACEHOLDER_NAME_SIZE, "<placeholder %s>", g_strchomp(code));
    else
        g_snprintf(buffer, HPC_PLACEHOLDER_NAME_SIZE, "<placeholder 0x%" PRIx64 ">", offset);
    return buffer;
}

/* hpcstruct may append the module to a function's name, as in "main [app]". */
static bool is_function(const char *name, const char *function)
{
    if (!function || name[0] != function[0] || !g_str_has_prefix(name, function))
        return false;
    const char *rest = name + strlen(function);
    return *rest == '\0' || g_str_has_prefix(rest, " [");
}

const char *hpc_placeholder_rename(const char *function)
{
    for (size_t i = 0; i < G_N_ELEMENTS(placeholders); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(placeholders[i].functions); j++)
            if (is_function(function, placeholders[i].functions[j]))
                return placeholders[i].name;
    return function;
}

Activity hpc_frame_activity(const char *name)
{
    for (size_t i = 0; name[0] == '<' && i < G_N_ELEMENTS(placeholders); i++)
        if (strcmp(name, placeholders[i].name) == 0)
            return placeholders[i].activity;
    return ACTIVITY_TASK;
}
