package subscription

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tributarydb/tributary/exec/internal/subscription/publisher"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// HasCopied reports whether a table needs no first copy, or has had it.
func (s *Status) HasCopied(table catalog.SubscribedTable) bool {
	return table.Copy == 0 || slices.Contains(s.Origin.Copied, table.Copy)
}

// copyNewTables fills those that have yet to have their first rows, at the snapshot of a temporary slot.
func (w *worker) copyNewTables() error {
	c, status := w.host.Catalog(), Status{Origin: w.origin}
	tables := slices.DeleteFunc(slices.Clone(w.Tables), func(t catalog.SubscribedTable) bool { return c.Object(t.Table) == nil })
	waiting := slices.DeleteFunc(slices.Clone(tables), status.HasCopied)
	if len(waiting) == 0 {
		return nil
	}
	w.copying, w.copied = true, map[types.OID]bool{}
	link, err := w.dial()
	if err != nil {
		return err
	}
	defer link.Close()
	if w.copiedAt, err = link.BeginSnapshot(w.ctx, fmt.Sprintf("tributary_copy_%d_%d", w.OID, time.Now().UnixMicro())); err != nil {
		return err
	}
	published, err := publisher.Tables(w.ctx, link, w.Publications)
	if err != nil {
		return err
	} else if err := w.begin(); err != nil {
		return err
	}
	for _, t := range waiting {
		if err := w.copyTable(link, published, c, catalog.Get[*catalog.Table](c, t.Table)); err != nil {
			return err
		}
		w.copied[t.Table] = true
	}
	w.report(func(s *Status) { s.Copying = 0 })
	w.next.Copied = nil
	for _, t := range tables {
		w.next.Copied = append(w.next.Copied, t.Copy)
	}
	if len(waiting) < len(tables) { // the others have to catch up
		return nil
	}
	w.next.Position = uint64(w.copiedAt)
	return w.store()
}

func (w *worker) copyTable(link fdw.Link, published []*publisher.Table, c *catalog.Catalog, local *catalog.Table) error {
	w.report(func(s *Status) { s.Copying = local.OID })
	source := publisher.Find(published, c.SchemaName(local), local.Name)
	if source == nil {
		return pgerr.New(pgerr.UndefinedTable, `table "%s" is no longer published`, local.Name).WithHint("Run %s.", w.refreshCommand())
	}
	for _, column := range source.Columns {
		if err := checkColumn(c, local, column.Name); err != nil {
			return err
		}
	}
	if err := w.checkDurable(c, local); err != nil {
		return err
	} else if err := w.fireAtOnce(c, local); err != nil {
		return err
	}
	const bufferBytes = 256 << 10
	in, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		buffer := bufio.NewWriterSize(out, bufferBytes)
		err := pgerr.Contain(func() error { return link.CopyOut(w.ctx, source.CopyCommand(), buffer) })
		if err == nil {
			err = buffer.Flush()
		}
		_ = out.CloseWithError(err) // never fails
		done <- err
	}()
	err := w.session.Copy(c.OwnerOf(local), fmt.Sprintf("COPY %s (%s) FROM STDIN", source.SQLName(), source.ColumnList()), in)
	_ = in.Close() // never fails
	return cmp.Or(err, <-done)
}
