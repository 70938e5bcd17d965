/* Converts traces to the format that the suffix of OUTPUT asks for.
 *
 *     cc convert.c -o convert $(pkg-config --cflags --libs trace2paje)
 *     ./convert OUTPUT TRACE...
 */
#include <stdio.h>
#include <trace2paje.h>

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: convert OUTPUT TRACE...\n");
        return T2P_USAGE;
    }
    char *outputs[] = {argv[1], NULL};
    T2pOptions options = {.inputs = argv + 2, .outputs = outputs};

    g_autoptr(GError) error = NULL;
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(&options);
    T2pStatus status = t2p_conversion_run(conversion, &error);

    g_auto(GStrv) warnings = t2p_conversion_warnings(conversion);
    for (char **warning = warnings; *warning; warning++)
        fprintf(stderr, "warning: %s\n", *warning);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return (int)status;
}
