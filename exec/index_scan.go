package exec

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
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
	run    *Run
	node   *plan.Scan
	index  *storage.Index
	scan   *storage.IndexScan
	stored []int
	// unique is set if no two rows can have a key that is looked up.
	unique bool

	equal  []*eval.List
	bounds []eval.Evaluator
	orders []types.Ordered
	values []vector.Value
	keys   []byte // holds the spans' bytes
	spans  []storage.Span

	next    int  // span
	seeking bool // the next span has yet to be started
	limit   int
	oid     vector.Vector
	out     vector.Batch
}

func (b builder) indexScan(n *plan.Scan) Operator {
	columns, stored := storedColumns(n)
	s := &indexScan{run: b.run, node: n, index: openIndex(b.run.Store, n.Relation, n.Index.Index), stored: stored}
	s.scan, s.out.Cols = s.index.NewScan(columns), make([]*vector.Vector, len(n.Vars))
	s.unique = n.Index.Unique && !n.Index.Deferrable() &&
		!slices.ContainsFunc(n.Index.Equal, func(v plan.KeyValues) bool { return v.IsNull })
	fixed := b.over(nil)
	for _, equal := range n.Index.Equal {
		s.equal = append(s.equal, fixed.CompileList(equal.Values))
	}
	for _, bound := range n.Index.Range {
		s.bounds = append(s.bounds, fixed.Compile(bound.Value))
	}
	for _, key := range n.Index.Keys {
		s.orders = append(s.orders, key.Expr.Type.Order())
	}
	return &filter{unary: unary{s}, holds: b.over(n.Vars).Predicate(n.Filter...)}
}

// firstLookups is how many rows the first batch of an index scan has.
var firstLookups = threshold.Of(16, 1)

func (s *indexScan) Open(ctx context.Context) error {
	// A reader that wants only the first rows should not pay for a whole batch of lookups.
	s.ctx, s.next, s.seeking, s.limit = ctx, 0, true, firstLookups
	s.keys = s.keys[:0]
	s.spans = append(s.spans[:0], storage.Span{})
	for column := range s.equal {
		if err := s.extendSpans(column); err != nil {
			return err
		}
	}
	if len(s.spans) > 1 {
		slices.SortFunc(s.spans, func(a, b storage.Span) int { return bytes.Compare(a.Lower, b.Lower) })
		s.spans = slices.CompactFunc(s.spans, func(a, b storage.Span) bool { return bytes.Equal(a.Lower, b.Lower) })
	}
	if s.node.Index.Backward {
		slices.Reverse(s.spans)
	}
	for i := range s.spans {
		if err := s.closeSpan(&s.spans[i]); err != nil {
			return err
		}
		s.index.NoteRead(s.run.Snapshot.Txn(), s.spans[i])
	}
	return nil
}

// keyAfter returns prefix followed by the key of one column's value.
func (s *indexScan) keyAfter(prefix []byte, column int, v vector.Value) []byte {
	start := len(s.keys)
	s.keys = s.node.Index.Keys[column].AppendKey(append(s.keys, prefix...), s.orders[column], v)
	return slices.Clip(s.keys[start:])
}

// extendSpans replaces each span's prefix by one for each value of the next column.
func (s *indexScan) extendSpans(column int) (err error) {
	equal := s.node.Index.Equal[column]
	if s.values, err = s.equal[column].Values(s.values[:0]); err != nil {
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
	for _, span := range s.spans[:prefixes] {
		for _, v := range s.values {
			s.spans = append(s.spans, storage.Span{Lower: s.keyAfter(span.Lower, column, v)})
		}
	}
	s.spans = slices.Delete(s.spans, 0, prefixes)
	return nil
}

// closeSpan turns a prefix into the span of the keys that start with it and are within the range.
func (s *indexScan) closeSpan(span *storage.Span) error {
	access, column, prefix := s.node.Index, len(s.equal), span.Lower
	if span.Exact = column == len(access.Keys); span.Exact {
		// A snapshot older than the statement may see a key's old row beside its own new one.
		span.Single = s.unique && s.run.Snapshot.Txn().Isolation == txn.ReadCommitted
		return nil
	}
	span.Upper = storage.PrefixEnd(prefix)
	if len(s.bounds) > 0 { // no NULL is within a range
		span.Lower = append(prefix, types.KeyValue)
		span.Upper = append(prefix, types.KeyValue+1)
	}
	for i, bound := range s.bounds {
		v, err := bound.Value()
		if err != nil || v.Null {
			span.Upper = span.Lower
			return err
		}
		key, compare := s.keyAfter(prefix, column, v), access.Range[i].Compare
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
		if err := stopped(s.ctx); err != nil {
			return nil, err
		}
		if s.seeking {
			if s.next == len(s.spans) {
				return nil, io.EOF
			}
			if err := s.scan.Seek(s.run.Snapshot, s.spans[s.next], s.node.Index.Backward); err != nil {
				return nil, inTable(err, s.node.Relation)
			}
			s.next++
		}
		b, err := s.scan.Next(min(s.limit, s.run.Settings.BatchSize))
		if err != nil {
			return nil, inTable(err, s.node.Relation)
		}
		s.seeking = b == nil
		if b != nil && b.Len() > 0 {
			s.limit = min(4*s.limit, vector.MaxRows)
			return s.arrange(b), nil
		}
	}
}

func (s *indexScan) arrange(b *vector.Batch) *vector.Batch {
	for c, position := range s.node.Positions {
		switch position {
		case plan.RowIDPosition:
			s.out.Cols[c] = b.Cols[len(b.Cols)-1]
		case plan.TableOIDPosition:
			s.oid.Fill(vector.IntValue(int64(s.node.Relation.OID)), vector.Extent(b.Rows))
			s.out.Cols[c] = &s.oid
		default:
			s.out.Cols[c] = b.Cols[s.stored[c]]
		}
	}
	s.out.Rows = b.Rows
	return &s.out
}

func (s *indexScan) Close() { s.scan.Close() }
