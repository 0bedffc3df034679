package wire

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
)

// serveForFuzzing listens on a Unix socket, since a fuzzer would use up the TCP ports.
func serveForFuzzing(f *testing.F, password string) (socket string) {
	values := *settings.Defaults()
	values.DataDirectory, socket = f.TempDir(), filepath.Join(f.TempDir(), "s")
	e, err := engine.Open(engine.Config{Settings: &values, Password: password})
	listener, listenErr := net.Listen("unix", socket)
	if err := errors.Join(err, listenErr); err != nil {
		f.Fatal(err)
	}
	s := Serve([]net.Listener{listener}, nil, e, 1<<20)
	f.Cleanup(func() { _, _ = s.Close(), e.Close() })
	return socket
}

// exchange sends a connection's whole input, and returns all that the server says before it hangs up.
func exchange(t *testing.T, socket string, request []byte) []byte {
	client, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	_ = client.SetDeadline(time.Now().Add(time.Minute))
	go func() {
		_, _ = client.Write(request) // the server may hang up first
		_ = client.CloseWrite()
	}()
	replies, err := io.ReadAll(client)
	if err != nil && !errors.Is(err, syscall.ECONNRESET) {
		t.Fatal(err)
	}
	return replies
}

// checkReplies holds that they are whole messages, and that none is an internal error. It reports whether the client got in.
func checkReplies(t *testing.T, replies []byte) (admitted bool) {
	for len(replies) > 0 {
		f := fields{rest: replies[1:]}
		f.take(int(f.number(4)) - 4)
		if f.short {
			t.Fatalf("a reply is cut short: %q", replies)
		}
		switch message, err := pgproto3.NewFrontend(bytes.NewReader(replies), nil).Receive(); {
		case replies[0] == 'v': // pgproto3 may not know NegotiateProtocolVersion
		case err != nil:
			t.Fatalf("%q: %v", replies, err)
		case replies[0] == 'E' && message.(*pgproto3.ErrorResponse).Code == string(pgerr.InternalError):
			t.Fatalf("%+v", message)
		case replies[0] == 'Z':
			admitted = true
		}
		replies = f.rest
	}
	return admitted
}

func packet(body string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4)), body...)
}

func message(kind byte, body string) []byte { return append([]byte{kind}, packet(body)...) }

const startUpBody = "\x00\x03\x00\x00user\x00postgres\x00\x00"

// FuzzStartUp sends any bytes to a server whose password they cannot know.
func FuzzStartUp(f *testing.F) {
	f.Add(slices.Concat(packet("\x04\xd2\x16\x2f"), packet("\x04\xd2\x16\x30"), packet(startUpBody),
		message('p', "SCRAM-SHA-256\x00\x00\x00\x00\x0bn,,n=,r=abc"), message('p', "c=biws,r=abc,p=AAAA")))
	f.Add(packet("\x00\x03\x00\x02user\x00pg_read_all_data\x00_pq_.x\x00y\x00options\x00-c a=b\x00\x00"))
	f.Add(packet("\x04\xd2\x16\x2e\x00\x00\x00\x01\x00\x00\x00\x02"))
	socket := serveForFuzzing(f, rand.Text())
	f.Fuzz(func(t *testing.T, request []byte) {
		if checkReplies(t, bytes.TrimLeft(exchange(t, socket, request), "N")) { // each N declines encryption
			t.Error("the client got in")
		}
	})
}

// fuzzedStatements are all the SQL that FuzzMessages can run.
var fuzzedStatements = []string{
	"", "SELECT $1", "SELECT $1::int, $2::text[], $3::numeric", "SELECT * FROM generate_series(1, 5)", "BEGIN",
	"COMMIT", "ROLLBACK", "SAVEPOINT s", "ROLLBACK TO s", "SELECT 1 / 0", "SELECT 1; SELECT 2", "nonsense",
	"SHOW work_mem", "DEALLOCATE ALL", "CLOSE ALL", "DECLARE a SCROLL CURSOR WITH HOLD FOR VALUES (1), (2)",
	"FETCH 1 FROM a", "PREPARE a AS SELECT 1", "EXECUTE a", "EXPLAIN SELECT $1",
	"INSERT INTO t VALUES ($1, $2) RETURNING *", "COPY t FROM STDIN", "COPY t FROM STDIN (FORMAT binary)",
	"COPY t TO STDOUT", "DROP TABLE t",
}

// frame turns a script into messages. Each is written as its kind, a byte for its length, and its body.
// Where that has SQL, the first byte picks one of fuzzedStatements to take its place.
func frame(script []byte) (messages []byte) {
	for f := (fields{rest: script}); len(f.rest) >= 2; {
		kind, length := byte(f.number(1)), int(f.number(1))
		parts := bytes.SplitN(f.take(min(length, len(f.rest))), []byte{0}, 3)
		if at := bytes.IndexByte([]byte{msgQuery, msgParse}, kind); at >= 0 && at < len(parts) && len(parts[at]) > 0 {
			parts[at] = []byte(fuzzedStatements[int(parts[at][0])%len(fuzzedStatements)])
		}
		messages = append(messages, message(kind, string(bytes.Join(parts, []byte{0})))...)
	}
	return messages
}

// FuzzMessages sends any messages, in any order, after a login.
func FuzzMessages(f *testing.F) {
	step := func(kind byte, body string) string { return string([]byte{kind, byte(len(body))}) + body }
	for i := range fuzzedStatements {
		sql := string([]byte{byte(len(fuzzedStatements) + i), 0})
		run := step('D', "Pa\x00") + step('E', "a\x00\x00\x00\x00\x01") + step('d', "1\tx\n") + step('c', "") + step('E', "a\x00\x00\x00\x00\x00")
		f.Add([]byte(step('Q', sql) + step('d', "2\ty\n") + step('f', "no\x00") + step('P', "a\x00"+sql+"\x00\x00") + step('D', "Sa\x00") +
			step('B', "a\x00a\x00\x00\x00\x00\x00\x00\x00") + run + step('C', "Sa\x00") + step('H', "") + step('S', "")))
	}
	f.Add([]byte(step('P', "\x00\x01\x00\x00\x01\x00\x00\x00\x17") + step('B', "\x00\x00\x00\x01\x00\x01\x00\x01\x00\x00\x00\x04\x00\x00\x00\x07\x00\x01\x00\x01") +
		step('E', "\x00\x00\x00\x00\x00") + step('S', "") + step('F', "") + step('X', "")))
	socket := serveForFuzzing(f, "")
	login := slices.Concat(packet(startUpBody), message(msgQuery, "CREATE TEMP TABLE t (a int, b text)\x00"))
	f.Fuzz(func(t *testing.T, script []byte) {
		if !checkReplies(t, exchange(t, socket, slices.Concat(login, frame(script)))) {
			t.Error("the client did not get in")
		}
	})
}
