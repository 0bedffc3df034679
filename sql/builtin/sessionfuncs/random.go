package sessionfuncs

import (
	cryptorand "crypto/rand"
	"math"
	"math/rand/v2"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	builtin.Register(
		builtin.Scalar("random", types.Float8, randomFloats).WithoutMemory().NeverFails(),
		builtin.VolatileOf("setseed", types.Void, setSeed, types.Float8),
		builtin.Scalar("gen_random_uuid", types.UUID, builtin.TextInto(appendRandomUUID)).RunsOnShards().WithoutMemory().NeverFails().WithCost(100),
	)
}

func randomFloats(site *builtin.Site) builtin.Kernel {
	return func(out *vector.Vector, _ []*vector.Vector, rows []int32) error {
		next, floats := rand.Uint64, out.Floats()
		if session, ok := site.Session.(builtin.Seedable); ok {
			next = session.Random().Uint64
		}
		for _, i := range rows {
			floats[i] = float64(next()>>12) * 0x1p-52
		}
		return nil
	}
}

func setSeed(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	if seed := args[0].Float(); math.IsNaN(seed) || math.Abs(seed) > 1 {
		sixDigits := &types.Format{ExtraFloatDigits: -9}
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue,
			"setseed parameter %s is out of allowed range [-1,1]", types.Float8.AppendText(nil, args[0], sixDigits))
	}
	session, ok := site.Session.(builtin.Seedable)
	if !ok {
		return vector.Null, pgerr.Unsupported("setseed")
	}
	session.Random().Seed(uint64(args[0].Word), 0)
	return vector.Value{}, nil
}

func appendRandomUUID(dst []byte, _ *builtin.Site, _ []vector.Value) ([]byte, error) {
	var id [16]byte
	_, err := cryptorand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4, variant 1
	return append(dst, id[:]...), err
}
