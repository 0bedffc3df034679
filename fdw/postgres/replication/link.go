// Package replication copies a PostgreSQL server's rows, and follows its changes through the plugin pgoutput.
//   - A snapshot and the stream from its position have every commit between them, and none twice.
//   - The stream holds one change at a time. The server keeps a transaction until it has committed, however large it is.
//   - The server forgets only what its reader has confirmed.
//
// It is not offered as API.
package replication

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

type link struct {
	server  string
	pg      *pgconn.PgConn
	version int
	// prepared has the names of the statements that Execute has met, by their text.
	prepared map[string]string
}

var ownSettings = map[string]string{
	// A reader may be busy for any time. So it is the network that notices when one is gone.
	"wal_sender_timeout": "0", "tcp_keepalives_idle": "30", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3",
	"client_connection_check_interval": "1000",
	"idle_session_timeout":             "0",
	"lock_timeout":                     "0",
	"synchronous_commit":               "on",
	// A policy must not hide rows from a copy in silence.
	"row_security": "off",
}

// NewLink takes over a connection, and gives it those of some settings that its server has.
func NewLink(ctx context.Context, server string, pg *pgconn.PgConn, settings map[string]string) (fdw.Link, error) {
	l := &link{server: server, pg: pg, prepared: map[string]string{}}
	all := maps.Clone(ownSettings)
	maps.Copy(all, settings)
	if err := l.setUp(ctx, all); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *link) setUp(ctx context.Context, settings map[string]string) error {
	rows, err := l.Query(ctx, "SELECT pg_catalog.pg_backend_pid(), pg_catalog.current_setting('server_version_num')")
	if err != nil {
		return err
	} else if len(rows) != 1 || rows[0][0] != fmt.Sprint(l.pg.PID()) {
		return pgerr.Unsupported(`copying rows through a connection pooler, as for server "%s",`, l.server).WithHint("Name PostgreSQL itself.")
	}
	number, _ := strconv.Atoi(rows[0][1]) // 0 is too old for anything
	l.version = number / 10000
	var wanted []string
	for name, value := range settings {
		wanted = append(wanted, fmt.Sprintf("(%s, %s)", quote.QuoteLiteral(name), quote.QuoteLiteral(value)))
	}
	_, err = l.Query(ctx, `SET search_path = pg_catalog; SELECT set_config(name, wanted, false) FROM pg_settings
		JOIN (VALUES `+strings.Join(wanted, ", ")+`) o (name, wanted) USING (name) WHERE name <> 'synchronous_commit' OR setting = 'off'`)
	return err
}

// explain turns an error of the driver, or nil, into one of ours.
func (l *link) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if ours, ok := errors.AsType[*pgerr.Error](err); ok {
		return ours
	}
	if theirs, ok := errors.AsType[*pgconn.PgError](err); ok && theirs.SeverityUnlocalized == "ERROR" {
		failure := pgerr.New(pgerr.Code(theirs.Code), "%s", theirs.Message).WithWhere(`server "%s"`, l.server)
		failure.Detail, failure.Hint = theirs.Detail, theirs.Hint
		return failure
	}
	return pgerr.New(pgerr.ConnectionFailure, `lost the connection to server "%s"`, l.server).WithDetail("%v", err)
}

func (l *link) Version() int { return l.version }

func (l *link) Query(ctx context.Context, sql string) (rows [][]string, _ error) {
	results, err := l.pg.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, l.explain(ctx, err)
	}
	for _, values := range results[len(results)-1].Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (l *link) Execute(ctx context.Context, calls []fdw.Call) ([]int64, error) {
	const maxPrepared = 1000
	var batch pgconn.Batch
	for _, call := range calls {
		name := l.prepared[call.SQL]
		if name == "" && len(l.prepared) == maxPrepared {
			batch.ExecParams(call.SQL, call.Params, nil, nil, nil)
			continue
		} else if name == "" {
			name = fmt.Sprint("s", len(l.prepared))
			if _, err := l.pg.Prepare(ctx, name, call.SQL, nil); err != nil {
				return nil, l.explain(ctx, err)
			}
			l.prepared[call.SQL] = name
		}
		batch.ExecPrepared(name, call.Params, nil, nil)
	}
	results, err := l.pg.ExecBatch(ctx, &batch).ReadAll()
	counts := make([]int64, len(results))
	for i, result := range results {
		counts[i] = result.CommandTag.RowsAffected()
	}
	return counts, l.explain(ctx, err)
}

func (l *link) CopyOut(ctx context.Context, sql string, to io.Writer) error {
	_, err := l.pg.CopyTo(ctx, to, sql)
	return l.explain(ctx, err)
}

func (l *link) CopyIn(ctx context.Context, sql string, from io.Reader) error {
	_, err := l.pg.CopyFrom(ctx, from, sql)
	return l.explain(ctx, err)
}

const plugin = "pgoutput"

func (l *link) CreateSlot(ctx context.Context, name string) error {
	_, err := pglogrepl.CreateReplicationSlot(ctx, l.pg, quote.QuoteIdent(name), plugin, pglogrepl.CreateReplicationSlotOptions{
		Mode: pglogrepl.LogicalReplication, SnapshotAction: "NOEXPORT_SNAPSHOT",
	})
	return l.explain(ctx, err)
}

func (l *link) DropSlot(ctx context.Context, name string) (bool, error) {
	err := l.explain(ctx, pglogrepl.DropReplicationSlot(ctx, l.pg, quote.QuoteIdent(name), pglogrepl.DropReplicationSlotOptions{Wait: true}))
	if pgerr.Is(err, pgerr.UndefinedObject) {
		return false, nil
	}
	return err == nil, err
}

func (l *link) BeginSnapshot(ctx context.Context, slot string) (fdw.LSN, error) {
	if _, err := l.Query(ctx, "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ"); err != nil {
		return 0, err
	}
	made, err := pglogrepl.CreateReplicationSlot(ctx, l.pg, quote.QuoteIdent(slot), plugin, pglogrepl.CreateReplicationSlotOptions{
		Temporary: true, Mode: pglogrepl.LogicalReplication, SnapshotAction: "USE_SNAPSHOT",
	})
	if err != nil {
		return 0, l.explain(ctx, err)
	}
	position, err := pglogrepl.ParseLSN(made.ConsistentPoint)
	return fdw.LSN(position), l.explain(ctx, err)
}

func (l *link) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = l.pg.Close(ctx) // the socket is closed either way
}
