#include "read/fxt/codes.h"

#include <glib.h>

static const struct {
    uint32_t code;
    FxtMeaning meaning;
} own[] = {
    {0x320, {"function_entry", "@address"}},
    {0x420, {"function_exit", "@address"}},
    {FXT_FLUSH_STOP, {"fut_stop_flush", ""}},
    {FXT_FLUSH_START, {"fut_start_flush", ""}},
    {0xfff6, {"fut_new_lwp", ""}},
    {0xfff7, {"fut_set_thread_name", ""}},
    {0xfff8, {"fut_thread_death", ""}},
    {0xfff9, {"fut_thread_birth", ""}},
    {0xfffa, {"fut_calibrate2", ""}},
    {0xfffb, {"fut_calibrate1", ""}},
    {0xfffc, {"fut_calibrate0", ""}},
    {0xfffd, {"fut_reset", ""}},
    {FXT_KEY_CHANGE, {"fut_keychange", "@mask tid"}},
    {FXT_SETUP, {"fut_setup", "@mask tid words"}},
};

const FxtMeaning *fxt_own_meaning(uint32_t code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (own[i].code == code)
            return &own[i].meaning;
    return NULL;
}
