package numberfuncs

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/vector"
)

func TestNumericKernelsAgreeWithDecimal(t *testing.T) {
	site := &builtin.Site{Session: unlimited{}}
	random := rand.New(rand.NewPCG(1, 2))
	column := func(rows int) *vector.Vector {
		v, width, scale := vector.New(vector.Decimal), random.IntN(63), random.IntN(12)*random.IntN(5)
		for range rows {
			if random.IntN(20) == 0 {
				scale = random.IntN(12)
			}
			coefficient := random.Int64() >> (62 - width)
			v.Append(decimal.New([]int64{coefficient, -coefficient, 1 << width, -1 << width}[random.IntN(4)], scale))
		}
		return v
	}
	for _, c := range []struct {
		name   string
		kernel builtin.Kernel
		want   combiner
	}{{"+", addNumerics(1, (*decimal.Buffer).Add)(site), decimal.Add}, {"-", addNumerics(-1, (*decimal.Buffer).Sub)(site), decimal.Sub}, {"*", mulNumerics(site), decimal.Mul}} {
		for range 50000 {
			rows, out := vector.All(1+random.IntN(3)), vector.New(vector.Decimal)
			args := []*vector.Vector{column(len(rows)), column(len(rows))}
			out.Reset(len(rows))
			if err := c.kernel(out, args, rows); err != nil {
				t.Fatal(err)
			}
			for _, i := range rows {
				if want, _ := c.want(args[0].Value(i), args[1].Value(i)); !out.Value(i).Identical(want) {
					t.Fatalf("%v %s %v = %v, want %v", args[0].Value(i), c.name, args[1].Value(i), out.Value(i), want)
				}
			}
		}
	}
}

// unlimited is the session of a kernel that needs only not to be stopped.
type unlimited struct{ builtin.Session }

func (unlimited) Context() context.Context { return context.Background() }
