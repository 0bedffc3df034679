package scan

import (
	"cmp"
	"context"
	"io"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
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
}

func newTermScan(b operator.Builder, n *plan.Scan) operator.Operator {
	columns, places := storedColumns(n)
	s := &termScan{arranger: newArranger(n, places), run: b.Run, env: b.Env, operands: make([][]eval.Evaluator, len(n.Index.Spans))}
	s.scan = stored.OpenIndex(b.Run.Store, b.Run.Indexing, n.Relation, n.Index.Index).NewTermScan(columns)
	for i, span := range n.Index.Spans {
		for _, search := range span.Searches {
			s.operands[i] = append(s.operands[i], b.Over(nil).Compile(search.Operand))
		}
	}
	return &operator.Filter{Unary: operator.Unary{Input: s}, Holds: b.Over(n.Vars).Predicate(n.Filter...)}
}

func (s *termScan) Open(ctx context.Context) error {
	s.ctx, s.limit = ctx, firstLookups
	var alternatives []term.Query
	for i, span := range s.node.Index.Spans {
		required := make([]term.Query, len(span.Searches))
		for k, search := range span.Searches {
			operand, err := s.operands[i][k].Value()
			if err == nil && !operand.Null {
				required[k], err = search.Strategy.Query(index.Search{Session: s.env.Session, Key: s.node.Index.Keys[search.Column].Expr.Type, Operand: operand})
			}
			if required[k] = required[k].In(search.Column); err != nil {
				return err
			}
		}
		alternatives = append(alternatives, term.All(required...))
	}
	return stored.NameInError(s.scan.Seek(ctx, s.run.Snapshot, term.Any(alternatives...)), s.node.Relation)
}

func (s *termScan) Next() (*vector.Batch, error) {
	for {
		if err := operator.Stopped(s.ctx); err != nil {
			return nil, err
		}
		b, err := s.scan.Next(min(s.limit, s.run.Settings.BatchSize))
		if b == nil {
			return nil, cmp.Or(stored.NameInError(err, s.node.Relation), io.EOF)
		} else if b.Len() > 0 {
			s.limit = min(4*s.limit, vector.MaxRows)
			return s.arrange(b), nil
		}
	}
}

func (s *termScan) Close() { s.scan.Close() }
