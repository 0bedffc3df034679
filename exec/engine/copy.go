package engine

import (
	"io"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/copyfmt"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func (s *Session) copy(stmt *pg.CopyStmt) (string, error) {
	if err := s.checkCopyFile(stmt); err != nil {
		return "", err
	}
	run := s.copyTo
	if stmt.IsFrom {
		run = s.copyFrom
	}
	count, err := run(stmt)
	return portals.CommandTag("COPY", count), err
}

func (s *Session) copyFrom(stmt *pg.CopyStmt) (int64, error) {
	var fields []types.Field
	c, err := s.plans.Compile(binder.Params{}, func(b *binder.Binder) (statement *plan.Statement, err error) {
		statement, fields, err = b.CopyFrom(stmt)
		return statement, err
	})
	if err != nil {
		return 0, err
	}
	options, err := copyfmt.ParseOptions(stmt.Options, true, fields)
	if err != nil {
		return 0, err
	}
	table, lacking := c.Write.Target.Relation, make([]bool, len(fields))
	for i, field := range fields {
		lacking[i] = table.Defaults[table.Position(field.Name)] == nil
	}
	options.RefuseMarker(lacking)
	x, err := s.start(c, nil, nil)
	if err != nil {
		return 0, err
	}
	defer x.End()
	data, file, err := s.copySource(stmt.Filename, options.Binary, len(fields))
	defer release(file)
	if err != nil {
		return 0, err
	}
	defer s.reportCopy(stmt, file)()
	reader := copyfmt.NewReader(countedBytes{data, &s.progress.Copy}, stmt.Relation.Relname, fields, options, &s.format)
	defer reader.Close()
	reader.Limit(s.Reserve)
	if stmt.Filename == "" && s.values.ApplicationName == "psql" {
		reader.FromPsql()
	}
	x.Run.Copy = &countedRows{CopyInput: reader, report: &s.progress.Copy, writes: x.Writes, filtered: stmt.WhereClause != nil}
	count, err := s.finish(&x, portals.Discard)
	if err == nil { // the statement may not have needed the data, and the client may yet call it all off
		_, err = io.Copy(io.Discard, data)
	}
	if notice := reader.Notice(); notice != nil && err == nil {
		s.Notice(notice)
	}
	return count, err
}

func (s *Session) copyTo(stmt *pg.CopyStmt) (int64, error) {
	c, err := s.plans.Compile(binder.Params{}, func(b *binder.Binder) (*plan.Statement, error) { return b.CopyTo(stmt) })
	if err != nil {
		return 0, err
	}
	fields := make([]types.Field, len(c.Output))
	for i, output := range c.Output {
		fields[i] = types.Field{Name: output.Name, Type: output.Type}
	}
	options, err := copyfmt.ParseOptions(stmt.Options, false, fields)
	if err != nil {
		return 0, err
	}
	out, file, err := s.copyTarget(stmt.Filename, options.Binary, len(fields))
	if err != nil {
		return 0, err
	}
	defer release(file)
	defer s.reportCopy(stmt, file)()
	var sent int64
	encoder := copyfmt.NewWriter(fields, options, &s.format)
	message := encoder.AppendHeader(nil)
	send := func() (err error) {
		if len(message) > 0 {
			_, err = out.Write(message)
		}
		sent, message = sent+int64(len(message)), message[:0]
		return err
	}
	// Clients such as psycopg take each message for a row. So a header line is a message,
	// and the binary header, which is no row, goes out with whatever follows it.
	if options.Header {
		if err := send(); err != nil {
			return 0, err
		}
	}
	count, err := s.run(c, nil, func(b *vector.Batch) (err error) {
		err = s.Reserve(EncodedSize(b))
		for i := 0; i < b.Len() && err == nil; i++ {
			if message, err = encoder.AppendRow(message, b.Cols, b.Rows[i]); err == nil {
				err = send()
			}
		}
		s.progress.Copy.Update(func(p *progress.Copy) { p.Bytes, p.Tuples = sent, p.Tuples+int64(b.Len()) })
		return err
	})
	if err == nil {
		message = encoder.AppendTrailer(message)
		err = send()
	}
	if err != nil {
		return 0, err
	}
	return count, out.Close()
}
