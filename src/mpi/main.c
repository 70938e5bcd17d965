/* trace2paje-mpi: the same command, on every process of an MPI job. See docs/cluster.md. */
#include "cli/cli.h"
#include "conversion.h"
#include "mpi/network.h"

static const Network *network;

static void attach(T2pConversion *conversion)
{
    conversion->network = network;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    network = network_start();
    return cli_run(argv, (CliHost){attach, .silent = network->rank > 0});
}
