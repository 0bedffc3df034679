package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/settings"
)

// disguised is a loopback listener whose clients seem to come from another machine.
type disguised struct{ net.Listener }

type distant struct{ *net.TCPConn }

func (distant) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 4000} }

func (l disguised) Accept() (net.Conn, error) {
	client, err := l.Listener.Accept()
	tcp, _ := client.(*net.TCPConn)
	return distant{tcp}, err
}

func TestWhoMayLogInFromWhere(t *testing.T) {
	values := *settings.Defaults()
	values.DataDirectory = t.TempDir()
	e, err := engine.Open(engine.Config{Settings: &values, Password: "first"})
	near, nearErr := net.Listen("tcp", "127.0.0.1:0")
	far, farErr := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(err, nearErr, farErr); err != nil {
		t.Fatal(err)
	}
	s := Serve([]net.Listener{near, disguised{far}}, nil, e, 1<<20)
	defer func() { _, _ = s.Close(), e.Close() }()
	run := func(l net.Listener, login, sql string) string {
		c, err := pgconn.Connect(t.Context(), fmt.Sprintf("postgres://%s@%s/postgres?sslmode=disable", login, l.Addr()))
		if err == nil {
			err = errors.Join(c.Exec(t.Context(), sql).Close(), c.Close(context.Background()))
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			return refusal.Code
		}
		return fmt.Sprint(err)
	}
	const ok = "<nil>"
	for _, c := range []struct{ login, sql, near, far string }{
		{"postgres:first", `DROP ROLE IF EXISTS open, old, team, busy, accent; CREATE USER open; CREATE USER old PASSWORD 'p' VALID UNTIL '2001-01-01';
			CREATE ROLE team PASSWORD 'p'; CREATE USER busy PASSWORD 'p' CONNECTION LIMIT 0; CREATE USER accent PASSWORD U&'e\0301'`, ok, ok},
		{"postgres", "", "28P01", "28P01"}, {"postgres:wrong", "", "28P01", "28P01"},
		{"open", "", ok, "28P01"}, {"nobody:p", "", "28P01", "28P01"}, {"old:p", "", "28P01", "28P01"},
		{"team:p", "", "28000", "28000"}, {"busy:p", "", "53300", "53300"}, {"accent:%C3%A9", "", ok, ok},
	} {
		if got := [2]string{run(near, c.login, c.sql), run(far, c.login, c.sql)}; got != [2]string{c.near, c.far} {
			t.Errorf("%s: got %q from here and from afar, want %q and %q", c.login, got, c.near, c.far)
		}
	}
}
