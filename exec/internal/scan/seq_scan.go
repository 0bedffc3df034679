package scan

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
)

// seqScan reads a heap, a page at a time. Each column is decoded only for the rows that
// have passed the conditions before it, and pages whose bounds rule out a condition are not read.
type seqScan struct {
	ctx  context.Context
	run  *operator.Run
	node *plan.Scan

	pages    *scanPages
	worker   int
	requests uint64
	// claimed and waited are for EXPLAIN ANALYZE.
	claimed int64
	waited  time.Duration
	tally   counters.Tally
	reader  *storage.PageReader
	// stored has, for each of the node's columns, its index among the reader's.
	stored []int
	// stages ends with one that has no condition, and the columns that are left.
	stages []scanStage
	bounds []scanBound
	ranges []storage.Range
	// cutoff, unless nil, gives the first of the ranges, which narrows as the scan goes.
	cutoff *pageCutoff
	// decoded marks the columns of the portion in hand.
	decoded []bool

	// unread is the rows of the page that have yet to be decoded, and rest those that have passed and are yet to be returned.
	unread, rest []int32
	out          *vector.Batch
}

type scanStage struct {
	reads   []int
	holds   eval.Predicate
	runtime *runtimeFilter // if set, it is the test
	// active, if set, reports whether a stage that may be left out is worth running now.
	active func() bool
}

// scanBound is a condition that page bounds can rule out.
type scanBound struct {
	column  storage.ColumnID
	compare builtin.Comparison
	limit   eval.Evaluator
}

// storedColumns lists a scan's columns that are in pages, and gives the index in that list of each of its columns.
func storedColumns(n *plan.Scan) (columns []storage.Column, indexes []int) {
	for _, position := range n.Positions {
		indexes = append(indexes, len(columns))
		if isStored(position) {
			columns = append(columns, stored.Column(n.Relation, position))
		}
	}
	return columns, indexes
}

func newSeqScan(b operator.Builder, n *plan.Scan) operator.Operator {
	columns, stored := storedColumns(n)
	// A volatile condition must not run ahead of a reader that may stop.
	if b.MayStopEarly && slices.ContainsFunc(n.Filter, (*expr.Expr).Volatile) {
		bare := *n
		bare.Filter = nil
		return operator.NewFilter(b, &plan.Filter{Input: &bare, Conditions: n.Filter})
	}
	s := &seqScan{run: b.Run, node: n, reader: storage.NewPageReader(columns), stored: stored, out: vector.NewBatch(expr.Kinds(n.Vars))}
	s.tally = b.Run.Counters.Table(n.Relation.OID)
	s.cutoff = newPageCutoff(b, n)
	// Times and serial numbers grow with the table, so the greatest are soonest found from its end.
	workers, backward := 1, s.cutoff != nil && s.cutoff.direction.Descending
	if n.Parallel {
		s.worker, workers = b.Worker, b.Team.Size
	}
	s.pages = operator.Shared(b, n, n.Parallel, func() *scanPages {
		return &scanPages{run: b.Run, heap: b.Run.Store.Heap(storage.ID(n.Relation.Storage)), columns: len(columns), workers: workers, backward: backward}
	})
	compiler := b.Over(n.Vars)
	for _, condition := range n.Filter {
		if key, compare, limit := eval.WordTest(condition); key != nil && key.Op == expr.Column && !limit.HasOp(expr.Subquery) {
			if c := expr.Position(n.Vars, key.ID); n.Positions[c] >= 0 {
				s.bounds = append(s.bounds, scanBound{columns[stored[c]].ID, compare, compiler.Compile(limit)})
			}
		}
	}
	s.stages, s.decoded = scanStages(b, n), make([]bool, len(n.Vars))
	return s
}

// scanStages starts with the conditions that are cheaper than a runtime filter, if the filter does.
func scanStages(b operator.Builder, n *plan.Scan) (stages []scanStage) {
	add := func(reads expr.Set, conditions []*expr.Expr) {
		stages = append(stages, scanStage{reads: columnsIn(n, reads), holds: b.Over(n.Vars).Predicate(conditions...)})
	}
	cheap := 0
	for rest := n.Filter; len(rest) > 0; {
		reads, count := expr.Columns(rest[0]), 1
		for count < len(rest) && expr.Columns(rest[count]).Within(reads) {
			count++
		}
		if key, _, _ := eval.WordTest(rest[0]); key != nil && key.Op == expr.Column && cheap == len(stages) {
			cheap++
		}
		add(reads, rest[:count])
		rest = rest[count:]
	}
	for _, use := range n.RuntimeFilters {
		s := &runtimeFilter{filter: b.Filters[use.Filter], column: expr.Position(n.Vars, use.Column)}
		stages = slices.Insert(stages, cheap, scanStage{reads: []int{s.column}, holds: s.narrow, runtime: s, active: s.active})
		cheap++
	}
	stages = withCutoffStages(b, n, stages)
	add(expr.SetOf(n.Vars), nil)
	return stages
}

// columnsIn returns the indexes of some of a scan's columns.
func columnsIn(n *plan.Scan, set expr.Set) (columns []int) {
	for c, v := range n.Vars {
		if set.Has(v.ID) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (s *seqScan) Open(ctx context.Context) error {
	s.ctx, s.unread, s.rest, s.ranges = ctx, nil, nil, s.ranges[:0]
	if s.worker > 0 {
		s.requests = s.run.Workers.Requests()
	} else {
		s.tally.Add(counters.Scans, 1)
	}
	if s.cutoff != nil {
		s.ranges = append(s.ranges, s.cutoff.wanted())
	}
	for _, bound := range s.bounds {
		// An error is left to the filter, which raises it if any row gets that far.
		if limit, err := bound.limit.Value(); err == nil {
			least, greatest := eval.WordRange(bound.compare, limit)
			s.ranges = append(s.ranges, storage.Range{Column: bound.column, Least: least, Greatest: greatest})
		}
	}
	for _, stage := range s.stages {
		if use := stage.runtime; use != nil && use.filter.Ready && s.node.Positions[use.column] >= 0 {
			column := stored.Column(s.node.Relation, s.node.Positions[use.column]).ID
			s.ranges = append(s.ranges, storage.Range{
				Column:   column,
				Least:    use.filter.Least,
				Greatest: use.filter.Greatest,
				Meets:    use.filter.Meets,
			})
		}
	}
	if s.node.Parallel {
		return nil
	}
	return s.pages.Prepare(ctx)
}

func (s *seqScan) Next() (*vector.Batch, error) {
	for len(s.rest) == 0 {
		if err := operator.Stopped(s.ctx); err != nil {
			return nil, err
		}
		var err error
		if len(s.unread) == 0 {
			err = s.turnPage()
		}
		if err == nil {
			err = s.filterPortion()
		}
		if err != nil {
			return nil, stored.NameInError(err, s.node.Relation)
		}
	}
	n := min(len(s.rest), s.run.Settings.BatchSize)
	s.out.Rows, s.rest = s.rest[:n], s.rest[n:]
	return s.out, nil
}

// turnPage claims a page and reads it, or returns io.EOF.
func (s *seqScan) turnPage() error {
	if s.worker > 0 {
		s.run.Workers.GiveWay(&s.requests)
	}
	start := s.run.Measures.Now()
	page, ok, err := s.pages.claim(s.worker)
	s.waited += s.run.Measures.Now().Sub(start)
	if !ok {
		return cmp.Or(err, io.EOF)
	}
	if s.claimed++; s.cutoff != nil {
		s.ranges[0] = s.cutoff.wanted()
	}
	if page%storage.PrefetchPages == storage.PrefetchPages/2 && !s.pages.backward { // for whichever workers claim those
		s.reader.Prefetch(s.pages.pages, page+storage.PrefetchPages/2, s.ranges)
	}
	s.unread, err = s.reader.Read(s.pages.pages, page, s.run.Snapshot, s.ranges)
	s.tally.Add(counters.Returned, len(s.unread))
	return err
}

// filterPortion takes the unread rows through the stages: all of them, unless they have long values.
func (s *seqScan) filterPortion() (err error) {
	var rows []int32
	rows, s.unread = s.reader.Portion(s.unread)
	clear(s.decoded)
	for i := 0; i < len(s.stages) && len(rows) > 0 && err == nil; i++ {
		if active := s.stages[i].active; active != nil && !active() {
			continue
		}
		for _, c := range s.stages[i].reads {
			if s.decoded[c] {
				continue
			}
			s.decoded[c] = true
			switch out := s.out.Cols[c]; s.node.Positions[c] {
			case plan.RowIDPosition:
				s.reader.RowIDs(out, rows)
			case plan.TableOIDPosition:
				out.Fill(vector.IntValue(int64(s.node.Relation.OID)), vector.Extent(rows))
			default:
				if err := s.reader.Decode(out, s.stored[c], rows); err != nil {
					return err
				}
			}
		}
		rows, err = s.stages[i].holds(s.out.Cols, rows)
	}
	s.rest = rows
	return err
}

func (s *seqScan) Close() {
	s.run.Measures.Update(s.node, func(a *explain.Actual) {
		a.Pages = append(a.Pages, make([]int64, s.pages.workers-len(a.Pages))...)
		a.Pages[s.worker] += s.claimed
		a.AllocatorWait = a.AllocatorWait + s.waited
		a.CachedChunks = a.CachedChunks + s.reader.Cached
		a.LoadedChunks = a.LoadedChunks + s.reader.Loaded
		s.claimed, s.waited, s.reader.Cached, s.reader.Loaded = 0, 0, 0, 0
	})
	if !s.node.Parallel {
		s.pages.Release()
	}
}

func isStored(position int) bool { return position >= 0 || position == plan.VersionPosition }
