// Command operator is Tributary with another way to do SELECT DISTINCT. The built-in one reads
// all its input before it yields a row. This one yields each row when it is first seen.
package main

import (
	"context"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

// streamDistinct replaces a grouping that has keys and no aggregates, unless it expects too many groups for a map.
var streamDistinct = testbed.Rule{Name: "stream_distinct", Apply: func(n testbed.Node) *testbed.Placement {
	keys := n.Keys(0)
	if n.Kind() != testbed.Grouping || len(keys) == 0 || len(keys) != len(n.Columns()) || n.Rows() > 1e6 {
		return nil
	}
	return &testbed.Placement{Name: "Streaming Distinct", Inputs: n.Inputs(), New: func(b testbed.Builder) testbed.Operator {
		d := &distinct{input: b.Inputs()[0], encode: b.Encode(keys, 0)}
		for _, key := range keys {
			d.columns = append(d.columns, b.Compile(key.Expr, 0))
		}
		d.out.Cols = make([]*testbed.Vector, len(keys))
		return d
	}}
}}

type distinct struct {
	input   testbed.Operator
	encode  testbed.Evaluator
	columns []testbed.Evaluator
	seen    map[string]bool
	out     testbed.Batch
}

func (d *distinct) Open(ctx context.Context) error {
	d.seen = map[string]bool{}
	return d.input.Open(ctx)
}

func (d *distinct) Next() (*testbed.Batch, error) {
	for d.out.Rows = d.out.Rows[:0]; d.out.Len() == 0; {
		in, err := d.input.Next() // which also notices a cancel
		if err != nil {
			return nil, err
		}
		keys, err := d.encode(in.Cols, in.Rows)
		for c := 0; c < len(d.columns) && err == nil; c++ {
			d.out.Cols[c], err = d.columns[c](in.Cols, in.Rows)
		}
		if err != nil {
			return nil, err
		}
		for _, i := range in.Rows {
			if key := keys.Bytes(i); !d.seen[string(key)] {
				d.seen[string(key)], d.out.Rows = true, append(d.out.Rows, i)
			}
		}
	}
	return &d.out, nil
}

func (d *distinct) Close() {
	d.input.Close()
	d.seen = nil
}

var extensions = testbed.Extensions{Rules: []testbed.Rule{streamDistinct}}

func main() { launch.Main(extensions) }
