package engine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Actor i writes only the keys that are i modulo actors, so that no statement waits.
const actors, modelKeys, modelGroups = 3, 120, 8

type modelRow struct {
	g       int
	s, n, x string
	// xEpoch says which incarnation of the column x was written. version changes with every write.
	xEpoch, version int
}

type modelRows map[int]modelRow

type actor struct {
	*testSession
	id int
	// own is its keys as its open transaction has left them, or nil outside one.
	own        modelRows
	snapshot   modelRows // nil at READ COMMITTED
	savepoints []modelRows
	// read and wrote say which table locks it may hold.
	read, wrote, prepared bool
}

type model struct {
	*rand.Rand
	server    *testServer
	admin     *testSession
	actors    [actors]actor
	committed modelRows
	versions  int
	// The column x exists in odd epochs, and its default is the epoch.
	xEpoch  int
	indexed map[int]bool
}

func TestRandomTransactionsAgreeWithModel(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		m := &model{
			Rand:      rand.New(rand.NewPCG(seed, 0)),
			server:    startServer(t, vfs.NewMem()),
			committed: modelRows{},
			indexed:   map[int]bool{},
		}
		m.connect()
		const table = "CREATE TABLE t (k int PRIMARY KEY, g int, s text, n numeric)"
		if seed%2 == 0 {
			m.admin.run(table)
		} else {
			m.admin.run(table + ` PARTITION BY RANGE (k);
				CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (50); CREATE TABLE high PARTITION OF t DEFAULT`)
		}
		plan := m.admin.run("SET enable_seqscan = off; EXPLAIN SELECT * FROM t WHERE k BETWEEN 1 AND 9")
		if !strings.Contains(fmt.Sprint(plan), "Index Scan") {
			t.Fatalf("the checks would not use indexes: %q", plan)
		}
		for range 2500 {
			m.step(&m.actors[m.IntN(actors)])
		}
	})
}

func (m *model) connect() {
	m.admin = m.server.connect()
	for i := range m.actors {
		m.actors[i].testSession, m.actors[i].id = m.server.connect(), i
		m.actors[i].run("SET lock_timeout = '30s'")
	}
}

func (m *model) step(a *actor) {
	switch n := m.IntN(200); {
	case n < 12:
		m.admin.run("VACUUM t")
	case n < 13:
		m.restart()
	case n < 16:
		m.changeSchema()
	case a.prepared:
		if n < 60 {
			m.end(a)
		}
	case a.own == nil:
		m.begin(a)
	case n < 36:
		m.end(a)
	case n < 39:
		a.run("PREPARE TRANSACTION 'p%d'", a.id)
		a.prepared = true
	case n < 50:
		a.run("SAVEPOINT s%d", len(a.savepoints))
		a.savepoints = append(a.savepoints, maps.Clone(a.own))
	case n < 62 && len(a.savepoints) > 0:
		i := m.IntN(len(a.savepoints))
		if n < 54 {
			a.run("RELEASE s%d", i)
			a.savepoints = a.savepoints[:i]
		} else {
			a.run("ROLLBACK TO s%d", i)
			a.own, a.savepoints = maps.Clone(a.savepoints[i]), a.savepoints[:i+1]
		}
	case n < 72:
		m.tryLock(a)
	case n < 125 || a.id == 0 && m.versions/200%2 == 0: // at times one only reads, so that its snapshot outlives CREATE INDEX
		m.check(a)
	default:
		m.write(a)
	}
}

func (m *model) begin(a *actor) {
	a.own = maps.Clone(m.committed)
	maps.DeleteFunc(a.own, func(k int, _ modelRow) bool { return k%actors != a.id })
	if m.IntN(2) == 0 {
		a.run("BEGIN")
		return
	}
	a.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	a.snapshot = maps.Clone(m.committed)
}

func (m *model) end(a *actor) {
	command := "ROLLBACK"
	if m.IntN(4) > 0 {
		command, m.committed = "COMMIT", a.over(m.committed)
	}
	if a.prepared {
		command += fmt.Sprintf(" PREPARED 'p%d'", a.id)
	}
	a.run("%s", command)
	*a = actor{testSession: a.testSession, id: a.id}
}

func (m *model) restart() {
	m.server.stop()
	m.server.pageRows, m.server.versionMemory = m.pick("4", "4", "4", "11", "2048"), m.pick("1kB", "8kB", "1MB")
	m.server.start()
	for i := range m.actors {
		if !m.actors[i].prepared {
			m.actors[i] = actor{}
		}
	}
	m.connect()
}

func (a *actor) over(base modelRows) modelRows {
	rows := maps.Clone(base)
	maps.DeleteFunc(rows, func(k int, _ modelRow) bool { return k%actors == a.id })
	maps.Copy(rows, a.own)
	return rows
}

func (m *model) view(a *actor) modelRows {
	if a.snapshot != nil {
		return a.over(a.snapshot)
	}
	return a.over(m.committed)
}

var modelIndexes = []string{"(g)", "(g DESC, s)", "(s)", "((g + k))", "(n) WHERE g < 4"}

// changeSchema ends only the transactions that are in its way, so that old snapshots stay open.
func (m *model) changeSchema() {
	i := m.IntN(len(modelIndexes) + 2)
	creates := i < len(modelIndexes) && !m.indexed[i]
	for k := range m.actors {
		if a := &m.actors[k]; a.wrote || a.read && !creates {
			m.end(a)
		}
	}
	switch {
	case creates:
		m.admin.run("CREATE INDEX i%d ON t %s", i, modelIndexes[i])
	case i < len(modelIndexes):
		m.admin.run("DROP INDEX i%d", i)
	case m.xEpoch%2 == 0:
		m.xEpoch++
		m.admin.run("ALTER TABLE t ADD COLUMN x int DEFAULT %d", m.xEpoch)
	default:
		m.xEpoch++
		m.admin.run("ALTER TABLE t DROP COLUMN x")
	}
	m.indexed[i] = creates
}

func (m *model) x(r modelRow) string {
	if r.xEpoch == m.xEpoch {
		return r.x
	}
	return fmt.Sprint(m.xEpoch)
}

func (m *model) check(a *actor) {
	a.read = true
	low, g, s := m.IntN(modelKeys), m.IntN(modelGroups), fmt.Sprint("s", m.IntN(5))
	type filter struct {
		sql   string
		keeps func(k int, r modelRow) bool
	}
	filters := []filter{
		{"k >= 0", func(int, modelRow) bool { return true }},
		{fmt.Sprintf("k BETWEEN %d AND %d", low, low+20), func(k int, _ modelRow) bool { return k >= low && k <= low+20 }},
		{fmt.Sprintf("k IN (%d, %d)", low, low+4), func(k int, _ modelRow) bool { return k == low || k == low+4 }},
		{fmt.Sprint("g = ", g), func(_ int, r modelRow) bool { return r.g == g }},
		{fmt.Sprint("g > ", g), func(_ int, r modelRow) bool { return r.g > g }},
		{fmt.Sprint("g + k < ", low), func(k int, r modelRow) bool { return r.g+k < low }},
		{"s = '" + s + "'", func(_ int, r modelRow) bool { return r.s == s }},
		{"g < 4 AND n >= 0", func(_ int, r modelRow) bool { return r.g < 4 && r.n != "NULL" && r.n[0] != '-' }},
	}
	if m.xEpoch%2 == 1 {
		filters = append(filters, filter{fmt.Sprint("x = ", m.xEpoch), func(_ int, r modelRow) bool {
			return m.x(r) == fmt.Sprint(m.xEpoch)
		}})
	}
	f, view := filters[m.IntN(len(filters))], m.view(a)
	var want []string
	for _, k := range slices.Sorted(maps.Keys(view)) {
		if r := view[k]; f.keeps(k, r) {
			line := fmt.Sprintf("%d|%d|%s|%s", k, r.g, r.s, r.n)
			if m.xEpoch%2 == 1 {
				line += "|" + m.x(r)
			}
			want = append(want, line)
		}
	}
	for _, scans := range []string{"enable_seqscan = on; SET enable_indexscan = off", "enable_seqscan = off; SET enable_indexscan = on"} {
		a.run("SET %s", scans)
		// The sum keeps the primary key from being chosen for its order.
		a.expect("SELECT * FROM t WHERE "+f.sql+" ORDER BY k + 0", want...)
	}
}

// tryLock asks for another actor's row, and gives it back.
func (m *model) tryLock(a *actor) {
	k := m.IntN(modelKeys)
	owner := &m.actors[k%actors]
	seen, exists := m.view(a)[k]
	if owner == a || !exists {
		return
	}
	a.read = true
	outdated, held := m.committed[k] != seen, owner.own != nil && owner.own[k] != m.committed[k]
	_, err := a.query(fmt.Sprintf("SAVEPOINT try; SELECT FROM t WHERE k = %d FOR UPDATE NOWAIT", k))
	allowed := held && pgerr.Is(err, pgerr.LockNotAvailable) ||
		outdated && pgerr.Is(err, pgerr.SerializationFailure) || !held && !outdated && err == nil
	if !allowed {
		a.t.Fatalf("locking row %d (held %v, outdated %v): %v", k, held, outdated, err)
	}
	a.run("ROLLBACK TO try; RELEASE try")
}
