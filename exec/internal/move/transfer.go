package move

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
)

// onTargets runs, on all the targets at once, some commands for each table.
func (r *relocation) onTargets(ctx context.Context, spell func(t *table, shard *plan.Relation) []string) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, link := range r.targets {
		var scripts []string
		for _, t := range r.tables {
			scripts = append(scripts, strings.Join(spell(t, t.to[i]), "; "))
		}
		group.Go(func() error { return command.Each(scripts, func(sql string) error { return run(ctx, link, sql) }) })
	}
	return group.Wait()
}

func run(ctx context.Context, link fdw.Link, sql string) error {
	_, err := link.Query(ctx, sql)
	return err
}

func (r *relocation) createTables(ctx context.Context) error {
	for i, shard := range r.to { // an earlier move may have left some
		if err := dropShard(ctx, r.targets[i], r.cluster(), shard.ID); err != nil {
			return err
		}
	}
	return r.onTargets(ctx, func(_ *table, shard *plan.Relation) []string {
		return []string{layout.CreateSchema(shard), layout.Create(shard)}
	})
}

// fill copies the rows that a link sees. The checks come afterwards, since old rows need not meet them.
func (r *relocation) fill(ctx context.Context, from fdw.Link) error {
	r.phase("copying")
	return command.Each(r.tables, func(t *table) error { return r.copyTable(ctx, from, t) })
}

func (r *relocation) buildIndexes(ctx context.Context) error {
	r.phase("building indexes")
	return r.onTargets(ctx, func(t *table, shard *plan.Relation) (commands []string) {
		for _, ix := range shard.Owner.Indexes {
			commands = append(commands, layout.CreateIndex(r.Catalog(), shard, ix, ix.Name, false)...)
		}
		for _, check := range shard.Owner.Checks {
			if check.OnShards {
				commands = append(commands, layout.AddCheck(shard, check))
			}
		}
		return append(commands, layout.SetIdentity(shard, t.identity), "ANALYZE "+layout.Name(shard))
	})
}

// rowRouter passes each row of a COPY to the shard that takes it.
type rowRouter struct {
	table    *table
	outs     []*bufio.Writer
	progress *progress.Tracker[progress.Move]
	rows     int64 // not yet reported
}

func (w *rowRouter) Write(line []byte) (n int, err error) {
	const reportEvery = 1024
	var i int
	if len(w.outs) > 1 {
		if i, err = w.table.route(firstField(line)); err != nil {
			return 0, err
		}
	}
	if w.rows++; w.rows == reportEvery {
		w.report()
	}
	return w.outs[i].Write(line)
}

func (w *rowRouter) report() {
	w.progress.Update(func(p *progress.Move) { p.Rows, w.rows = p.Rows+w.rows, 0 })
}

func (r *relocation) copyTable(ctx context.Context, from fdw.Link, t *table) error {
	const bufferBytes = 64 << 10
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var loads errgroup.Group
	var pipes []*io.PipeWriter
	router := &rowRouter{table: t, progress: r.Progress}
	for i, link := range r.targets {
		in, out := io.Pipe()
		pipes, router.outs = append(pipes, out), append(router.outs, bufio.NewWriterSize(out, bufferBytes))
		loads.Go(func() error {
			err := link.CopyIn(ctx, "COPY "+layout.Name(t.to[i])+t.copyList()+" FROM STDIN", in)
			if err != nil {
				fail(err)
			}
			return cmp.Or(err, in.Close())
		})
	}
	err := from.CopyOut(ctx, "COPY "+layout.Name(t.from)+t.copyList()+" TO STDOUT", router)
	for i, pipe := range pipes {
		if err == nil {
			err = router.outs[i].Flush()
		}
		if err != nil {
			fail(err)
		}
		_ = pipe.CloseWithError(err) // never fails
	}
	router.report()
	if cmp.Or(loads.Wait(), err) != nil {
		return context.Cause(ctx)
	}
	return nil
}

// publication names that of a shard, and its slot.
func publication(cluster *catalog.Cluster, shard catalog.ShardID) string {
	return fmt.Sprintf("%s_move_%d", cluster.Prefix, shard)
}

// copyOnline copies the rows as of a snapshot, and starts to follow the changes since.
func (r *relocation) copyOnline(ctx context.Context) (err error) {
	r.phase("waiting for a snapshot")
	name, tables := publication(r.cluster(), r.from.ID), make([]string, len(r.tables))
	for i, t := range r.tables {
		if tables[i] = layout.Name(t.from); err == nil {
			err = r.ensureIdentity(ctx, t)
		}
	}
	create := "CREATE PUBLICATION " + name
	if len(tables) > 0 {
		create += " FOR TABLE " + strings.Join(tables, ", ")
	}
	if err != nil {
		return err
	} else if err := run(ctx, r.source, "DROP PUBLICATION IF EXISTS "+name+"; "+create); err != nil {
		return err
	} else if r.feed, err = r.dial(ctx, r.from.Server, true); err != nil {
		return err
	}
	// The server waits for the transactions that are writing there. So none is left that began without the publication.
	slot := fmt.Sprint(name, "_", time.Now().UnixMicro()) // that of an earlier try may outlive it for a moment
	position, err := r.feed.BeginSnapshot(ctx, slot)
	if err != nil {
		return err
	} else if err := r.fill(ctx, r.feed); err != nil {
		return err
	} else if err := run(ctx, r.feed, "COMMIT"); err != nil {
		return err
	} else if err := r.buildIndexes(ctx); err != nil {
		return err
	}
	stream, err := r.feed.Follow(ctx, fdw.Feed{Slot: slot, Publications: []string{name}, From: position, Markers: true})
	r.replay = newReplay(r, stream)
	return err
}

// ensureIdentity comes before a table is published, since its server refuses to change rows that it cannot name.
// A split needs whole rows, to send one to another shard when its key changes.
func (r *relocation) ensureIdentity(ctx context.Context, t *table) error {
	rows, err := r.source.Query(ctx, `SELECT relreplident = 'f', relreplident = 'i' AND EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisreplident AND indisvalid)
		FROM pg_class c WHERE oid = `+quote.QuoteLiteral(layout.Name(t.from))+"::regclass")
	if err != nil || rows[0][0] == "t" || rows[0][1] == "t" && len(r.to) == 1 {
		return err
	}
	// Readers queue behind a request for this lock, so each is brief.
	const pause = 100 * time.Millisecond
	for {
		err := run(ctx, r.source, "SET LOCAL lock_timeout = 20; "+layout.SetIdentity(t.from, nil))
		if !pgerr.Is(err, pgerr.LockNotAvailable) {
			return err
		} else if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// tableList spells the source's tables as an array.
func (r *relocation) tableList() string {
	names := make([]string, 0, len(r.tables))
	for _, t := range r.tables {
		names = append(names, quote.QuoteLiteral(layout.Name(t.from)))
	}
	return "ARRAY[" + strings.Join(names, ", ") + "]::regclass[]"
}
