#include "cli/ovniemu.h"

#include <string.h>

#include "cli/spelling.h"

gboolean ovniemu_is_called(char **argv)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    gboolean called = strcmp(name, OVNIEMU) == 0;
    for (char **word = argv + 1; *word && strcmp(*word, "--") != 0; word++)
        called |= strcmp(*word, "--like=" OVNIEMU) == 0 ||
                  (strcmp(*word, "--like") == 0 && g_strcmp0(word[1], OVNIEMU) == 0);
    return called;
}

/* Translates short options as getopt reads them: they may be combined, and the argument of -c may
 * be attached or separate. */
static void add_letters(GPtrArray *words, const char *letters)
{
    for (; *letters; letters++) {
        if (*letters == 'c') {
            g_ptr_array_add(
                words, g_strconcat("--clock-offsets", letters[1] ? "=" : "", letters + 1, NULL));
            return;
        }
        /* -d turns on ovniemu's debug log, which has no equivalent here. */
        if (*letters != 'd')
            g_ptr_array_add(words, g_strdup(*letters == 'a'   ? "--all-models"
                                            : *letters == 'b' ? "--breakdown"
                                                              : "--strict"));
    }
}

void ovniemu_normalize_option(GPtrArray *words, const char *option)
{
    const char *rest = option + 1 + strspn(option + 1, "abdl");
    if (*rest == 'c' || !*rest)
        add_letters(words, option + 1);
    else
        normalize_option(words, option);
}

gboolean ovniemu_apply(T2pOptions *options, GError **error)
{
    if (g_strv_length(options->inputs) != 1 || options->outputs || options->output_format) {
        g_set_error(error, T2P_ERROR, T2P_ERROR_USAGE,
                    OVNIEMU " takes the directory of one trace, and writes its own files there");
        return FALSE;
    }
    options->like_ovniemu = TRUE;
    options->output_format = g_strdup("paraver-folder");
    options->outputs = g_new0(char *, 2);
    options->outputs[0] = g_strdup(options->directory ? "." : options->inputs[0]);
    return TRUE;
}
