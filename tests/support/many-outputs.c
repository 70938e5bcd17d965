/* Writes many/1 to many/COUNT as the outputs of one conversion, for tests. File N has the lines "N"
 * and "end", and the last has 2 MB of dots between them. */
#include <stdlib.h>

#include "formats.h"

int main(int argc, char **argv)
{
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    Report *report = report_new(false);
    Outputs *outputs = outputs_new(report, "many", formats_recognise);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (long i = 1; i <= count; i++) {
        g_string_printf(text, "%ld", i);
        Output *output = outputs_open(outputs, text->str);
        if (!output)
            break;
        g_ptr_array_add(files, output);
        output_append(output, g_string_append_c(text, '\n'));
        g_string_printf(text, "%s\n", "...................");
        for (size_t ticket = 0; i == count && ticket < 100000; ticket++)
            output_write(output, ticket, text);
    }
    for (guint i = 0; i < files->len; i++)
        output_append(files->pdata[i], g_string_assign(text, "end\n"));
    outputs_commit(outputs);
    g_autoptr(GError) error = NULL;
    T2pStatus status = report_status(report, &error);
    if (error)
        g_printerr("%s\n", error->message);
    outputs_free(outputs);
    report_free(report);
    return (int)status;
}
