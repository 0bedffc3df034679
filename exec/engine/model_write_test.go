package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func (m *model) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *model) randomRow() modelRow {
	return modelRow{
		g: m.IntN(modelGroups),
		s: m.pick("NULL", "", fmt.Sprint("s", m.IntN(5)), fmt.Sprint("s", m.IntN(5)), strings.Repeat("long", m.IntN(900))),
		n: m.pick("NULL", "0", "1.0", "1.00", fmt.Sprint(-1-m.IntN(999)), fmt.Sprint("123456789012345678901234567890.", m.IntN(99))),
	}
}

func literal(text string) string {
	if text == "NULL" {
		return text
	}
	return "'" + text + "'"
}

func (m *model) put(a *actor, k int, r modelRow) {
	m.versions++
	r.version = m.versions
	a.own[k] = r
}

// write runs a statement on a run of the actor's keys: mostly a few, and at times several pages of them.
func (m *model) write(a *actor) {
	a.read, a.wrote = true, true
	count := 1 + m.IntN(3)
	if m.IntN(4) == 0 {
		count += m.IntN(14)
	}
	var keys []int
	for k := m.IntN(modelKeys/actors)*actors + a.id; k < modelKeys && len(keys) < count; k += actors {
		keys = append(keys, k)
	}
	where := fmt.Sprintf(" WHERE k BETWEEN %d AND %d AND k %% %d = %d", keys[0], keys[len(keys)-1], actors, a.id)
	existing := slices.DeleteFunc(slices.Clone(keys), func(k int) bool { return a.own[k].version == 0 })
	switch n := m.IntN(10); {
	case n < 4:
		m.insert(a, keys, existing)
	case n < 7:
		m.update(a, existing, where)
	case n < 8:
		a.run("DELETE FROM t%s", where)
		maps.DeleteFunc(a.own, func(k int, _ modelRow) bool { return slices.Contains(keys, k) })
	case len(existing) > 0:
		from, to := existing[0], m.IntN(modelKeys/actors)*actors+a.id
		sql := fmt.Sprintf("UPDATE t SET k = %d WHERE k = %d", to, from)
		if _, taken := a.own[to]; taken && to != from {
			a.expectDuplicate(sql)
			return
		}
		a.run("%s", sql)
		r := a.own[from]
		delete(a.own, from)
		m.put(a, to, r)
	}
}

func (a *actor) expectDuplicate(sql string) {
	a.expectError("SAVEPOINT try; "+sql, pgerr.UniqueViolation)
	a.run("ROLLBACK TO try; RELEASE try")
}

func (m *model) insert(a *actor, keys, existing []int) {
	const ignore, overwrite = " ON CONFLICT DO NOTHING", " ON CONFLICT (k) DO UPDATE SET g = excluded.g, s = excluded.s"
	clause := m.pick("", "", ignore, overwrite)
	if clause == "" && len(existing) < len(keys) && m.IntN(5) > 0 {
		keys = slices.DeleteFunc(keys, func(k int) bool { return slices.Contains(existing, k) })
		existing = nil
	}
	rows, values := modelRows{}, []string{}
	for _, k := range keys {
		r := m.randomRow()
		rows[k], values = r, append(values, fmt.Sprintf("(%d, %d, %s, %s)", k, r.g, literal(r.s), r.n))
	}
	sql := "INSERT INTO t (k, g, s, n) VALUES " + strings.Join(values, ", ") + clause
	if clause == "" && len(existing) > 0 {
		a.expectDuplicate(sql)
		return
	}
	a.run("%s", sql)
	for _, k := range keys {
		if old, exists := a.own[k]; !exists {
			m.put(a, k, rows[k])
		} else if clause == overwrite {
			old.g, old.s = rows[k].g, rows[k].s
			m.put(a, k, old)
		}
	}
}

func (m *model) update(a *actor, keys []int, where string) {
	to := m.randomRow()
	set, change := fmt.Sprint("g = (g + 1) % ", modelGroups), func(r *modelRow) { r.g = (r.g + 1) % modelGroups }
	switch n := m.IntN(4); {
	case n == 0:
		set, change = "s = "+literal(to.s), func(r *modelRow) { r.s = to.s }
	case n == 1:
		set, change = "n = "+to.n, func(r *modelRow) { r.n = to.n }
	case n == 2 && m.xEpoch%2 == 1:
		x := m.pick("NULL", "-7", "1000")
		set, change = "x = "+x, func(r *modelRow) { r.x, r.xEpoch = x, m.xEpoch }
	}
	a.run("UPDATE t SET %s%s", set, where)
	for _, k := range keys {
		r := a.own[k]
		change(&r)
		m.put(a, k, r)
	}
}
