/* Saves many/1 to many/COUNT as the outputs of one conversion, for tests. File N holds "N". */
#include <stdlib.h>

#include "output/output.h"

int main(int argc, char **argv)
{
    static const Signature signature = {.description = "a number", .pattern = "\\d"};
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    Diagnostics *diag = diag_new(false);
    Outputs *outputs = outputs_new(diag, "many", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (long i = 1; i <= count; i++) {
        g_autofree char *name = g_strdup_printf("%ld", i);
        g_string_printf(text, "%s\n", name);
        outputs_save(outputs, name, &signature, text);
    }
    outputs_commit(outputs);
    g_autoptr(GError) error = NULL;
    T2pStatus status = diag_status(diag, &error);
    if (error)
        g_printerr("%s\n", error->message);
    outputs_free(outputs);
    diag_free(diag);
    return (int)status;
}
