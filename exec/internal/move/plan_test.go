package move

import (
	"fmt"
	"testing"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

func TestBalance(t *testing.T) {
	for _, test := range []struct {
		name         string
		megabytes    [][]int64 // of each server's shards
		open, closed []types.OID
		want         string // shard>server
	}{
		{"a new server", [][]int64{{5, 5, 5}, {5, 5, 5}, {}}, []types.OID{0, 1, 2}, nil, "4>2 1>2 "},
		{"empty shards go by number", [][]int64{{0, 0, 0, 0}, {}}, []types.OID{0, 1}, nil, "1>1 2>1 "},
		{"one over is as even as it gets", [][]int64{{5, 5}, {5}}, []types.OID{0, 1}, nil, ""},
		{"a large shard keeps its server", [][]int64{{90, 5}, {5, 5}}, []types.OID{0, 1}, nil, "2>1 "},
		{"a drain starts with the largest", [][]int64{{1, 9, 2}, {1}, {4}}, []types.OID{1, 2}, []types.OID{0}, "2>1 3>2 1>2 "},
	} {
		var loads []load
		for server, sizes := range test.megabytes {
			for _, size := range sizes {
				loads = append(loads, load{Placement: catalog.Placement{Shard: catalog.ShardID(len(loads) + 1), Server: types.OID(server)}, bytes: size << 20})
			}
		}
		b := newBalance(loads, test.open)
		if b.drain(test.closed); test.closed == nil {
			b.even(0.1)
		}
		var got string
		for _, s := range b.steps {
			got += fmt.Sprintf("%d>%d ", s.Shard, s.to)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
