package golden

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/threshold"
)

// caseTimeout turns a statement that waits for ever into a failure with a line number.
const caseTimeout = time.Minute

// Runner says where and how files run.
type Runner struct {
	// URL names a database that is fresh for each file. See InFreshDatabase.
	URL string
	// Postgres is set when the server is the real one: cases marked as ours are then passed over.
	Postgres bool
	// Extended sends Parse, Describe, Bind and Execute. A case of several statements still goes as one Query.
	Extended bool
	// Record saves answers in place of reporting them: from PostgreSQL all but ours, from Tributary only ours.
	Record bool
	// Layout, if set, stores the tables elsewhere. Cases marked as ours are then passed over,
	// and errors are known by their codes, since their messages name partitions.
	Layout Layout
	// Distributed is set if the server distributes every table. Cases marked as ours are then passed over too.
	Distributed bool
}

// Layout changes where tables keep their rows.
type Layout interface {
	// Before precedes each statement. After follows one that is alone in its case, and has succeeded.
	Before(ctx context.Context, statement parser.Statement)
	After(ctx context.Context, conn *pgconn.PgConn, statement parser.Statement) error
	// Adds reports whether a notice is about the layout itself.
	Adds(notice string) bool
}

// Run runs a file. Its error lists every case with another answer than the file's.
func (r Runner) Run(ctx context.Context, f *File) (err error) {
	sessions := map[string]*pgconn.PgConn{}
	defer func() {
		for _, conn := range sessions {
			err = errors.Join(err, conn.Close(ctx))
		}
	}()
	changed := false
	for i := range f.Cases {
		c := &f.Cases[i]
		if c.Ours && (r.Postgres || r.Layout != nil || r.Distributed || threshold.Tiny && strings.HasPrefix(c.SQL, "EXPLAIN")) { // thresholds change plans
			continue
		}
		switch got, failure := r.ask(ctx, sessions, c); {
		case failure != nil:
			return errors.Join(err, fmt.Errorf("%s:%d: %w", f.Path, c.Line, failure))
		case got.matches(c.Answer), c.Local && r.Distributed:
		case r.Layout != nil && got.failsAs(c.Answer):
		case r.Record && c.Ours != r.Postgres:
			c.Answer, changed = got.lines, true
		default:
			err = errors.Join(err, fmt.Errorf("%s:%d:\n%s\n---- want\n%s\n---- got\n%s",
				f.Path, c.Line, c.SQL, strings.Join(c.Answer, "\n"), strings.Join(got.lines, "\n")))
		}
	}
	if changed {
		err = errors.Join(err, f.Save())
	}
	return err
}

func (r Runner) ask(ctx context.Context, sessions map[string]*pgconn.PgConn, c *Case) (*answer, error) {
	ctx, cancel := context.WithTimeout(ctx, caseTimeout)
	defer cancel()
	conn := sessions[c.Session]
	if conn == nil {
		var err error
		if conn, err = pgconn.Connect(ctx, r.URL); err != nil {
			return nil, err
		}
		sessions[c.Session] = conn
	}
	a := &answer{}
	a.statements, _ = parser.Parse(c.SQL) // a syntax error is for the server to report
	if r.Layout == nil {
		return a, r.exchange(ctx, conn, c, a)
	}
	statements := a.statements
	for _, statement := range statements {
		r.Layout.Before(ctx, statement)
	}
	err := r.exchange(ctx, conn, c, a)
	if err == nil && len(statements) == 1 && len(a.statements) == 0 {
		err = r.Layout.After(ctx, conn, statements[0])
	}
	return a, err
}

// exchange sends a case, and collects its answer.
func (r Runner) exchange(ctx context.Context, conn *pgconn.PgConn, c *Case, a *answer) error {
	request := []pgproto3.FrontendMessage{&pgproto3.Query{String: c.SQL}}
	data := []pgproto3.FrontendMessage{&pgproto3.CopyData{Data: c.copyData()}, &pgproto3.CopyDone{}}
	if r.Extended && len(a.statements) <= 1 {
		request = []pgproto3.FrontendMessage{&pgproto3.Parse{Query: c.SQL}, &pgproto3.Describe{ObjectType: 'S'},
			&pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{}}
		data = append(data, &pgproto3.Sync{}) // the first is ignored during a COPY
	}
	for err := send(conn, request); ; {
		if err != nil {
			return err
		}
		var message pgproto3.BackendMessage
		message, err = conn.ReceiveMessage(ctx)
		switch message := message.(type) {
		case *pgproto3.ReadyForQuery:
			return nil
		case *pgproto3.CopyInResponse:
			err = send(conn, data)
		case *pgproto3.NoticeResponse:
			if r.Layout == nil || !r.Layout.Adds(message.Message) {
				a.add(message)
			}
		default:
			a.add(message)
		}
	}
}

func (c *Case) copyData() (data []byte) {
	for _, line := range c.Data[:max(0, len(c.Data)-1)] {
		data = append(append(data, line...), '\n')
	}
	return data
}

func send(conn *pgconn.PgConn, messages []pgproto3.FrontendMessage) error {
	for _, message := range messages {
		conn.Frontend().Send(message)
	}
	return conn.Frontend().Flush()
}

// Database is the name of the database that InFreshDatabase makes. It is fixed, since answers may show it.
const Database = "golden"

// InFreshDatabase creates Database through adminURL, calls run, and drops it again.
func InFreshDatabase(ctx context.Context, adminURL string, run func() error) (err error) {
	admin, err := pgconn.Connect(ctx, adminURL)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, admin.Close(ctx)) }()
	if err := admin.Exec(ctx, "CREATE DATABASE "+Database).Close(); err != nil {
		return err
	}
	return errors.Join(run(), admin.Exec(ctx, "DROP DATABASE "+Database+" WITH (FORCE)").Close())
}
