// Command joinmethod is Tributary with a radix-partitioned hash join, for inner joins whose right side is large.
// Both inputs are dealt into partitions by hash, so that the table in use fits the processor's cache.
package main

import (
	"cmp"
	"io"
	"math"
	"math/bits"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

// partition is some rows of one side. On the right they are chained by bucket, and numbered there from 1.
type partition struct {
	*testbed.Batch
	heads, next []int32
	overflow    testbed.Spill
	spilled     bool
}

func hashes(b *testbed.Batch) []int64 { return b.Cols[len(b.Cols)-1].Words }

// deal reads a whole input. place is given the rows of each batch that belong to each partition.
func deal(in testbed.JoinInput, place func(i int, p *partition, rows *testbed.Batch) error) ([]partition, error) {
	radix := int(in.Number("radix.bits"))
	parts, dealt := make([]partition, 1<<radix), make([]testbed.Batch, 1<<radix)
	for i := range parts {
		parts[i] = partition{Batch: in.NewBatch(), overflow: in.NewSpill()}
	}
	b, err := in.Next()
	for ; err == nil; b, err = in.Next() {
		for _, row := range b.Rows {
			to := &dealt[uint64(hashes(b)[row])>>(64-radix)]
			to.Cols, to.Rows = b.Cols, append(to.Rows, row)
		}
		for i := range parts {
			if rows := &dealt[i]; rows.Len() > 0 {
				if err, rows.Rows = place(i, &parts[i], rows), rows.Rows[:0]; err != nil {
					return nil, err
				}
			}
		}
	}
	if err == io.EOF {
		return parts, nil
	}
	return nil, err
}

// add returns the bytes that the rows take, with their share of a table.
func (p *partition) add(b *testbed.Batch) int64 {
	before := p.Size()
	for c, col := range p.Cols {
		col.AppendRows(b.Cols[c], b.Rows)
	}
	return int64(p.Size() - before + 12*b.Len())
}

func (p *partition) index() {
	own := hashes(p.Batch)
	p.heads, p.next = make([]int32, 1<<bits.Len(uint(len(own)))), make([]int32, len(own))
	for row, hash := range own {
		head := &p.heads[hash&int64(len(p.heads)-1)]
		p.next[row], *head = *head, int32(row+1)
	}
}

// join proposes the pairs whose hashes are equal. All the rows of left's vectors count.
func (p *partition) join(left *testbed.Batch, out testbed.JoinOutput) (err error) {
	lefts, rights := make([]int32, 0, testbed.MaxRows), make([]int32, 0, testbed.MaxRows)
	own, theirs := hashes(p.Batch), hashes(left)
	for row := 0; row < len(theirs) && err == nil; row++ {
		for at := p.heads[theirs[row]&int64(len(p.heads)-1)]; at > 0; at = p.next[at-1] {
			if own[at-1] == theirs[row] {
				lefts, rights = append(lefts, int32(row)), append(rights, at-1)
			}
		}
		if len(lefts) >= testbed.MaxRows || row == len(theirs)-1 {
			err, lefts, rights = out.Pairs(left.Cols, lefts, p.Cols, rights, nil), lefts[:0], rights[:0]
		}
	}
	return err
}

// table is the right side. Workers only read it.
type table []partition

func build(right testbed.JoinInput) (testbed.JoinTable, error) {
	var held int64
	parts, err := deal(right, func(_ int, p *partition, b *testbed.Batch) error {
		if p.spilled = p.spilled || !right.Fits(held); p.spilled {
			return p.overflow.Add(b.Cols, b.Rows)
		}
		held += p.add(b)
		return right.Hold(held)
	})
	right.Count("Partitions", int64(len(parts)))
	return table(parts), cmp.Or(err, right.Parallel(len(parts), func(i int) error { parts[i].index(); return nil }))
}

// Probe gathers left rows until a partition has enough to repay bringing its table into the cache.
func (t table) Probe(left testbed.JoinInput, out testbed.JoinOutput) error {
	parts, err := deal(left, func(i int, p *partition, b *testbed.Batch) (err error) {
		if t[i].spilled {
			err = p.overflow.Add(b.Cols, b.Rows)
		}
		if p.add(b); len(hashes(p.Batch)) >= testbed.MaxRows && err == nil {
			err = t[i].join(p.Batch, out)
			p.Reset(0)
		}
		return err
	})
	for i := 0; i < len(parts) && err == nil; i++ {
		err = cmp.Or(t[i].join(parts[i].Batch, out), joinSpills(left, parts[i].overflow, t[i].overflow, out))
	}
	return err
}

// joinSpills reads the left rows once for each piece of the right ones that memory holds.
func joinSpills(memory testbed.Resources, left, right testbed.Spill, out testbed.JoinOutput) error {
	var piece partition
	flush := func() error {
		if piece.Batch == nil {
			return nil
		}
		defer func() { piece = partition{} }()
		piece.index()
		return cmp.Or(memory.Hold(int64(piece.Size())), left.Read(func(b *testbed.Batch) error { return piece.join(b, out) }))
	}
	return cmp.Or(right.Read(func(b *testbed.Batch) error {
		if piece.Batch == nil {
			piece.Batch = b.Clone()
		} else if piece.add(b); !memory.Fits(2 * int64(piece.Size())) {
			return flush()
		}
		return nil
	}), flush())
}

func cost(s testbed.Settings, join testbed.Node) float64 {
	if join.JoinType() != "Inner" || join.Inputs()[1].Rows() < s.Number("radix.min_rows") {
		return math.Inf(1)
	}
	return testbed.HashJoinCost(join) / 2 // the hypothesis, which radix.toml tests
}

var extensions = testbed.Extensions{
	JoinMethods: []testbed.JoinMethod{{Name: "radix", Cost: cost, Build: build}},
	Settings: []testbed.Setting{
		{Name: "radix.bits", Type: "integer", Default: "6", Max: 12, Description: "The bits of a hash that choose its partition."},
		{Name: "radix.min_rows", Type: "integer", Default: "100000", Description: "The fewest right rows for a radix join."},
	},
}

func main() { launch.Main(extensions) }
