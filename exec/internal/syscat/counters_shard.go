package syscat

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/fdw"
	shardlayout "github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/quote"
)

// Only a shard's server knows how it was scanned, so those counts are asked for. Writes are counted here: a move is none.

// shardCounts is what servers have counted of a relation.
type shardCounts struct {
	scans      counters.Relation
	live, dead int64
}

// shardPart is a table or an index on one server.
type shardPart struct {
	of  oid
	key string
	// counts is nil if the server has not told.
	counts *shardCounts
}

const shardCountsQuery = `SELECT concat_ws(' ', pg_stat_get_numscans(r), pg_stat_get_tuples_returned(r), pg_stat_get_live_tuples(r), pg_stat_get_dead_tuples(r))
	FROM (SELECT coalesce(to_regclass(name)::oid, 0), n FROM unnest(ARRAY[%s]) WITH ORDINALITY u (name, n)) s (r, n) ORDER BY n`

func shardHost(s Session) fdw.ShardHost { return s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost) }

// askShards lists the parts of all the database's distributed and reference tables, and of their indexes.
func askShards(s Session) (all []shardPart) {
	version := s.Names().Catalog
	parts, names, queries := map[oid][]shardPart{}, fdw.Commands{}, map[oid]string{}
	for _, shard := range shardsOf(s, spreadTables(&snapshot{Catalog: version, database: s.Names().Database})) {
		add := func(of oid, name string) {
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
	for server, answer := range shardHost(s).Probe(s.Context(), s.Remote(), queries) {
		for i := 0; answer.Err == nil && i < min(len(answer.Rows), len(parts[server])); i++ {
			n := &shardCounts{}
			if _, err := fmt.Sscan(answer.Rows[i], &n.scans[counters.Scans], &n.scans[counters.Returned], &n.live, &n.dead); err == nil {
				parts[server][i].counts = n
			}
		}
		all = append(all, parts[server]...)
	}
	return all
}

// countsOnShards returns what the servers have counted of a relation since the last reset, or nil if one has not told.
func countsOnShards(s Session, id oid) *shardCounts {
	table := catalog.Get[*catalog.Table](s.Names().Catalog, id)
	if index := catalog.Get[*catalog.Index](s.Names().Catalog, id); index != nil {
		table = catalog.Get[*catalog.Table](s.Names().Catalog, index.Table)
	}
	if table == nil || table.Distribution == nil {
		return &shardCounts{}
	}
	r := s.Readings()
	if r.onShards == nil {
		r.onShards = sumParts(askShards(s), ownCounts(s).Baseline)
	}
	if sum, hasParts := r.onShards[id]; hasParts {
		return sum
	}
	return &shardCounts{}
}

func sumParts(parts []shardPart, baseline map[string]counters.Relation) map[oid]*shardCounts {
	sums := map[oid]*shardCounts{}
	for _, part := range parts {
		sum, seen := sums[part.of]
		if !seen {
			sum = &shardCounts{}
		}
		if sum == nil || part.counts == nil {
			sums[part.of] = nil
			continue
		}
		since := baseline[part.key]
		if part.counts.scans[counters.Scans] < since[counters.Scans] { // its server has started over
			since = counters.Relation{}
		}
		for count, n := range part.counts.scans {
			sum.scans[count] += max(n-since[count], 0)
		}
		sum.live, sum.dead, sums[part.of] = sum.live+part.counts.live, sum.dead+part.counts.dead, sum
	}
	return sums
}
