package scan

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// indexScan reads the rows of some spans of an index, in the index's order.
type indexScan struct {
	ctx    context.Context
	run    *operator.Run
	index  *storage.Index
	scan   *storage.IndexScan
	ranges []keyRange
	orders []types.Ordered
	values []vector.Value
	keys   []byte // holds the spans' bytes
	spans  []storage.Span

	started bool
	limit   int
	// drained is set if the last run was read to its end.
	drained bool
	tally   counters.Tally
	arranger
}

// keyRange computes the keys of one plan.IndexSpan.
type keyRange struct {
	plan.IndexSpan
	equal  []*eval.List
	bounds []eval.Evaluator
	// unique is set if no two rows can have a key that is looked up.
	unique bool
}

func newKeyRange(fixed eval.Compiler, index *plan.Index, span plan.IndexSpan) keyRange {
	r := keyRange{IndexSpan: span, unique: index.Unique && !index.Deferrable()}
	for _, equal := range span.Equal {
		r.equal, r.unique = append(r.equal, fixed.CompileList(equal.Values)), r.unique && !equal.IsNull
	}
	for _, bound := range span.Range {
		r.bounds = append(r.bounds, fixed.Compile(bound.Value))
	}
	return r
}

func newIndexScan(b operator.Builder, n *plan.Scan) operator.Operator {
	columns, places := storedColumns(n)
	s := &indexScan{run: b.Run, index: stored.OpenIndex(b.Run.Store, b.Run.Indexing, n.Relation, n.Index.Index), arranger: newArranger(n, places)}
	s.tally = b.Run.Counters.Index(n.Index.OID)
	s.scan = s.index.NewScan(stored.NewIndexKeyer(b.Run, n.Relation, n.Index.Index), columns)
	for _, span := range n.Index.Spans {
		s.ranges = append(s.ranges, newKeyRange(b.Over(nil), n.Index.Index, span))
	}
	for _, key := range n.Index.Keys {
		s.orders = append(s.orders, key.Expr.Type.Order())
	}
	return &operator.Filter{Unary: operator.Unary{Input: s}, Holds: b.Over(n.Vars).Predicate(residual(n)...)}
}

// residual returns the conditions of a scan's filter that its spans may not enforce. Testing a long list again would take quadratic time.
// Only on plain integer columns is a span sure to read no more than its conditions pass.
func residual(n *plan.Scan) []*expr.Expr {
	enforced := n.Index.Conditions
	if slices.ContainsFunc(n.Index.Keys, func(key plan.SortKey) bool { return key.Expr.Op != expr.Column }) {
		return n.Filter
	} else if len(n.Index.Spans) > 1 && len(enforced) > 0 {
		// The last is the OR that has a span for each branch. A branch may use its own conditions in place of the others, also within a nested OR.
		or := enforced[len(enforced)-1]
		if or.Op != expr.Or || slices.ContainsFunc(or.Args, func(branch *expr.Expr) bool { return branch.HasOp(expr.Or) }) {
			return n.Filter
		}
		enforced = []*expr.Expr{or}
	}
	return slices.DeleteFunc(slices.Clone(n.Filter), func(e *expr.Expr) bool {
		return slices.ContainsFunc(enforced, e.Equal) && !e.Has(func(part *expr.Expr) bool {
			key := part.Bare()
			return key.Op == expr.Column && (key != part || key.Type.Kind != vector.Int)
		})
	})
}

// firstLookups is how many rows the first batch of an index scan has, and firstLookupsToDrain if it is likely to be read to its end.
var firstLookups, firstLookupsToDrain = threshold.Of(16, 1), threshold.Of(128, 2)

func (s *indexScan) Open(ctx context.Context) error {
	// A reader that wants only the first rows should not pay for a whole batch of lookups.
	s.ctx, s.started, s.limit = ctx, false, firstLookups
	if s.drained {
		s.limit, s.drained = firstLookupsToDrain, false
	}
	s.keys, s.spans = s.keys[:0], s.spans[:0]
	for i := range s.ranges {
		if err := s.addSpans(&s.ranges[i]); err != nil {
			return err
		}
	}
	if len(s.spans) > 1 {
		s.spans = disjoint(s.spans)
	}
	if s.node.Index.Backward {
		slices.Reverse(s.spans)
	}
	for _, span := range s.spans {
		s.index.NoteRead(s.run.Snapshot.Txn(), span)
	}
	return nil
}

func (s *indexScan) addSpans(r *keyRange) (err error) {
	from := len(s.spans)
	s.spans = append(s.spans, storage.Span{})
	for column := 0; column < len(r.equal) && err == nil; column++ {
		err = s.extendSpans(from, r, column)
	}
	for i := from; i < len(s.spans) && err == nil; i++ {
		err = s.closeSpan(&s.spans[i], r)
	}
	return err
}

// disjoint sorts spans, and merges those that overlap. A range with no Upper runs to the end of the index.
func disjoint(spans []storage.Span) []storage.Span {
	reaches := func(span *storage.Span, key []byte) bool {
		return span.Upper == nil || bytes.Compare(key, span.Upper) < 0
	}
	spans = slices.DeleteFunc(spans, func(span storage.Span) bool { return !span.Exact && !reaches(&span, span.Lower) })
	slices.SortFunc(spans, func(a, b storage.Span) int { // a range comes before the key that it starts with
		return cmp.Or(bytes.Compare(a.Lower, b.Lower), int(vector.BoolWord(a.Exact)-vector.BoolWord(b.Exact)))
	})
	merged := spans[:min(len(spans), 1)]
	for _, span := range spans[len(merged):] {
		switch last := &merged[len(merged)-1]; {
		case last.Exact && bytes.Equal(last.Lower, span.Lower):
		case last.Exact || !reaches(last, span.Lower):
			merged = append(merged, span)
		case !span.Exact && last.Upper != nil && reaches(&span, last.Upper):
			last.Upper = span.Upper
		}
	}
	return merged
}

// keyAfter returns prefix followed by the key of one column's value.
func (s *indexScan) keyAfter(prefix []byte, column int, v vector.Value) []byte {
	start := len(s.keys)
	s.keys = s.node.Index.Keys[column].AppendKey(append(s.keys, prefix...), s.orders[column], v)
	return slices.Clip(s.keys[start:])
}

// extendSpans replaces the prefix of each span after some by one for each value of the next column.
func (s *indexScan) extendSpans(from int, r *keyRange, column int) (err error) {
	equal := r.Equal[column]
	if s.values, err = r.equal[column].Values(s.values[:0]); err != nil {
		return err
	}
	if equal.Array && !s.values[0].Null {
		s.values = types.ReadArray(s.values[0]).Elements
	}
	s.values = slices.DeleteFunc(s.values, func(v vector.Value) bool { return v.Null })
	if equal.IsNull {
		s.values = append(s.values, vector.Null)
	}
	prefixes := len(s.spans)
	for _, span := range s.spans[from:prefixes] {
		for _, v := range s.values {
			s.spans = append(s.spans, storage.Span{Lower: s.keyAfter(span.Lower, column, v)})
		}
	}
	s.spans = slices.Delete(s.spans, from, prefixes)
	return nil
}

// closeSpan turns a prefix into the span of the keys that start with it and are within the range.
func (s *indexScan) closeSpan(span *storage.Span, r *keyRange) error {
	access, column, prefix := s.node.Index, len(r.equal), span.Lower
	if span.Exact = column == len(access.Keys); span.Exact {
		// A snapshot older than the statement may see a key's old row beside its own new one.
		span.Single = r.unique && s.run.Snapshot.Txn().Isolation == txn.ReadCommitted
		return nil
	}
	span.Upper = storage.PrefixEnd(prefix)
	if len(r.bounds) > 0 { // no NULL is within a range
		span.Lower = append(prefix, types.KeyValue)
		span.Upper = append(prefix, types.KeyValue+1)
	}
	for i, bound := range r.bounds {
		v, err := bound.Value()
		if err != nil || v.Null {
			span.Upper = span.Lower
			return err
		}
		key, compare := s.keyAfter(prefix, column, v), r.Range[i].Compare
		if access.Keys[column].Descending {
			compare = compare.Commuted()
		}
		if compare == builtin.Greater || compare == builtin.LessOrEqual {
			key = storage.PrefixEnd(key)
		}
		if compare&builtin.Greater != 0 && bytes.Compare(key, span.Lower) > 0 {
			span.Lower = key
		} else if compare&builtin.Less != 0 && bytes.Compare(key, span.Upper) < 0 {
			span.Upper = key
		}
	}
	return nil
}

func (s *indexScan) Next() (*vector.Batch, error) {
	for {
		if err := operator.Stopped(s.ctx); err != nil {
			return nil, err
		}
		if !s.started {
			if err := s.scan.Seek(s.run.Snapshot, s.spans, s.node.Index.Backward); err != nil {
				return nil, stored.NameInError(err, s.node.Relation)
			}
			s.started = true
			s.tally.Add(counters.Scans, len(s.spans))
		}
		b, err := s.scan.Next(min(s.limit, s.run.Settings.BatchSize))
		if err != nil {
			return nil, stored.NameInError(err, s.node.Relation)
		} else if s.drained = b == nil; s.drained {
			return nil, io.EOF
		}
		// Dead entries make a batch short, so the next is longer in any case.
		if s.limit = min(2*s.limit, vector.MaxRows); b.Len() > 0 {
			s.tally.Add(counters.Returned, b.Len())
			return s.arrange(b), nil
		}
	}
}

func (s *indexScan) Close() { s.scan.Close() }
