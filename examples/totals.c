/* Receives the records of traces, and prints the nanoseconds spent in states of each name.
 *
 *     cc totals.c -o totals $(pkg-config --cflags --libs trace2paje)
 *     ./totals TRACE...
 */
#include <stdio.h>
#include <trace2paje.h>

static gboolean add(const T2pRecord *record, gpointer totals)
{
    if (record->kind != T2P_RECORD_STATE)
        return TRUE;
    gint64 *total = g_hash_table_lookup(totals, record->name);
    if (!total) {
        total = g_new0(gint64, 1);
        /* Copy the name, because it is valid only until t2p_conversion_run() returns. */
        g_hash_table_insert(totals, g_strdup(record->name), total);
    }
    *total += record->end - record->start;
    return TRUE;
}

static void print(gpointer name, gpointer total, gpointer data G_GNUC_UNUSED)
{
    printf("%" G_GINT64_FORMAT "\t%s\n", *(gint64 *)total, (char *)name);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GHashTable) totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    T2pOptions options = {.inputs = argv + 1, .receive = add, .receive_data = totals};

    g_autoptr(GError) error = NULL;
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(&options);
    T2pStatus status = t2p_conversion_run(conversion, &error);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    else
        g_hash_table_foreach(totals, print, NULL);
    return (int)status;
}
