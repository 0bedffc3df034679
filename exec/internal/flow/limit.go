package flow

import (
	"bytes"
	"context"
	"io"
	"math"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// limit skips some rows and yields some more, and then those that tie with the last.
type limit struct {
	operator.Unary
	count, offset eval.Evaluator
	ties          *keyed.Encoder

	skip, left int64
	last       []byte // the key of the last row within the count
	out        vector.Batch
}

// NewLimit returns the operator of a Limit.
func NewLimit(b operator.Builder, n *plan.Limit) operator.Operator {
	l := &limit{}
	if n.Count != nil {
		b.MayStopEarly, b.IfStepwise = true, false
		b.Wanted = l.wanted
	}
	l.Input, l.count, l.offset = b.Build(n.Input), b.Over(nil).Compile(n.Count), b.Over(nil).Compile(n.Offset)
	if n.Ties != nil {
		l.ties = keyed.NewEncoder(b.Over(n.Input.Columns()), plan.Ascending(n.Ties))
	}
	return l
}

func (l *limit) wanted() int64 { return l.left + min(l.skip, math.MaxInt64-l.left) }

func rowCount(e eval.Evaluator, otherwise int64, negative *pgerr.Error) (int64, error) {
	if e == nil {
		return otherwise, nil
	}
	switch v, err := e.Value(); {
	case err != nil || v.Null:
		return otherwise, err
	case v.Word < 0:
		return 0, negative
	default:
		return v.Word, nil
	}
}

var (
	errNegativeLimit  = pgerr.New(pgerr.InvalidRowCountInLimitClause, "LIMIT must not be negative")
	errNegativeOffset = pgerr.New(pgerr.InvalidRowCountInResultOffsetClause, "OFFSET must not be negative")
)

func (l *limit) Open(ctx context.Context) (err error) {
	l.last = nil
	if l.skip, err = rowCount(l.offset, 0, errNegativeOffset); err != nil {
		return err
	}
	if l.left, err = rowCount(l.count, math.MaxInt64, errNegativeLimit); err != nil || l.left == 0 {
		return err
	}
	return l.Input.Open(ctx)
}

func (l *limit) Next() (*vector.Batch, error) {
	for l.left > 0 || l.last != nil {
		b, err := l.Input.Next()
		if err != nil {
			return nil, err
		}
		skipped := min(l.skip, int64(b.Len()))
		rows := b.Rows[skipped:]
		n := int(min(l.left, int64(len(rows))))
		l.skip, l.left = l.skip-skipped, l.left-int64(n)
		if l.left == 0 && l.ties != nil {
			if n, err = l.withTies(b.Cols, rows, n); err != nil {
				return nil, err
			}
		}
		if n > 0 {
			l.out = vector.Batch{Cols: b.Cols, Rows: rows[:n]}
			return &l.out, nil
		}
	}
	return nil, io.EOF
}

// withTies extends the first n rows by those that tie with the last.
func (l *limit) withTies(cols []*vector.Vector, rows []int32, n int) (int, error) {
	keys, err := l.ties.Encode(cols, rows)
	if err != nil {
		return 0, err
	}
	if n > 0 {
		l.last = bytes.Clone(keys.Bytes(rows[n-1]))
	}
	for ; n < len(rows); n++ {
		if !bytes.Equal(keys.Bytes(rows[n]), l.last) {
			l.last = nil
			break
		}
	}
	return n, nil
}
