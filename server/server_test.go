package server_test

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/server"
)

func TestOpenRefusesWithOneLine(t *testing.T) {
	locked := t.TempDir()
	first, err := server.Open(server.Config{Dir: locked, Host: "localhost"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = first.Close() }()
	taken, unused := first.Addr().(*net.TCPAddr).Port, filepath.Join(t.TempDir(), "unused")
	for _, c := range []struct {
		config server.Config
		reason string
	}{
		// The port is impossible, so nothing could be bound even if the host were let through.
		{server.Config{Dir: unused, Host: "0.0.0.0", Port: -1}, "no password"},
		{server.Config{Dir: unused, Host: "::", Port: -1}, "no password"},
		{server.Config{Dir: unused, Host: "*", Port: -1}, "no password"},
		{server.Config{Dir: unused, Port: 65536}, "outside the range"},
		{server.Config{Dir: unused, Port: taken}, "already in use"},
		{server.Config{Dir: unused, Settings: map[string]string{"Listen_Addresses": "localhost"}}, "Listen_Addresses"},
		{server.Config{Dir: unused, Settings: map[string]string{"no_such": "1"}}, "unrecognized configuration parameter"},
		{server.Config{Dir: locked}, locked},
		{server.Config{}, "no data directory"},
	} {
		db, err := server.Open(c.config)
		if err == nil {
			t.Errorf("%+v was accepted (closing: %v)", c.config, db.Close())
		} else if !strings.Contains(err.Error(), c.reason) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%+v: got %q, want one line with %q", c.config, err, c.reason)
		}
	}
	if _, err := os.Stat(unused); err == nil {
		t.Error("a refused server made its directory")
	}
	connectRaw(t, first).query("SHOW port").expect("RowDescription", "row "+strconv.Itoa(taken))
}

func TestCloseEndsEveryKindOfClient(t *testing.T) {
	config := server.Config{Dir: t.TempDir()}
	db, err := server.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	idle := connectRaw(t, db)
	sleeping := connectRaw(t, db)
	copying := connectRaw(t, db)
	deaf := connectRaw(t, db)
	idle.run("CREATE TABLE t (a int); INSERT INTO t VALUES (1)")
	idle.run("BEGIN; INSERT INTO t VALUES (2)")
	sleeping.startSleeping()
	copying.query("COPY t FROM STDIN").expect("CopyInResponse")
	copying.send(&pgproto3.CopyData{Data: []byte("3\n")})
	deaf.query("SELECT repeat('x', 1000) FROM generate_series(1, 1000000000)").expect("RowDescription")
	dialRaw(t, db).write("\x00\x00")
	connectRaw(t, db).write("Q\x00\x00\x01\x00SEL")
	connectRaw(t, db).run("SELECT 1")

	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []*rawClient{idle, sleeping, copying} {
		c.expect("FATAL 57P01", "closed")
	}
	if db, err = server.Open(config); err != nil {
		t.Fatal(err)
	}
	connectRaw(t, db).query("SELECT count(*), max(a) FROM t").expect("RowDescription", "row 1|1")
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestCancelRequest(t *testing.T) {
	db := openServer(t, nil)
	c := connectRaw(t, db)
	cancel := func(secret []byte) {
		dialRaw(t, db).send(&pgproto3.CancelRequest{ProcessID: c.key.ProcessID, SecretKey: secret}).expect("closed")
	}
	c.startSleeping()
	cancel(c.key.SecretKey)
	c.expect("ERROR 57014", "Ready I")

	// Neither a cancel while idle nor one with the wrong key touches a statement.
	cancel(c.key.SecretKey)
	c.query("SELECT 1; SELECT pg_sleep(0.3)").expect("RowDescription", "row 1", "SELECT 1")
	cancel([]byte{^c.key.SecretKey[0], 0, 0, 0})
	c.expect("RowDescription", "row ", "SELECT 1", "Ready I")
}

func TestLeavingClientReleasesItsLocks(t *testing.T) {
	db := openServer(t, nil)
	other, leaving := connectRaw(t, db), connectRaw(t, db)
	other.run("CREATE TABLE t (a int)")
	leaving.run("BEGIN; INSERT INTO t VALUES (1)")
	leaving.startSleeping()
	if err := leaving.tcp.Close(); err != nil {
		t.Fatal(err)
	}
	other.run("DROP TABLE t")
}

func TestHalfClosedClientIsAnsweredAndReleased(t *testing.T) {
	db := openServer(t, nil)
	for range 10 { // the close has to arrive together with the query
		c := connectRaw(t, db).query("")
		if err := c.tcp.CloseWrite(); err != nil {
			t.Fatal(err)
		}
		c.expect("EmptyQueryResponse", "Ready I", "FATAL 08006", "closed")
	}
}

func TestIdleInTransactionTimeout(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.run("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '1h'")
	c.run("SET LOCAL idle_in_transaction_session_timeout = 10")
	c.expect("FATAL 25P03", "closed")
}

func TestMaxConnections(t *testing.T) {
	db := openServer(t, map[string]string{"max_connections": "1"})
	first := connectRaw(t, db)
	dialRaw(t, db).send(startup(pgproto3.ProtocolVersion30)).expect("AuthenticationOk", "FATAL 53300", "closed")
	first.send(&pgproto3.Terminate{}).expect("closed")
	connectRaw(t, db)
}
