/* trace2paje-mpi: the same command, on every process of an MPI job. See docs/cluster.md. */
#include "cli/cli.h"
#include "driver/conversion.h"
#include "mpi/transport.h"

static const Transport *transport;

static void attach(T2pConversion *conversion)
{
    conversion->transport = transport;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    transport = transport_start();
    return cli_run(argv, (CliHost){.attach = attach, .silent = transport->rank > 0});
}
