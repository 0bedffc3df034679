package move

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// A batch of changes is sent when it has this many, or this many bytes. No one reads the targets, so it need not end with a transaction.
var batchChanges, batchBytes = threshold.Of(1000, 3), threshold.Of(1<<20, 100)

// replay applies the source's changes to the targets.
type replay struct {
	*relocation
	stream fdw.Stream
	shapes map[*fdw.PublishedTable]*shape
	// batches has the calls that each target is yet to be sent.
	batches        [][]fdw.Call
	changes, bytes int
	// goneBytes is the size of the rows that the shapes have yet to delete.
	goneBytes int
}

// shape is a table with its columns in the order of the stream.
type shape struct {
	*table
	names, types []string
	key          int
	// unique has the columns that name a row. Without any, it is found by all its values, with the help of those in indexed.
	unique, indexed []int
	// comparable has those, and the columns of numbers and times.
	comparable []int
	inserts    []string // for each target
	// gone has, for each target, the rows that are yet to be deleted, if the table is a bag.
	gone [][]fdw.Row
}

func newReplay(r *relocation, stream fdw.Stream) *replay {
	return &replay{relocation: r, stream: stream, shapes: map[*fdw.PublishedTable]*shape{}, batches: make([][]fdw.Call, len(r.targets))}
}

// catchUp applies every transaction that the source has committed. It writes a marker in the log, and reads on until that.
func (r *replay) catchUp(ctx context.Context) error {
	marker := rand.Text()
	if err := run(ctx, r.source, fmt.Sprintf("SELECT pg_logical_emit_message(true, 'tributary', '%s')", marker)); err != nil {
		return err
	}
	deadline, _ := ctx.Deadline()
	for reached := false; ; {
		event, err := r.stream.Next(deadline)
		switch {
		case err != nil:
		case event.Kind == fdw.Idle:
			<-ctx.Done()
			err = context.Cause(ctx)
		case event.Kind == fdw.Marker:
			reached = event.Text == marker
		case event.Kind == fdw.Commit && reached:
			return cmp.Or(r.send(ctx, true), r.stream.Confirm(event.Position))
		case event.Kind == fdw.Truncate:
			err = errChangedOutside(event.Tables[0])
		case event.Table != nil:
			if err = r.queue(&event); err == nil && (r.changes >= batchChanges || r.bytes >= batchBytes || r.goneBytes >= goneBytes) {
				err = r.send(ctx, r.goneBytes >= goneBytes)
			}
		}
		if err != nil {
			return err
		}
	}
}

func errChangedOutside(t *fdw.PublishedTable) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" has been altered on its shard server`, t.Name).
		WithHint("Change a shard only through this server.")
}

func (r *replay) shapeOf(published *fdw.PublishedTable) (*shape, error) {
	if s := r.shapes[published]; s != nil {
		return s, nil
	}
	t := command.First(r.tables, func(t *table) bool {
		return layout.Schema(t.from) == published.Schema && t.from.RemoteName() == published.Name
	})
	if t == nil || len(published.Columns) != len(t.from.Columns) || len(r.to) > 1 && !published.Full {
		return nil, errChangedOutside(published)
	}
	s := &shape{table: t, key: slices.Index(published.Columns, t.keyColumn().Name), gone: make([][]fdw.Row, len(t.to))}
	var params []string
	for i, name := range published.Columns {
		column := t.from.ColumnNamed(name)
		if column == nil {
			return nil, errChangedOutside(published)
		}
		s.names, s.types = append(s.names, quote.QuoteIdent(name)), append(s.types, sqlgen.ShardType(t.from.Cluster, column.Type))
		if params = append(params, fmt.Sprint("$", i+1)); slices.Contains(t.indexedBy(t.from.Owner.Indexes...), name) {
			s.indexed = append(s.indexed, i)
		}
		if category := column.Type.Category; slices.Contains(s.indexed, i) || category == types.CategoryNumeric || category == types.CategoryDateTime {
			s.comparable = append(s.comparable, i)
		}
		if published.Full && t.identity != nil && slices.Contains(t.indexedBy(t.identity), name) || !published.Full && slices.Contains(published.Identifying, i) {
			s.unique = append(s.unique, i)
		}
	}
	for _, shard := range t.to {
		s.inserts = append(s.inserts, fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", layout.Name(shard), strings.Join(s.names, ", "), strings.Join(params, ", ")))
	}
	r.shapes[published] = s
	return s, nil
}

func (r *replay) queue(event *fdw.Event) error {
	s, err := r.shapeOf(event.Table)
	if err != nil {
		return err
	}
	from, err := s.route(event.Identity()[s.key].Text)
	to := from
	if err == nil && event.Kind == fdw.Update {
		to, err = s.route(event.New[s.key].Text)
	}
	if err != nil {
		return err
	}
	if event.Kind == fdw.Update && from == to && !s.isBag() {
		r.add(to, s.update(to, event))
		return nil
	}
	if event.Kind != fdw.Insert && s.isBag() {
		s.gone[from], r.changes = append(s.gone[from], event.Old), r.changes+1
		for _, datum := range event.Old {
			r.goneBytes += int(unsafe.Sizeof(datum)) + len(datum.Text)
		}
	} else if event.Kind != fdw.Insert {
		r.add(from, s.where(fdw.Call{SQL: "DELETE FROM " + layout.Name(s.to[from])}, from, event.Old))
	}
	if event.Kind != fdw.Delete {
		call := fdw.Call{SQL: s.inserts[to]}
		for _, datum := range event.New {
			call.Params = append(call.Params, datum.Text)
		}
		r.add(to, call)
	}
	return nil
}

func param(call *fdw.Call, datum fdw.Datum) string {
	call.Params = append(call.Params, datum.Text)
	return fmt.Sprint("$", len(call.Params))
}

func (s *shape) update(target int, event *fdw.Event) fdw.Call {
	var call fdw.Call
	assignments := make([]string, len(s.names))
	for i, name := range s.names {
		if assignments[i] = name + " = " + name; !event.New[i].Unchanged {
			assignments[i] = name + " = " + param(&call, event.New[i])
		}
	}
	call.SQL = "UPDATE " + layout.Name(s.to[target]) + " SET " + strings.Join(assignments, ", ")
	return s.where(call, target, event.Identity())
}

// where keeps a call to one row. Without a key it compares text, since some types have no equality, and 1.0 is not to pass for 1.00.
func (s *shape) where(call fdw.Call, target int, row fdw.Row) fdw.Call {
	var conditions, values []string
	for _, i := range s.unique {
		conditions = append(conditions, s.names[i]+" = "+param(&call, row[i]))
	}
	if conditions != nil {
		call.SQL += " WHERE " + strings.Join(conditions, " AND ")
		return call
	}
	for i, datum := range row {
		if values = append(values, param(&call, datum)+"::"+s.types[i]); datum.Text != nil && slices.Contains(s.indexed, i) {
			conditions = append(conditions, s.names[i]+" = "+values[i])
		}
	}
	conditions = append(conditions, fmt.Sprintf("ROW(%s)::text = ROW(%s)::text", strings.Join(s.names, ", "), strings.Join(values, ", ")))
	call.SQL += fmt.Sprintf(" WHERE ctid = (SELECT ctid FROM %s WHERE %s LIMIT 1)", layout.Name(s.to[target]), strings.Join(conditions, " AND "))
	return call
}

func (r *replay) add(target int, call fdw.Call) {
	r.batches[target], r.changes = append(r.batches[target], call), r.changes+1
	for _, value := range call.Params {
		r.bytes += len(value)
	}
}

// send applies the batches, and then, if all is set, deletes the rows that are gone.
func (r *replay) send(ctx context.Context, all bool) error {
	for i, batch := range r.batches {
		wanted := slices.Repeat([]int64{1}, len(batch))
		for _, s := range r.shapes {
			if rows := s.gone[i]; all && len(rows) > 0 {
				batch, wanted, s.gone[i] = append(batch, s.deleteAll(i, rows)), append(wanted, int64(len(rows))), nil
			}
		}
		if len(batch) == 0 {
			continue
		}
		counts, err := r.targets[i].Execute(ctx, batch)
		if err != nil {
			return err
		}
		for k, count := range counts {
			if count != wanted[k] {
				return pgerr.New(pgerr.DataCorrupted, "the new copy of shard %d differs from the old", r.from.ID).
					WithDetail("This changed %d rows, and not %d: %s", count, wanted[k], batch[k].SQL)
			}
		}
		r.batches[i] = nil
	}
	r.Progress.Update(func(p *progress.Move) { p.Changes += int64(r.changes) })
	if r.changes, r.bytes = 0, 0; all {
		r.goneBytes = 0
	}
	return nil
}

// closeIn catches up until a round is short, or the rounds have stopped getting shorter.
func (r *replay) closeIn(ctx context.Context) error {
	const short, patience = 50 * time.Millisecond, 3
	for best, stalled := time.Duration(1<<63-1), 0; best > short && stalled < patience; {
		start := time.Now()
		if err := r.catchUp(ctx); err != nil {
			return err
		} else if took := time.Since(start); took < best {
			best = took
		} else {
			stalled++
		}
	}
	return nil
}
