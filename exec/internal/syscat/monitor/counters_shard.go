package monitor

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/sharding"
	"github.com/tributarydb/tributary/fdw"
	shardlayout "github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// Only a shard's server knows how it was scanned, so those counts are asked for. Writes are counted here: a move is none.

// shardPart is a table or an index on one server.
type shardPart struct {
	of  types.OID
	key string
	// counts is nil if the server has not told.
	counts *syscat.ShardCounts
}

const shardCountsQuery = `SELECT concat_ws(' ', pg_stat_get_numscans(r), pg_stat_get_tuples_returned(r), pg_stat_get_live_tuples(r), pg_stat_get_dead_tuples(r))
	FROM (SELECT coalesce(to_regclass(name)::oid, 0), n FROM unnest(ARRAY[%s]) WITH ORDINALITY u (name, n)) s (r, n) ORDER BY n`

// askShards lists the parts of all the database's distributed and reference tables, and of their indexes.
func askShards(s syscat.Session) (all []shardPart) {
	version := s.Names().Catalog
	parts, names, queries := map[types.OID][]shardPart{}, fdw.Commands{}, map[types.OID]string{}
	for _, shard := range sharding.ShardsOf(s, sharding.SpreadTables(&syscat.Snapshot{Catalog: version, Database: s.Names().Database})) {
		add := func(of types.OID, name string) {
			parts[shard.Server] = append(parts[shard.Server], shardPart{of: of, key: fmt.Sprint(shard.Server, " ", name)})
			names.Add(shard.Server, quote.QuoteLiteral(name))
		}
		add(shard.OID, shardlayout.Name(shard))
		for _, index := range version.Indexes(shard.OID) {
			add(index.OID, shardlayout.IndexName(shard, index.Name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	for server, list := range names {
		queries[server] = fmt.Sprintf(shardCountsQuery, strings.Join(list, ", "))
	}
	for server, answer := range sharding.ShardHost(s).Probe(s.Context(), s.Remote(), queries) {
		for i := 0; answer.Err == nil && i < min(len(answer.Rows), len(parts[server])); i++ {
			n := &syscat.ShardCounts{}
			if _, err := fmt.Sscan(answer.Rows[i], &n.Scans[counters.Scans], &n.Scans[counters.Returned], &n.Live, &n.Dead); err == nil {
				parts[server][i].counts = n
			}
		}
		all = append(all, parts[server]...)
	}
	return all
}

// countsOnShards returns what the servers have counted of a relation since the last reset, or nil if one has not told.
func countsOnShards(s syscat.Session, id types.OID) *syscat.ShardCounts {
	table := catalog.Get[*catalog.Table](s.Names().Catalog, id)
	if index := catalog.Get[*catalog.Index](s.Names().Catalog, id); index != nil {
		table = catalog.Get[*catalog.Table](s.Names().Catalog, index.Table)
	}
	if table == nil || table.Distribution == nil {
		return &syscat.ShardCounts{}
	}
	r := s.Readings()
	if r.OnShards == nil {
		r.OnShards = sumParts(askShards(s), ownCounts(s).Baseline)
	}
	if sum, hasParts := r.OnShards[id]; hasParts {
		return sum
	}
	return &syscat.ShardCounts{}
}

func sumParts(parts []shardPart, baseline map[string]counters.Relation) map[types.OID]*syscat.ShardCounts {
	sums := map[types.OID]*syscat.ShardCounts{}
	for _, part := range parts {
		sum, seen := sums[part.of]
		if !seen {
			sum = &syscat.ShardCounts{}
		}
		if sum == nil || part.counts == nil {
			sums[part.of] = nil
			continue
		}
		since := baseline[part.key]
		if part.counts.Scans[counters.Scans] < since[counters.Scans] { // its server has started over
			since = counters.Relation{}
		}
		for count, n := range part.counts.Scans {
			sum.Scans[count] += max(n-since[count], 0)
		}
		sum.Live, sum.Dead, sums[part.of] = sum.Live+part.counts.Live, sum.Dead+part.counts.Dead, sum
	}
	return sums
}
