package index

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// interval is a range or a network, with its ends mapped in order to numbers. Both ends are included.
//
// Its term is the number of bits in its length, and then its start. So those of each length class
// that can overlap a given interval are one run of terms, at most half of which are too short to reach it.
type interval struct{ first, last uint64 }

func intervalTerm(lengthBits int, first uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{byte(lengthBits)}, first)
}

func (i interval) term() []byte { return intervalTerm(bits.Len64(i.last-i.first), i.first) }

func (i interval) overlapping() term.Query {
	runs := make([]term.Query, 0, 65)
	for lengthBits := range cap(runs) {
		longest := uint64(1)<<lengthBits - 1
		runs = append(runs, term.Between(intervalTerm(lengthBits, i.first-min(i.first, longest)), intervalTerm(lengthBits, i.last)))
	}
	return term.Any(runs...)
}

// leading reads the first eight of some bytes as a number.
func leading(data []byte) uint64 {
	var padded [8]byte
	copy(padded[:], data)
	return binary.BigEndian.Uint64(padded[:])
}

func place(t types.Type, v vector.Value, unbounded uint64) uint64 {
	switch {
	case v.Null:
		return unbounded
	case t.Kind == vector.Int:
		return uint64(v.Word) ^ 1<<63
	}
	return leading(t.Order().AppendKey(nil, v))
}

func subtypeOf(t types.Type) types.Type { return t.Codec.(types.RangeOf).Subtype }

// ofRange returns false for the empty range, which has only the empty term.
func ofRange(t types.Type, v vector.Value) (interval, bool) {
	r := types.ReadRange(v)
	if r.Empty {
		return interval{}, false
	}
	return interval{place(subtypeOf(t), r.Lower.Value, 0), place(subtypeOf(t), r.Upper.Value, math.MaxUint64)}, true
}

func rangeSupport() Support {
	empty, none := term.Exact(nil), term.Query{}
	by := func(op, commutator string, ifEmpty term.Query, query func(interval) term.Query) Strategy {
		return Strategy{Op: op, Commutator: commutator, Query: func(s Search) (term.Query, error) {
			if i, ok := ofRange(s.Key, s.Operand); ok {
				return query(i), nil
			}
			return ifEmpty, nil
		}}
	}
	upTo := func(last uint64) term.Query { return interval{0, last}.overlapping() }
	from := func(first uint64) term.Query { return interval{first, math.MaxUint64}.overlapping() }
	return Support{
		Terms: func(t types.Type, v vector.Value, add func([]byte)) {
			if i, ok := ofRange(t, v); ok {
				add(i.term())
			}
		},
		Strategies: []Strategy{
			by("&&", "&&", none, interval.overlapping),
			by("-|-", "-|-", none, interval.overlapping),
			by("=", "=", empty, func(i interval) term.Query { return term.Exact(i.term()) }),
			by("@>", "<@", term.Everything, func(i interval) term.Query { return interval{i.first, i.first}.overlapping() }),
			by("<@", "@>", empty, func(i interval) term.Query { return term.Any(append(i.overlapping().Args, empty)...) }),
			by("<<", ">>", none, func(i interval) term.Query { return upTo(i.first) }),
			by(">>", "<<", none, func(i interval) term.Query { return from(i.last) }),
			by("&<", "", none, func(i interval) term.Query { return upTo(i.last) }),
			by("&>", "", none, func(i interval) term.Query { return from(i.first) }),
			{
				Op: "@>", Commutator: "<@", Takes: func(key, operand types.Type) bool { return operand.Is(subtypeOf(key)) },
				Query: func(s Search) (term.Query, error) {
					at := place(subtypeOf(s.Key), s.Operand, 0)
					return interval{at, at}.overlapping(), nil
				},
			},
		},
	}
}

func ofNetwork(v vector.Value) interval {
	network := types.ReadNetwork(v).Masked()
	first := leading(network.Addr().AsSlice())
	return interval{first, first | math.MaxUint64>>network.Bits()}
}

func networkSupport() Support {
	support := Support{Terms: func(_ types.Type, v vector.Value, add func([]byte)) { add(ofNetwork(v).term()) }}
	for _, ops := range [][2]string{{"&&", "&&"}, {"=", "="}, {"<<", ">>"}, {">>", "<<"}, {"<<=", ">>="}, {">>=", "<<="}} {
		support.Strategies = append(support.Strategies, Strategy{
			Op: ops[0], Commutator: ops[1], Takes: func(_, operand types.Type) bool { return operand.Is(types.Inet) || operand.Is(types.CIDR) },
			Query: func(s Search) (term.Query, error) { return ofNetwork(s.Operand).overlapping(), nil },
		})
	}
	return support
}

func init() {
	for _, method := range []string{"gist", "spgist"} {
		Register(
			Class{Name: "range_ops", Method: method, Type: types.AnyRange, Default: true, Support: rangeSupport()},
			Class{Name: "inet_ops", Method: method, Type: types.Inet, Default: method == "spgist", Support: networkSupport()},
		)
	}
}
