package engine

import (
	"io"
	"os"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/vector"
)

// reportCopy shows a COPY in pg_stat_progress_copy until end is called. file is nil if the data is the client's.
func (s *Session) reportCopy(stmt *pg.CopyStmt, file *os.File) (end func()) {
	report := progress.Copy{Command: "COPY TO", Type: "PIPE"}
	if stmt.IsFrom {
		report.Command = "COPY FROM"
	}
	if stmt.Relation != nil {
		if table, err := s.Names().Relation(syntax.TableName(stmt.Relation)); err == nil {
			report.Table = table.Head().OID
		}
	}
	if file != nil {
		report.Type = "FILE"
		if info, err := file.Stat(); err == nil {
			report.BytesTotal = info.Size()
		}
	}
	return s.progress.Copy.Start(report)
}

// countedBytes reports the data that COPY FROM reads.
type countedBytes struct {
	io.Reader
	report *progress.Tracker[progress.Copy]
}

func (c countedBytes) Read(data []byte) (int, error) {
	n, err := c.Reader.Read(data)
	c.report.Update(func(p *progress.Copy) { p.Bytes += int64(n) })
	return n, err
}

// countedRows reports what has come of the rows of COPY FROM, whenever the statement asks for more.
type countedRows struct {
	operator.CopyInput
	report   *progress.Tracker[progress.Copy]
	writes   *write.Writes
	filtered bool // by WHERE
	read     int64
}

func (c *countedRows) Read(out *vector.Batch, limit int) error {
	c.report.Update(func(p *progress.Copy) {
		if p.Tuples = c.writes.Written; c.filtered {
			p.TuplesExcluded = c.read - p.Tuples
		}
	})
	err := c.CopyInput.Read(out, limit)
	if err == nil {
		c.read += int64(out.Len())
	}
	return err
}
