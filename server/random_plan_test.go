package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/threshold"
)

// largeRows has a key for each way in which a join or a grouping can index it.
const largeRows = `SELECT g AS id, CASE WHEN g %% 37 <> 0 THEN g * 7 %% 1500 END AS dense, (g %% 2500)::bigint * 1000003 - 9000000 AS sparse,
	CASE g %% 999 WHEN 0 THEN 9223372036854775807 WHEN 1 THEN -9223372036854775808 ELSE g %% 2100 END AS extreme,
	g %% 5 AS few, CASE WHEN g %% 41 <> 0 THEN 'key number ' || g %% 1900 END AS word, (ARRAY['x', 'yy', ''])[g %% 3 + 1]::char(3) AS tag,
	(g %% 1700 / 4.0)::numeric(10, 2) AS amount, repeat(md5(g::text), 2) AS pad FROM generate_series(%d, %d) g`

func largeTables() (statements []string) {
	statements = append(statements, "CREATE TABLE a AS "+fmt.Sprintf(largeRows, 1, 4000),
		"CREATE TABLE b AS "+fmt.Sprintf(largeRows, 3000, 6000))
	for _, table := range []string{"a", "b"} {
		statements = append(statements, fmt.Sprintf(`CREATE TABLE p%[1]s (LIKE %[1]s) PARTITION BY RANGE (dense);
			CREATE TABLE p%[1]s1 PARTITION OF p%[1]s FOR VALUES FROM (0) TO (500);
			CREATE TABLE p%[1]s2 PARTITION OF p%[1]s FOR VALUES FROM (500) TO (900);
			CREATE TABLE p%[1]s3 PARTITION OF p%[1]s DEFAULT;
			INSERT INTO p%[1]s SELECT * FROM %[1]s; CREATE INDEX ON p%[1]s (dense)`, table))
	}
	return append(statements, "UPDATE a SET few = 1, tag = 'yy' WHERE id % 1000 = 0", "ANALYZE")
}

func (m *sqlMaker) largeKey() string {
	return m.pick("id", "dense", "dense", "sparse", "extreme", "word", "amount")
}

func (m *sqlMaker) largeFilter(t string) string {
	return m.pick("true", "true", t+".id % 50 = 0", t+".tag = 'yy'", t+".tag IN ('x', '') AND "+t+".few < 2", t+".amount BETWEEN 10 AND 90.255",
		t+".dense > 400 AND "+t+".dense <= 700", t+".dense < (SELECT max(few) * 100 FROM b)", t+".word LIKE '%7'")
}

func (m *sqlMaker) largeEquality(x, y string) string {
	equal := func(key string) string { return x + "." + key + " = " + y + "." + key }
	return equal(m.largeKey()) + m.pick("", "", " AND "+equal(m.pick("few", "tag", "sparse", "extreme")), " AND "+x+".id < "+y+".id")
}

// largeSource returns a subquery that has all the columns, and is named t.
func (m *sqlMaker) largeSource(t string, depth int) string {
	x, y := m.alias(), m.alias()
	if depth == 0 {
		return "(SELECT * FROM " + m.pick("a", "b", "pa", "pb") + " " + x + " WHERE " + m.largeFilter(x) + ") " + t
	}
	left, right, on := m.largeSource(x, depth-1), m.largeSource(y, 0), m.largeEquality(x, y)
	columns := strings.Fields("id dense sparse extreme few word tag amount pad")
	switch key := m.largeKey(); m.IntN(4) {
	case 0:
		return "(SELECT * FROM " + left + " WHERE " + m.pick("", "NOT ") + "EXISTS (SELECT FROM " + right + " WHERE " + on + ")) " + t
	case 1:
		return "(SELECT " + joined(len(columns), func(c int) string {
			if columns[c] == key {
				return key
			}
			return m.pick("min(", "max(", "max(DISTINCT ") + columns[c] + ") AS " + columns[c]
		}) + " FROM " + left + " GROUP BY " + key + m.pick("", "", ", tag") + m.pick("", " HAVING sum(amount) > 100") + ") " + t
	}
	return "(SELECT " + joined(len(columns), func(c int) string { return m.pick(x, y) + "." + columns[c] }) +
		" FROM " + left + m.pick(" INNER", " INNER", " LEFT", " RIGHT", " FULL") + " JOIN " + right + " ON " + on + ") " + t
}

// largeStatement returns a query with a short answer that depends on every row, and on their order.
func (m *sqlMaker) largeStatement() string {
	return "SELECT count(*), md5(string_agg(line, '')) FROM (SELECT concat_ws(',', id, dense, sparse, extreme, few, word, tag, amount, pad) AS line FROM " +
		m.largeSource("t", 1+m.IntN(2)) + " ORDER BY " + m.largeKey() + m.pick("", " DESC") + ", 1" + m.pick("", "", " LIMIT 20") + ") sorted"
}

// TestRandomPlans runs joins, groupings and sorts that are large enough to spill, under every strategy.
func TestRandomPlans(t *testing.T) {
	t.Parallel()
	postgres := connectWith(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"), "SET jit = off")
	url := openServer(t, map[string]string{"page_rows": "256"}).URL("postgres")
	const eager = "SET min_parallel_table_scan_size = 0; "
	var sessions []randomSession
	for _, workers := range []string{"SET max_parallel_workers_per_gather = 0", "SET max_parallel_workers_per_gather = 2"} {
		for _, strategy := range []string{"", "SET work_mem = '64kB'; SET hash_mem_multiplier = 1; ", "SET work_mem = '64kB'; SET enable_hashjoin = off; "} {
			sessions = append(sessions, connectWith(t, url, eager+strategy+workers))
		}
	}
	sessions = append(sessions, connectWith(t, url, "RESET ALL"),
		connectWith(t, url, "SET enable_partitionwise_join = off; SET enable_partitionwise_aggregate = off; SET enable_partition_pruning = off"),
		connectWith(t, url, fmt.Sprintf("%sSET disabled_rules = %s, %s, %s", eager, pass.PushKeyFilters, pass.OrderFilters, pass.ReorderJoins)))
	postgres.mustRun(t, largeTables()...)
	sessions[0].mustRun(t, largeTables()...)
	queries := threshold.Of[uint64](15, 5) // with tiny thresholds each takes ten times as long
	for shape := *firstSeed * queries; shape < (*firstSeed+*seedCount)*queries; shape++ {
		compareAnswers(t, newSQLMaker(shape, 0).largeStatement(), postgres, sessions)
	}
}
