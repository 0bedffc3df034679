package engine

import (
	"context"
	"io"

	"github.com/tributarydb/tributary/exec/notify"
	"github.com/tributarydb/tributary/exec/status"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// inspectorSettings override whatever a database has: its owner must not choose what the superuser runs.
var inspectorSettings = map[string]string{
	"search_path": "pg_catalog", "role": "none", "default_transaction_isolation": "read committed", "default_transaction_read_only": "on",
	"statement_timeout": "0", "pg_stat_statements.track": "none",
}

// Status describes the clusters of all databases.
func (e *Engine) Status(ctx context.Context) ([]status.Section, error) {
	return status.Read(ctx, e.inspect, catalog.Referrers[*catalog.Database](e.committed.Load().Catalog, 0)[0].Name)
}

// inspect implements status.Query. Its session is no client's, so it takes no connection slot and is counted nowhere.
func (e *Engine) inspect(ctx context.Context, database, sql string) ([][]string, error) {
	client, role := &inspector{}, e.FirstRole()
	s := e.newSession(client)
	s.login = role.OID
	defer context.AfterFunc(ctx, func() { s.Interrupt(context.Cause(ctx)) })()
	if err := s.enter(database); err != nil {
		return nil, err
	}
	defer s.Close()
	err := s.startAs(role, inspectorSettings)
	if err == nil {
		err = s.Query(sql)
	}
	s.calls, s.failures = 0, 0
	return client.rows, err
}

// inspector is a Client that keeps rows as text.
type inspector struct{ rows [][]string }

func (c *inspector) Rows(result *Result, b *vector.Batch) error {
	for _, i := range b.Rows {
		row := make([]string, len(result.Columns))
		for k, column := range result.Columns {
			if !b.Cols[k].IsNull(i) {
				row[k] = string(column.Type.AppendText(nil, b.Cols[k].Value(i), result.Format))
			}
		}
		c.rows = append(c.rows, row)
	}
	return nil
}

func (*inspector) Notice(*pgerr.Error)                 {}
func (*inspector) Parameter(_, _ string)               {}
func (*inspector) Notify([]notify.Message)             {}
func (*inspector) Describe(*Result)                    {}
func (*inspector) Complete(string)                     {}
func (*inspector) FlushRows()                          {}
func (*inspector) Empty()                              {}
func (*inspector) Hangup(*pgerr.Error)                 {}
func (*inspector) CopyIn(bool, int) (io.Reader, error) { return nil, io.ErrClosedPipe }
func (*inspector) CopyOut(bool, int) io.WriteCloser    { return nil }
