package arrayfuncs

import (
	"math/rand/v2"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	builtin.Register(
		builtin.Scalar("array_shuffle", types.AnyArray, builtin.PerRow(sampleArray), types.AnyArray).WithVolatility(builtin.Volatile),
		builtin.Scalar("array_sample", types.AnyArray, builtin.PerRow(sampleArray), types.AnyArray, types.Int4).WithVolatility(builtin.Volatile),
	)
}

// sampleArray picks at random along the first dimension: as many as its second argument says, or else all.
func sampleArray(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	a, length := types.ReadArray(args[0]), 0
	if len(a.Dimensions) > 0 {
		length = int(a.Dimensions[0].Length)
	}
	n := int(builtin.WordOr(args, 1, int64(length)))
	if n < 0 || n > length {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "sample size must be between 0 and %d", length)
	} else if n == 0 {
		return types.Array{}.Value(), nil
	}
	parts := slices.Collect(slices.Chunk(a.Elements, len(a.Elements)/length))
	rand.New(site.Session.(builtin.Seedable).Random()).Shuffle(length, func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	a.Dimensions[0].Length, a.Elements = int32(n), slices.Concat(parts[:n]...)
	if len(args) > 1 {
		a.Dimensions[0].Lower = 1
	}
	return a.Value(), nil
}
