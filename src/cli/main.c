#include "cli/cli.h"

int main(int argc G_GNUC_UNUSED, char **argv)
{
    return cli_run(argv, (CliHost){0});
}
