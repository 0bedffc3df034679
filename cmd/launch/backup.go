package launch

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

const backupHelp = `Usage: tributary backup [-p PORT] [-U USER] [--password-file F] DIR

Has the server that runs on this machine write a consistent copy of its data to DIR, which
must not exist. "tributary serve -D DIR" opens the copy. Tables on shards are not in it.

  -p PORT             the server's port (default 5440)
  -U USER             a superuser (default postgres)
  --password-file F   the password is this file's first line;
                      without it, that of $TRIBUTARY_PASSWORD or $POSTGRES_PASSWORD, if set
`

func backup(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("backup", flag.ContinueOnError)
	to := loginFlags(flags)
	if err := parseFlags(flags, backupHelp, args, "DIR"); err != nil {
		return err
	}
	dir, err := filepath.Abs(flags.Arg(0))
	if err != nil {
		return err
	}
	if _, err = to.exec(ctx, "postgres", "SELECT tributary_backup($1)", []byte(dir)); err == nil {
		_, err = fmt.Fprintln(os.Stdout, "The backup is in", dir)
	}
	return err
}
