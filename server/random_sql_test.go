package server_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// sqlKind is a family of types that can be compared with one another.
type sqlKind int

const (
	intKind sqlKind = iota
	numericKind
	floatKind
	textKind
	dateKind
	kindCount
)

// randomColumns are those of every table and derived table. The first of each kind is at that kind's index.
var randomColumns = []struct {
	name, sqlType string
	kind          sqlKind
}{
	{"i", "int", intKind}, {"n", "numeric", numericKind}, {"f", "float8", floatKind}, {"s", "text", textKind}, {"d", "date", dateKind},
	{"j", "bigint", intKind},
}

const randomSchema = `
CREATE TABLE plain (%[1]s);
CREATE TABLE small (%[1]s);
CREATE TABLE indexed (%[1]s);
CREATE INDEX ON indexed (i, s DESC);
CREATE INDEX ON indexed (j DESC NULLS LAST);
CREATE INDEX ON indexed (n);
CREATE INDEX ON indexed (f NULLS FIRST, d);
CREATE INDEX ON indexed (d) WHERE i > 2;
CREATE INDEX ON indexed (abs(i));
CREATE TABLE parted (%[1]s) PARTITION BY RANGE (i);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (MINVALUE) TO (2) PARTITION BY HASH (j);
CREATE TABLE low0 PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE low1 PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE middle PARTITION OF parted FOR VALUES FROM (2) TO (5) PARTITION BY LIST (s);
CREATE TABLE listed PARTITION OF middle FOR VALUES IN ('a', 'b', NULL);
CREATE TABLE unlisted PARTITION OF middle DEFAULT;
CREATE TABLE rest PARTITION OF parted DEFAULT;
CREATE INDEX ON parted (j);`

var randomTables = []string{"small", "plain", "indexed", "parted"}

// sqlMaker writes statements that have one right answer: none can fail, a LIMIT follows a total order,
// floats add up exactly, and equal numbers are shown alike.
type sqlMaker struct {
	*rand.Rand
	// literals is apart, so that one statement can be made again with other values.
	literals *rand.Rand
	aliases  int
}

func newSQLMaker(shape, literals uint64) *sqlMaker {
	return &sqlMaker{Rand: rand.New(rand.NewPCG(shape, 0)), literals: rand.New(rand.NewPCG(shape, literals+1))}
}

func (m *sqlMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }
func (m *sqlMaker) kind() sqlKind                 { return sqlKind(m.IntN(int(kindCount))) }
func (m *sqlMaker) operator() string              { return m.pick("=", "=", "<>", "<", "<=", ">", ">=") }

func (m *sqlMaker) alias() string {
	m.aliases++
	return fmt.Sprint("t", m.aliases)
}

func joined(n int, item func(int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

func (m *sqlMaker) literal(kind sqlKind) string {
	n := m.literals.IntN(9)
	if m.IntN(10) == 0 {
		return "NULL::" + randomColumns[kind].sqlType
	}
	return [...]string{
		intKind: fmt.Sprint(n - 1), numericKind: fmt.Sprintf("%.1f", float64(n)/2), floatKind: fmt.Sprintf("%g::float8", float64(n)/2),
		textKind: "'" + []string{"", "a", "a ", "ab", "b", "B", "é", "a long value, the first", "a long value, the other"}[n] + "'::text",
		dateKind: fmt.Sprintf("'2020-01-%02d'::date", n+1),
	}[kind]
}

// tables fills the tables with the same rows, but for the small one, and then changes some.
func (m *sqlMaker) tables() []string {
	columns := joined(len(randomColumns), func(c int) string { return randomColumns[c].name + " " + randomColumns[c].sqlType })
	rows := func(n int) string {
		return joined(n, func(int) string {
			return "(" + joined(len(randomColumns), func(c int) string { return m.literal(randomColumns[c].kind) }) + ")"
		})
	}
	statements := []string{fmt.Sprintf(randomSchema, columns), "INSERT INTO small VALUES " + rows(5)}
	values := rows(20 + m.IntN(30))
	for _, table := range randomTables[1:] {
		statements = append(statements, "INSERT INTO "+table+" VALUES "+values,
			"UPDATE "+table+" SET i = j, s = upper(s) WHERE d < '2020-01-03'", m.pick("VACUUM ", "ANALYZE ")+table,
			"UPDATE "+table+" SET j = i, f = n WHERE f = 1", "DELETE FROM "+table+" WHERE n = 3")
	}
	return statements
}

func (m *sqlMaker) column(kind sqlKind, scope []string) string {
	if kind == intKind {
		return m.pick(scope...) + m.pick(".i", ".j")
	}
	return m.pick(scope...) + "." + randomColumns[kind].name
}

func (m *sqlMaker) value(kind sqlKind, scope []string, depth int) string {
	inner := func() string { return m.value(kind, scope, depth-1) }
	switch choice := m.IntN(16); {
	case choice == 0:
		return m.literal(kind)
	case depth <= 0 || choice > 5:
		return m.column(kind, scope)
	case choice == 1:
		return m.pick("coalesce", "nullif", "greatest", "least") + "(" + inner() + ", " + inner() + ")"
	case choice == 2:
		return "CASE WHEN " + m.condition(scope, depth-1) + " THEN " + inner() + m.pick("", " ELSE "+inner()) + " END"
	case choice == 3:
		return m.scalar(kind, scope, depth-1)
	case kind == textKind:
		return "(" + inner() + " || " + inner() + ")"
	case kind == intKind && choice == 4:
		return "abs(" + inner() + ")"
	}
	return "(" + inner() + m.pick(" + ", " - ") + m.column(intKind, scope) + "::int)"
}

func (m *sqlMaker) aggregate(kind sqlKind, scope []string) string {
	name := m.pick("min", "max")
	if kind < textKind {
		name = m.pick(name, "sum")
	}
	call := name + "(" + m.pick("", "", "DISTINCT ") + m.column(kind, scope) + ")"
	if kind == intKind {
		call = m.pick(call, call, "count(*)", "count("+m.pick("", "DISTINCT ")+m.column(m.kind(), scope)+")")
	}
	if m.IntN(6) == 0 {
		call += " FILTER (WHERE " + m.condition(scope, 0) + ")"
	}
	if kind == intKind && name == "sum" {
		call += "::bigint"
	}
	return call
}

// correlated returns the FROM and WHERE of a subquery, and the name of its table.
func (m *sqlMaker) correlated(outer []string, depth int) (clauses string, own []string) {
	own, kind := []string{m.alias()}, m.kind()
	link := m.column(kind, own) + " = " + m.column(kind, outer)
	other := m.condition(slices.Concat(own, own, outer), depth)
	return " FROM " + m.pick(randomTables...) + " " + own[0] + " WHERE " + m.pick(link, link+" AND "+other, other, m.condition(own, 0)), own
}

func (m *sqlMaker) scalar(kind sqlKind, scope []string, depth int) string {
	clauses, own := m.correlated(scope, depth)
	switch m.IntN(8) {
	case 0, 1:
		return "(SELECT " + m.column(kind, own) + clauses + m.order(1) + " LIMIT 1)"
	case 2:
		return "(ARRAY(SELECT " + m.column(kind, own) + clauses + m.order(1) + "))[2]"
	case 3:
		if depth > 0 {
			return "(SELECT " + m.aggregate(kind, own) + " FROM (" + m.query(depth-1, scope) + ") " + own[0] + ")"
		}
	}
	return "(SELECT " + m.aggregate(kind, own) + clauses + ")"
}

func (m *sqlMaker) condition(scope []string, depth int) string {
	kind, choice := m.kind(), m.IntN(9)
	other := kind
	if kind < textKind && m.IntN(4) == 0 {
		other = sqlKind(m.IntN(int(textKind)))
	}
	if depth > 0 {
		choice = m.IntN(18)
	}
	left := m.value(kind, scope, depth)
	inner := func() string { return m.condition(scope, depth-1) }
	switch choice {
	case 0, 1, 2:
		return left + " " + m.operator() + " " + m.literal(other)
	case 3:
		return left + " " + m.pick(m.operator(), "IS DISTINCT FROM", "IS NOT DISTINCT FROM") + " " + m.value(other, scope, depth)
	case 4:
		return left + m.pick(" IS NULL", " IS NOT NULL")
	case 5:
		return left + m.pick(" IN (", " NOT IN (") + joined(1+m.IntN(6), func(int) string { return m.literal(other) }) + m.pick(")", ")", ", "+m.column(other, scope)+")")
	case 6:
		return left + m.pick("", " NOT") + " BETWEEN " + m.literal(other) + " AND " + m.literal(other)
	case 7:
		return left + " " + m.operator() + m.pick(" ANY", " ALL") + " (ARRAY[" + m.literal(other) + ", " + m.literal(other) + "])"
	case 8:
		return "(" + left + ", " + m.column(intKind, scope) + ") " + m.operator() + " (" + m.literal(other) + ", " + m.literal(intKind) + ")"
	case 9, 10, 11:
		return "(" + inner() + m.pick(" AND ", " OR ") + inner() + ")"
	case 12:
		common := inner()
		return "(" + common + " AND " + inner() + " OR " + common + " AND " + inner() + ")"
	case 13:
		return m.pick("NOT ", "") + "((" + inner() + ")" + m.pick("", " IS NOT TRUE", " IS FALSE", " IS NULL") + ")"
	case 14:
		return left + " " + m.operator() + " " + m.scalar(other, scope, depth-1)
	}
	clauses, own := m.correlated(scope, depth-1)
	if m.IntN(5) == 0 {
		return "(" + left + ", " + m.column(intKind, scope) + ")" + m.pick(" IN", " NOT IN") + " (SELECT " + m.column(other, own) + ", " + m.column(intKind, own) + clauses + ")"
	}
	quantifier := m.pick("IN", "IN", "NOT IN", m.operator()+" ANY", m.operator()+" ALL")
	return m.pick("EXISTS", "NOT EXISTS", left+" "+quantifier, left+" "+quantifier) + " (SELECT " + m.column(other, own) + clauses + ")"
}

// from returns a join of some tables, and their names.
func (m *sqlMaker) from(tables, depth int, outer []string) (string, []string) {
	if tables == 1 {
		name, item := m.alias(), m.pick(randomTables...)
		if depth > 0 && m.IntN(3) == 0 {
			item = "LATERAL (" + m.query(depth-1, outer) + ")"
		}
		return item + " " + name, []string{name}
	}
	onLeft := 1 + m.IntN(tables-1)
	join := m.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL")
	kind := m.kind()
	left, lefts := m.from(onLeft, depth, nil)
	outer = nil
	if join == "INNER" || join == "LEFT" {
		outer = lefts
	}
	right, rights := m.from(tables-onLeft, depth, outer)
	both, on := slices.Concat(lefts, rights), m.column(kind, lefts)+" = "+m.column(kind, rights)
	if extra := m.condition(both, m.IntN(2)); join != "FULL" && tables == 2 { // PostgreSQL needs an equality for a full join
		on = m.pick(on, on+" AND "+extra, extra)
	} else {
		on = m.pick(on, on+" AND "+extra)
	}
	return "(" + left + " " + join + " JOIN " + right + " ON " + on + ")", both
}

func (m *sqlMaker) order(columns int) string {
	order := m.Perm(columns)
	return " ORDER BY " + joined(columns, func(c int) string {
		return fmt.Sprint(order[c]+1) + m.pick("", " DESC") + m.pick("", "", " NULLS FIRST", " NULLS LAST")
	})
}

// query returns one that has randomColumns. It may read the tables named by outer.
func (m *sqlMaker) query(depth int, outer []string) string {
	var query string
	switch choice := m.IntN(12); {
	case depth > 0 && choice < 2:
		query = "(" + m.query(depth-1, outer) + ") " + m.pick("UNION", "UNION", "INTERSECT", "EXCEPT") + m.pick("", " ALL") + " (" + m.query(depth-1, outer) + ")"
	case depth > 0 && choice == 2:
		name := m.alias()
		query = fmt.Sprintf("WITH %s AS (%s) SELECT * FROM %[1]s WHERE %[3]s", name, m.query(depth-1, outer), m.condition([]string{name}, 1)) +
			m.pick("", " UNION ALL SELECT * FROM "+name)
	case depth > 0 && choice == 3:
		name := []string{m.alias()}
		query = fmt.Sprintf("SELECT i, n, f, s, d, %s OVER (PARTITION BY %s%s) AS j FROM (%s) %s",
			m.pick("rank()", "count(*)", "max(j)"), m.column(m.kind(), name), m.pick("", " ORDER BY i"), m.query(depth-1, outer), name[0])
	default:
		query = m.selection(depth, outer)
	}
	if m.IntN(5) == 0 {
		query += m.order(len(randomColumns)) + fmt.Sprintf(" LIMIT %d OFFSET %d", m.IntN(9), m.IntN(3))
	}
	return query
}

func (m *sqlMaker) selection(depth int, outer []string) string {
	from, own := m.from(1+m.IntN(2+min(depth, 1)), depth, outer)
	scope, grouped, aggregates := slices.Concat(own, outer), m.IntN(3) == 0, 2+m.IntN(6)
	var keys []string
	targets := joined(len(randomColumns), func(c int) string {
		column := randomColumns[c]
		value := m.value(column.kind, scope, m.IntN(2))
		if grouped && m.IntN(8) < aggregates {
			value = m.aggregate(column.kind, own)
		} else if grouped {
			value = m.column(column.kind, own)
			keys = append(keys, value)
		}
		if column.kind == numericKind {
			value = "(" + value + ")::numeric(20, 1)"
		}
		return value + " AS " + column.name
	})
	query := "SELECT " + m.pick("", "", "", "DISTINCT ") + targets + " FROM " + from
	if m.IntN(4) > 0 {
		query += " WHERE " + m.condition(scope, m.IntN(3))
	}
	if list := strings.Join(keys, ", "); list != "" {
		query += " GROUP BY " + m.pick(list, list, list, "ROLLUP ("+list+")", "GROUPING SETS (("+list+"), "+keys[0]+")") +
			m.pick("", "", " HAVING "+keys[0]+" IS NOT NULL", " HAVING "+m.aggregate(intKind, own)+" > 1")
	}
	return query
}

// statement returns a query whose rows are in a total order.
func (m *sqlMaker) statement() string {
	name := []string{m.alias()}
	switch m.IntN(7) {
	case 6:
		table, where := m.pick(randomTables...)+" "+name[0], " WHERE "+m.condition(name, 1+m.IntN(2))
		update := "UPDATE " + table + " SET i = " + m.value(intKind, name, 1) + ", s = " + m.value(textKind, name, 1)
		return "WITH w AS (" + m.pick(update+where+" RETURNING *", "DELETE FROM "+table+where+" RETURNING *", "SELECT * FROM "+table+where+" FOR UPDATE") +
			") SELECT * FROM w" + m.order(len(randomColumns))
	case 0: // few columns of one table, as an index can give them
		columns := 1 + m.IntN(2)
		return "SELECT " + joined(columns, func(int) string {
			return m.column(m.kind(), name)
		}) + " FROM " + m.pick("indexed ", "parted ") + name[0] +
			" WHERE " + m.condition(name, m.IntN(2)) + m.order(columns) + " LIMIT 6"
	case 1:
		return "SELECT " + m.aggregate(m.kind(), name) + " FROM (" + m.query(1, nil) + ") " + name[0] + " WHERE " + m.condition(name, 1)
	}
	return "SELECT * FROM (" + m.query(m.IntN(3), nil) + ") " + name[0] + m.pick("", " WHERE "+m.condition(name, 1)) + m.order(len(randomColumns))
}
