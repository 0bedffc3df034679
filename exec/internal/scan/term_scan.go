package scan

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
)

// termScan reads the rows that an inverted index finds.
type termScan struct {
	arranger
	ctx  context.Context
	run  *operator.Run
	env  eval.Env
	scan *storage.TermScan
	// operands has those of each span's searches.
	operands [][]eval.Evaluator
	limit    int
	tally    counters.Tally
	// filter is the scan's. rest is for the rows that the index is certain of, and lacks the conditions that it has answered.
	filter, rest     eval.Predicate
	doubtful, passed []int32
}

// answers reports whether a search may be all the test that its condition needs.
func answers(access *plan.IndexAccess, search plan.TermSearch) bool {
	return len(access.Spans) == 1 && search.Strategy.Exact != nil
}

// unanswered returns the conditions of a scan's filter that every row must be tested by.
func unanswered(n *plan.Scan) []*expr.Expr {
	return slices.DeleteFunc(slices.Clone(n.Filter), func(e *expr.Expr) bool {
		return slices.ContainsFunc(n.Index.Spans[0].Searches, func(search plan.TermSearch) bool {
			return answers(n.Index, search) && search.Condition.Equal(e)
		})
	})
}

// keptFirst is storedColumns, but puts last those that only the answered conditions read. It also counts the others.
func keptFirst(n *plan.Scan, rest []*expr.Expr) (columns []storage.Column, places []int, kept int) {
	tested := expr.Columns(rest...)
	places = make([]int, len(n.Vars))
	for _, keep := range []bool{true, false} {
		kept = len(columns)
		for c, v := range n.Vars {
			if isStored(n.Positions[c]) && keep == (n.Needed == nil || n.Needed.Has(v.ID) || tested.Has(v.ID)) {
				places[c], columns = len(columns), append(columns, stored.Column(n.Relation, n.Positions[c]))
			}
		}
	}
	return columns, places, kept
}

func newTermScan(b operator.Builder, n *plan.Scan) operator.Operator {
	rest := unanswered(n)
	columns, places, kept := keptFirst(n, rest)
	s := &termScan{arranger: newArranger(n, places), run: b.Run, env: b.Env, operands: make([][]eval.Evaluator, len(n.Index.Spans))}
	s.tally = b.Run.Counters.Index(n.Index.OID)
	s.scan = stored.OpenIndex(b.Run.Store, b.Run.Indexing, n.Relation, n.Index.Index).NewTermScan(columns, kept)
	for i, span := range n.Index.Spans {
		for _, search := range span.Searches {
			s.operands[i] = append(s.operands[i], b.Over(nil).Compile(search.Operand))
		}
	}
	s.filter, s.rest = b.Over(n.Vars).Predicate(n.Filter...), b.Over(n.Vars).Predicate(rest...)
	return s
}

func (s *termScan) Open(ctx context.Context) error {
	s.ctx, s.limit = ctx, firstLookups
	s.tally.Add(counters.Scans, 1)
	var alternatives []term.Query
	anyExact, allExact := false, true
	for i, span := range s.node.Index.Spans {
		required := make([]term.Query, len(span.Searches))
		for k, search := range span.Searches {
			operand, err := s.operands[i][k].Value()
			if err == nil && !operand.Null {
				use := index.Search{Session: s.env.Session, Key: s.node.Index.Keys[search.Column].Expr.Type, Operand: operand}
				if required[k], err = search.Strategy.Query(use); answers(s.node.Index, search) {
					anyExact, allExact = true, allExact && search.Strategy.Exact(use)
				}
			}
			if required[k] = required[k].In(search.Column); err != nil {
				return err
			}
		}
		alternatives = append(alternatives, term.All(required...))
	}
	return stored.NameInError(s.scan.Seek(ctx, s.run.Snapshot, term.Any(alternatives...), anyExact && allExact), s.node.Relation)
}

func (s *termScan) Next() (*vector.Batch, error) {
	for {
		if err := operator.Stopped(s.ctx); err != nil {
			return nil, err
		}
		b, err := s.scan.Next(min(s.limit, s.run.Settings.BatchSize))
		if b == nil {
			return nil, cmp.Or(stored.NameInError(err, s.node.Relation), io.EOF)
		} else if b.Len() == 0 {
			continue
		}
		s.tally.Add(counters.Returned, b.Len())
		s.limit, b = min(4*s.limit, vector.MaxRows), s.arrange(b)
		if b.Rows, err = s.test(b); err != nil || b.Len() > 0 {
			return b, err
		}
	}
}

func (s *termScan) test(b *vector.Batch) ([]int32, error) {
	certain := s.scan.Certain
	switch len(certain) {
	case 0:
		return s.filter(b.Cols, b.Rows)
	case b.Len():
		return s.rest(b.Cols, b.Rows)
	}
	s.doubtful = vector.Without(s.doubtful[:0], b.Rows, certain)
	rows, err := s.filter(b.Cols, s.doubtful)
	if s.passed = append(s.passed[:0], rows...); err == nil {
		rows, err = s.rest(b.Cols, certain)
	}
	s.passed = append(s.passed, rows...)
	slices.Sort(s.passed)
	return s.passed, err
}

func (s *termScan) Close() { s.scan.Close() }
