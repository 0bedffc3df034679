package server_test

import (
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

func TestStartUp(t *testing.T) {
	db := openServer(t, nil)
	c := dialRaw(t, db)
	for _, request := range []pgproto3.FrontendMessage{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		c.send(request)
		answer := make([]byte, 1)
		if _, err := io.ReadFull(c.tcp, answer); err != nil || string(answer) != "N" {
			t.Fatalf("%T was answered %q, %v", request, answer, err)
		}
	}
	c.send(startup(pgproto3.ProtocolVersion32, "_pq_.future", "on", "application_name", "raw")).
		expect("negotiate 196608 [_pq_.future]", "AuthenticationOk", "Ready I")
	c.query("SHOW application_name").expect("RowDescription", "row raw", "SHOW", "Ready I")

	dialRaw(t, db).send(startup(2<<16)).expect("FATAL 0A000", "closed")
	dialRaw(t, db).send(startup(pgproto3.ProtocolVersion30, "user", "")).expect("FATAL 28000", "closed")
	dialRaw(t, db).send(startup(pgproto3.ProtocolVersion30, "database", "absent")).expect("AuthenticationOk", "FATAL 3D000", "closed")
	for _, packet := range []string{"\xff\xff\xff\xff", "\x00\x00\x00\x04", frame("", "\x00\x03\x00\x00user\x00postgres")} {
		dialRaw(t, db).write(packet).expect("FATAL 08P01", "closed")
	}
}

func TestMalformedMessagesEndOnlyTheirConnection(t *testing.T) {
	db := openServer(t, map[string]string{"max_message_size": "1MB"})
	bystander := connectRaw(t, db)
	for name, message := range map[string]string{
		"4 GB claimed":          "Q\xff\xff\xff\xff",
		"over the limit":        "Q\x00\x10\x00\x01",
		"long Sync":             "S\x00\x01\x00\x00",
		"length below 4":        "Q\x00\x00\x00\x03",
		"unknown type":          frame("?", ""),
		"password":              frame("p", "secret\x00"),
		"empty Query":           frame("Q", ""),
		"NUL inside a Query":    frame("Q", "SELECT 1\x00 WHERE false\x00"),
		"NUL inside a Parse":    frame("P", "\x00SELECT 1\x00 WHERE false\x00\x00\x00"),
		"parameter length -2":   frame("B", "\x00\x00\x00\x00\x00\x01\xff\xff\xff\xfe\x00\x00"),
		"missing parameters":    frame("B", "\x00\x00\x00\x00\xff\xff"),
		"Execute without limit": frame("E", "\x00"),
		"empty Describe":        frame("D", ""),
		"Sync with a body":      frame("S", "x"),
	} {
		t.Run(name, func(t *testing.T) { connectRaw(t, db).write(message).expect("FATAL 08P01", "closed") })
	}
	bystander.query("SELECT length('"+strings.Repeat("x", 1_000_000)+"')").expect("RowDescription", "row 1000000", "SELECT 1", "Ready I")
	bystander.run("SELECT 1")
}

func TestBadStatementsLeaveTheConnectionUsable(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.query("SELECT '\xff'").expect("ERROR 22021", "Ready I")
	c.query("SELECT 1"+strings.Repeat("+1", 50_000)).expect("ERROR 54001", "Ready I")
	c.query("SELECT "+strings.Repeat("(", 50_000)+"1"+strings.Repeat(")", 50_000)).expect("ERROR 54001", "Ready I")
	for _, text := range []string{"a\x00b", "\xc3"} {
		c.send(&pgproto3.Parse{Query: "SELECT $1::text"}, &pgproto3.Bind{Parameters: [][]byte{[]byte(text)}}, &pgproto3.Sync{}).
			expect("ParseComplete", "ERROR 22021", "Ready I")
	}
	c.send(&pgproto3.Bind{PreparedStatement: "\xff"}, &pgproto3.Sync{}).expect("ERROR 26000", "Ready I")
	if strings.Contains(c.failure.Message, "\xff") {
		t.Errorf("the message %q is not UTF-8", c.failure.Message)
	}
	c.send(&pgproto3.Describe{ObjectType: 'X'}, &pgproto3.Sync{}).expect("ERROR 08P01", "Ready I")
	c.query("BEGIN").expect("BEGIN", "Ready T")
	c.send(&pgproto3.FunctionCall{Function: 1, Arguments: [][]byte{nil}}).expect("ERROR 0A000", "Ready E")
	c.query("COMMIT; -- ping").expect("ROLLBACK", "Ready I")
	c.query("-- ping").expect("EmptyQueryResponse", "Ready I")
	const loUnlink, loFromBytea = 15012, 15023
	c.send(&pgproto3.FunctionCall{Function: loFromBytea, Arguments: [][]byte{[]byte("9"), []byte("x")}}).expect("FunctionCallResponse", "Ready I")
	unlink := &pgproto3.FunctionCall{Function: loUnlink, ArgFormatCodes: []uint16{1}, Arguments: [][]byte{{0, 0, 0, 9}}}
	c.send(unlink).expect("FunctionCallResponse", "Ready I")
	c.send(unlink).expect("ERROR 42704", "Ready I")
	c.send(&pgproto3.FunctionCall{Function: loUnlink}).expect("ERROR 08P01", "Ready I")
}

func TestErrorFields(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.query("SELECT 'é'; SELECT absent").expect("RowDescription", "row é", "SELECT 1", "ERROR 42703", "Ready I")
	if c.failure.Position != 20 {
		t.Errorf("position = %d, want 20 characters", c.failure.Position)
	}
	c.run("CREATE TABLE t (a int NOT NULL)")
	c.query("INSERT INTO t VALUES (NULL)").expect("ERROR 23502", "Ready I")
	if e := c.failure; e.SchemaName != "public" || e.TableName != "t" || e.ColumnName != "a" || e.Detail != "Failing row contains (null)." {
		t.Errorf("got %+v", e)
	}
}

func TestSuspendedPortal(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.run("BEGIN")
	c.send(&pgproto3.Parse{Name: "s", Query: "SELECT n FROM generate_series(1, $1::int) n"}, &pgproto3.Describe{ObjectType: 'S', Name: "s"}, &pgproto3.Flush{}).
		expect("ParseComplete", "parameters [23]", "RowDescription")
	fetch := &pgproto3.Execute{Portal: "p", MaxRows: 2}
	c.send(&pgproto3.Bind{DestinationPortal: "p", PreparedStatement: "s", Parameters: [][]byte{[]byte("5")}}, fetch, &pgproto3.Sync{}).
		expect("BindComplete", "row 1", "row 2", "PortalSuspended", "Ready T")
	c.run("SELECT 'between fetches'")
	c.send(fetch, fetch, &pgproto3.Close{ObjectType: 'P', Name: "p"}, fetch, &pgproto3.Sync{}).
		expect("row 3", "row 4", "PortalSuspended", "row 5", "SELECT 1", "CloseComplete", "ERROR 34000", "Ready E")
}

func TestSuspendedPortalDoesNotRunAhead(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.run("CREATE SEQUENCE s; CREATE TABLE t AS SELECT generate_series(1, 9); BEGIN")
	c.send(&pgproto3.Parse{Query: "SELECT nextval('s') FROM t"}, &pgproto3.Bind{DestinationPortal: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 2}, &pgproto3.Sync{}).
		expect("ParseComplete", "BindComplete", "row 1", "row 2", "PortalSuspended", "Ready T")
	c.query("SELECT currval('s')").expect("RowDescription", "row 2", "SELECT 1", "Ready T")
}

func TestPipelineSkipsToSync(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.run("CREATE TABLE t (a int)")
	c.send(&pgproto3.Parse{Query: "INSERT INTO t VALUES ($1)"}, &pgproto3.Describe{ObjectType: 'S'})
	insert := func(value string) {
		c.send(&pgproto3.Bind{Parameters: [][]byte{[]byte(value)}}, &pgproto3.Execute{})
	}
	insert("1")
	insert("not a number")
	insert("2")
	c.query("SELECT 'skipped too'").send(&pgproto3.Sync{})
	insert("3")
	c.send(&pgproto3.Sync{}).query("SELECT sum(a) FROM t").expect(
		"ParseComplete", "parameters [23]", "NoData", "BindComplete", "INSERT 0 1", "ERROR 22P02", "Ready I",
		"BindComplete", "INSERT 0 1", "Ready I", "RowDescription", "row 3")
}

func TestCopyProtocol(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.run("CREATE TABLE t (a int)")
	data := func(text string) *pgproto3.CopyData { return &pgproto3.CopyData{Data: []byte(text)} }
	const copyIn = "COPY t FROM STDIN"

	c.query(copyIn).send(data("1"), &pgproto3.Flush{}, data(""), &pgproto3.Sync{}, data("2\n"), &pgproto3.CopyDone{}).
		expect("CopyInResponse", "COPY 1", "Ready I")
	c.query(copyIn).send(data("3\n"), &pgproto3.CopyFail{Message: "gave up"}).expect("CopyInResponse", "ERROR 57014", "Ready I")
	c.query(copyIn).send(data("4\nx\n"), data("5\n"), &pgproto3.CopyDone{}).expect("CopyInResponse", "ERROR 22P02", "Ready I")
	c.query(copyIn).send(data("6\n\\.\n"), &pgproto3.CopyFail{}).expect("CopyInResponse", "ERROR 57014", "Ready I")
	c.send(&pgproto3.Parse{Query: copyIn}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{}, &pgproto3.CopyFail{}, &pgproto3.Sync{}).
		expect("ParseComplete", "BindComplete", "CopyInResponse", "ERROR 57014", "Ready I")
	c.query("COPY t TO STDOUT").expect("CopyOutResponse", "data 12\n", "CopyDone", "COPY 1", "Ready I")
	c.query(copyIn).query("SELECT 1").expect("CopyInResponse", "FATAL 08P01", "closed")
}

func TestPgxRoundTripsValuesInEveryMode(t *testing.T) {
	ctx := t.Context()
	conn, err := pgx.Connect(ctx, openServer(t, nil).URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	var numeric pgtype.Numeric
	if err := numeric.Scan("-123456789012345678901234567890.0625"); err != nil {
		t.Fatal(err)
	}
	day := time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC)
	values := []any{true, int16(-2), int32(math.MinInt32), int64(math.MaxInt64), float32(0.1), math.Inf(-1), numeric, "é\t", "", []byte{0, 255}, day, day.Add(time.Microsecond), nil}
	columns := strings.Split("abcdefghijklm", "")
	if _, err := conn.Exec(ctx, `CREATE TABLE t (a bool, b int2, c int4, d int8, e float4, f float8, g numeric,
		h text, i varchar(3), j bytea, k date, l timestamp, m int)`); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Exec(ctx, "INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)", values...); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"t"}, columns, pgx.CopyFromRows([][]any{values})); err != nil {
		t.Fatal(err)
	}
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		rows, _ := conn.Query(ctx, "SELECT * FROM t", mode)
		got, err := pgx.CollectRows(rows, pgx.CollectableRow.Values)
		if want := [][]any{values, values}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v: got %v, %v; want %v", mode, got, err, want)
		}
	}
}

func TestStatementsOfOneTextAreApart(t *testing.T) {
	c := connectRaw(t, openServer(t, nil))
	c.run("BEGIN")
	parse := func(name string) *pgproto3.Parse {
		return &pgproto3.Parse{Name: name, Query: "SELECT n FROM generate_series($1::int, 9) n"}
	}
	bind := func(name, from string) *pgproto3.Bind {
		return &pgproto3.Bind{DestinationPortal: name, PreparedStatement: name, Parameters: [][]byte{[]byte(from)}}
	}
	fetch := func(name string) *pgproto3.Execute { return &pgproto3.Execute{Portal: name, MaxRows: 1} }
	c.send(parse("a"), parse("b"), bind("a", "1"), fetch("a"), &pgproto3.Close{ObjectType: 'S', Name: "a"}, bind("b", "5"), fetch("b"), fetch("a"), &pgproto3.Sync{}).
		expect("ParseComplete", "ParseComplete", "BindComplete", "row 1", "PortalSuspended", "CloseComplete",
			"BindComplete", "row 5", "PortalSuspended", "row 2", "PortalSuspended", "Ready T")
	c.send(parse("b"), &pgproto3.Sync{}).expect("ERROR 42P05", "Ready E")
}
