package launch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// login is how a command reaches a running server.
type login struct {
	host, user, passwordFile string
	port                     int
}

func loginFlags(flags *flag.FlagSet) *login {
	l := &login{host: "127.0.0.1"}
	flags.IntVar(&l.port, "p", 5440, "")
	flags.StringVar(&l.user, "U", "postgres", "")
	flags.StringVar(&l.passwordFile, "password-file", "", "")
	return l
}

// exec runs one statement on a connection of its own.
func (l *login) exec(ctx context.Context, database, sql string, params ...[]byte) ([][][]byte, error) {
	password, err := firstPassword(l.passwordFile)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(l.user, password), Host: net.JoinHostPort(l.host, strconv.Itoa(l.port)), Path: "/" + database,
		// A database's owner must not choose what a superuser runs.
		RawQuery: "sslmode=prefer&search_path=pg_catalog&connect_timeout=10",
	}
	conn, err := pgconn.Connect(ctx, address.String())
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil, fmt.Errorf("no server is running at %s; start it, or give its port with -p", address.Host)
	} else if err != nil {
		return nil, err
	}
	result := conn.ExecParams(ctx, sql, params, nil, nil, nil).Read()
	return result.Rows, errors.Join(result.Err, conn.Close(ctx))
}

// query implements status.Query.
func (l *login) query(ctx context.Context, database, sql string) (rows [][]string, _ error) {
	raw, err := l.exec(ctx, database, sql)
	for _, values := range raw {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		rows = append(rows, row)
	}
	return rows, err
}
