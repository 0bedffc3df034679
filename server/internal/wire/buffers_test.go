package wire

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func unlimited(int64) error { return nil }

func TestInputReassemblesChunksAndShrinks(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random, data := rand.New(source), make([]byte, 4<<20)
	_, _ = source.Read(data)
	stream := bytes.NewReader(data)
	in := input{reserve: unlimited, read: func(p []byte) (int, error) { return stream.Read(p[:1+random.IntN(len(p))]) }}
	sizes := []int{0, 5, initialInputSize, initialInputSize + 1, 1 << 20, 3, keptBufferSize}
	for range 300 {
		sizes = append(sizes, random.IntN(initialInputSize))
	}
	for _, n := range sizes {
		got, err := in.Next(n)
		if err != nil || !bytes.Equal(got, data[:n]) {
			t.Fatalf("a chunk of %d bytes differs (%v)", n, err)
		}
		data = data[n:]
	}
	if len(in.buf) > keptBufferSize {
		t.Errorf("a buffer of %d bytes was kept", len(in.buf))
	}
}

func TestInputIgnoresClaimedLength(t *testing.T) {
	const sent = 100_000
	in := input{reserve: unlimited, read: bytes.NewReader(make([]byte, sent)).Read}
	if _, err := in.Next(1 << 30); err != io.EOF || len(in.buf) > 2*sent {
		t.Errorf("got %v, with a buffer of %d bytes", err, len(in.buf))
	}
}

func TestRepliesDoNotAllocate(t *testing.T) {
	result := &engine.Result{Format: &types.Format{}, Binary: []bool{false, true}, Columns: []plan.Output{
		{Name: "a", Var: expr.Var{Type: types.Int8}}, {Name: "b", Var: expr.Var{Type: types.Text}}}}
	batch := vector.NewBatch([]vector.Kind{vector.Int, vector.Bytes})
	batch.AppendRow(vector.IntValue(1234567), vector.StringValue("text"))
	batch.AppendRow(vector.Null, vector.Null)
	c := &conn{}
	allocations := testing.AllocsPerRun(10, func() {
		c.out.buf = c.out.buf[:0]
		c.Describe(result)
		if err := c.Rows(result, batch); err != nil {
			t.Fatal(err)
		}
		c.Complete("SELECT 2")
	})
	if allocations > 0 {
		t.Errorf("%v allocations for each result", allocations)
	}
}

func TestErrorFieldsHoldNoNUL(t *testing.T) {
	encoded, err := errorResponse(pgerr.New(pgerr.SyntaxError, "a\x00C00000").WithHint("\x00")).Encode(nil)
	const fields = 5 // two severities, code, message and hint
	if got := bytes.Count(encoded[5:], []byte{0}); err != nil || got != fields+1 {
		t.Errorf("%q has %d terminators (%v)", encoded, got, err)
	}
}
