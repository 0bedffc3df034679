package server_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/server"
)

// patience turns a hang into a failure. No passing test comes near it.
const patience = 2 * time.Minute

func openServer(t *testing.T, settings map[string]string) *server.Server {
	t.Helper()
	db, err := server.Open(server.Config{Dir: t.TempDir(), Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

// rawClient sends exactly the messages or bytes that a test gives it.
type rawClient struct {
	t        *testing.T
	tcp      *net.TCPConn
	frontend *pgproto3.Frontend
	key      pgproto3.BackendKeyData
	failure  pgproto3.ErrorResponse // the last one
}

func dialRaw(t *testing.T, db *server.Server) *rawClient {
	t.Helper()
	tcp, err := net.DialTCP("tcp", nil, db.Addr().(*net.TCPAddr))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tcp.Close() })
	if err := tcp.SetDeadline(time.Now().Add(patience)); err != nil {
		t.Fatal(err)
	}
	return &rawClient{t: t, tcp: tcp, frontend: pgproto3.NewFrontend(tcp, tcp)}
}

func startup(version uint32, params ...string) *pgproto3.StartupMessage {
	message := &pgproto3.StartupMessage{ProtocolVersion: version, Parameters: map[string]string{"user": "postgres"}}
	for i := 0; i < len(params); i += 2 {
		message.Parameters[params[i]] = params[i+1]
	}
	return message
}

func connectRaw(t *testing.T, db *server.Server) *rawClient {
	t.Helper()
	c := dialRaw(t, db)
	c.send(startup(pgproto3.ProtocolVersion30)).expect("AuthenticationOk", "Ready I")
	return c
}

func (c *rawClient) send(messages ...pgproto3.FrontendMessage) *rawClient {
	c.t.Helper()
	for _, message := range messages {
		c.frontend.Send(message)
	}
	if err := c.frontend.Flush(); err != nil {
		c.t.Fatal(err)
	}
	return c
}

func (c *rawClient) query(sql string) *rawClient {
	c.t.Helper()
	return c.send(&pgproto3.Query{String: sql})
}

func (c *rawClient) write(data string) *rawClient {
	c.t.Helper()
	if _, err := c.tcp.Write([]byte(data)); err != nil {
		c.t.Fatal(err)
	}
	return c
}

func frame(kind, body string) string {
	return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body
}

// expect checks the next replies, as receive spells them.
func (c *rawClient) expect(want ...string) {
	c.t.Helper()
	for i := range want {
		if got := c.receive(); got != want[i] {
			c.t.Fatalf("reply %d of %q is %q (last error: %s)", i+1, want, got, c.failure.Message)
		}
	}
}

// receive spells the next reply, passing over those that only report settings and keys.
func (c *rawClient) receive() string {
	message, err := c.frontend.Receive()
	if timeout, ok := err.(net.Error); ok && timeout.Timeout() {
		return "timeout"
	} else if err != nil {
		return "closed"
	}
	switch m := message.(type) {
	case *pgproto3.BackendKeyData:
		c.key = *m
		return c.receive()
	case *pgproto3.ParameterStatus:
		return c.receive()
	case *pgproto3.ErrorResponse:
		c.failure = *m
		return m.Severity + " " + m.Code
	case *pgproto3.ReadyForQuery:
		return "Ready " + string(m.TxStatus)
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.DataRow:
		return "row " + string(bytes.Join(m.Values, []byte("|")))
	case *pgproto3.CopyData:
		return "data " + string(m.Data)
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("parameters ", m.ParameterOIDs)
	case *pgproto3.NegotiateProtocolVersion:
		return fmt.Sprint("negotiate ", m.NewestMinorProtocol, m.UnrecognizedOptions)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

// run sends a query that must succeed, and discards its answer.
func (c *rawClient) run(sql string) {
	c.t.Helper()
	for c.query(sql); ; {
		switch reply := c.receive(); {
		case strings.HasPrefix(reply, "Ready"):
			return
		case strings.HasPrefix(reply, "ERROR"), reply == "closed", reply == "timeout":
			c.t.Fatalf("%s: %s: %s", sql, reply, c.failure.Message)
		}
	}
}

// startSleeping returns once a statement that would outlast the test is running. Its first
// row can only arrive if the server sends rows before their statement has ended.
func (c *rawClient) startSleeping() {
	c.t.Helper()
	c.run("SET max_parallel_workers_per_gather = 0")
	c.query("SELECT 'first' UNION ALL SELECT pg_sleep(3600)::text").expect("RowDescription", "row first")
}
