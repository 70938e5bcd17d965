/* print-records LIMIT FIELDS OUTPUT TRACE...: prints the records that the library hands over, and
 * refuses the one after LIMIT. The columns, separated by tabs, are those of the CSV output up to
 * "to", and then the FIELDS, which are separated by commas. OUTPUT may be empty. */
#include <stdio.h>
#include <stdlib.h>

#include "trace2paje.h"

typedef struct {
    long left;
    char **fields;
    GThread *thread;
} Printer;

static gboolean print(const T2pRecord *record, gpointer data)
{
    static const char *const kinds[] = {"state", "event", "counter", "link"};
    Printer *printer = data;
    g_assert_true(g_thread_self() == printer->thread);
    g_assert_cmpint(printer->left, >=, 0);
    if (printer->left-- == 0)
        return FALSE;
    printf("%s\t%s\t%s\t%s\t%s\t%lld\t%lld\t%lld\t%u\t%d\t", kinds[record->kind], record->process,
           record->row, record->type, record->name, (long long)record->start,
           (long long)record->end, (long long)(record->end - record->start), record->depth,
           record->resumed);
    if (record->kind == T2P_RECORD_COUNTER)
        printf("%.17g", record->level);
    else
        printf("%llu", (unsigned long long)record->number);
    printf("\t%s", record->to ? record->to : "");
    for (char **name = printer->fields; *name; name++) {
        g_autofree char *text = t2p_record_field(record, *name);
        printf("\t%s", text ? text : "");
    }
    return putchar('\n') != EOF;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return T2P_USAGE;
    g_auto(GStrv) fields = g_strsplit(argv[2], ",", 0);
    Printer printer = {
        .left = strtol(argv[1], NULL, 10), .fields = fields, .thread = g_thread_self()};
    char *outputs[] = {*argv[3] ? argv[3] : NULL, NULL};
    T2pOptions options = {.inputs = argv + 4,
                          .outputs = outputs,
                          .jobs = 3,
                          .receive = print,
                          .receive_data = &printer};
    g_autoptr(GError) error = NULL;
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(&options);
    T2pStatus status = t2p_conversion_run(conversion, &error);
    if (error)
        fprintf(stderr, "%s: %s\n", error->code == T2P_ERROR_STOPPED ? "stopped" : "failed",
                error->message);
    return (int)status;
}
