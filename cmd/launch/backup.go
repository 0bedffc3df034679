package launch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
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
	port := flags.Int("p", 5440, "")
	user := flags.String("U", "postgres", "")
	passwordFile := flags.String("password-file", "", "")
	if err := parseFlags(flags, backupHelp, args, "DIR"); err != nil {
		return err
	}
	dir, pathErr := filepath.Abs(flags.Arg(0))
	password, err := firstPassword(*passwordFile)
	if err = errors.Join(pathErr, err); err != nil {
		return err
	}
	address := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(*user, password),
		Host:     net.JoinHostPort("127.0.0.1", strconv.Itoa(*port)),
		Path:     "postgres",
		RawQuery: "sslmode=disable",
	}
	conn, err := pgconn.Connect(ctx, address.String())
	if errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("no server is running at %s; start it, or give its port with -p", address.Host)
	} else if err != nil {
		return err
	}
	err = conn.ExecParams(ctx, "SELECT tributary_backup($1)", [][]byte{[]byte(dir)}, nil, nil, nil).Read().Err
	if err = errors.Join(err, conn.Close(ctx)); err == nil {
		_, err = fmt.Fprintln(os.Stdout, "The backup is in", dir)
	}
	return err
}
