package launch

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tributarydb/tributary/exec/status"
)

const statusHelp = `Usage: tributary status [-h HOST] [-p PORT] [-U USER] [-d DATABASE] [--password-file F]

Prints the health, size and balance of each shard server, the commits in doubt, the moves and the
subscriptions, of every database. It exits with 1 unless every server is up.

  -h HOST             the server's host (default 127.0.0.1)
  -p PORT             its port (default 5440)
  -U USER             a superuser, or a member of pg_read_all_stats (default postgres)
  -d DATABASE         the database to connect to first (default postgres)
  --password-file F   the password is this file's first line;
                      without it, that of $TRIBUTARY_PASSWORD or $POSTGRES_PASSWORD, if set
`

func showStatus(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("status", flag.ContinueOnError)
	to := loginFlags(flags)
	flags.StringVar(&to.host, "h", to.host, "")
	first := flags.String("d", "postgres", "")
	if err := parseFlags(flags, statusHelp, args); err != nil {
		return err
	}
	sections, err := status.Read(ctx, to.query, *first)
	for i := 0; i < len(sections) && err == nil; i++ {
		err = printSection(os.Stdout, sections[i])
	}
	if err != nil {
		return err
	}
	for _, server := range sections[0].Rows {
		if state := server[status.ServerState]; state != "up" {
			return fmt.Errorf("server %q is %s", server[status.ServerName], state)
		}
	}
	return nil
}

// printSection leaves out the columns that have no value.
func printSection(out io.Writer, section status.Section) error {
	if len(section.Rows) == 0 {
		_, err := fmt.Fprintf(out, "%s: none\n", section.Title)
		return err
	}
	lines := make([]string, 1+len(section.Rows))
	for i, column := range section.Columns {
		if column.Heading != "" && slices.ContainsFunc(section.Rows, func(row []string) bool { return row[i] != "" }) {
			lines[0] += "\t" + column.Heading
			for k, row := range section.Rows {
				lines[k+1] += "\t" + cmp.Or(strings.Join(strings.Fields(row[i]), " "), "-")
			}
		}
	}
	const padding = 2
	table := tabwriter.NewWriter(out, 0, 0, padding, ' ', 0)
	if _, err := fmt.Fprintf(table, "%s:\n%s\n", section.Title, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}
