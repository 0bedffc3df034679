package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// liftedStatements have a literal for each ?, and a column for each @.
var liftedStatements = []string{
	"SELECT id FROM t WHERE @ = ?",
	"SELECT id FROM t WHERE @ >= ? AND @ < ?",
	"SELECT id FROM t WHERE @ IN (?, ?) OR @ NOT IN (?, NULL)",
	"SELECT id FROM t WHERE @ BETWEEN ? AND ?",
	"SELECT id FROM t WHERE @ = ANY (?)",
	"SELECT id FROM t WHERE @ = ANY (ARRAY[?, ?])",
	"SELECT id FROM t WHERE (@, id) > (?, 1)",
	"SELECT id FROM t WHERE @ IS DISTINCT FROM ?",
	"SELECT id FROM t WHERE @::text LIKE ?",
	"SELECT id FROM t WHERE @ + ? > @",
	"SELECT id FROM t WHERE id -? = - ?",
	"SELECT id FROM t WHERE id = -(?) OR id = - -?",
	"SELECT id FROM t WHERE ? = ?",
	"SELECT id FROM t WHERE ? IS NULL OR ?",
	"SELECT id FROM t WHERE coalesce(@, ?) = nullif(?, @)",
	"SELECT id FROM t WHERE CASE @ WHEN ? THEN true END",
	"SELECT id FROM t WHERE @ = (SELECT ?)",
	"SELECT id FROM t WHERE @ IN (SELECT @ FROM t WHERE @ > ? ORDER BY 1 LIMIT 2)",
	"SELECT id FROM t WHERE EXISTS (SELECT id + 1 FROM t WHERE @ <> ? GROUP BY id + 1)",
	"SELECT ?, count(*) FROM t WHERE @ <> ? GROUP BY 1",
	"SELECT id FROM t WHERE @ = ? FOR UPDATE",
	"SELECT id FROM t ORDER BY @, id LIMIT ? OFFSET ?",
	"SELECT id FROM parts ORDER BY id FETCH FIRST ? ROWS WITH TIES",
	"SELECT id FROM t WHERE id IN (SELECT id FROM parts ORDER BY id DESC LIMIT ?)",
	"SELECT id FROM parts WHERE id = ? OR id > ?",
	"INSERT INTO t (@) VALUES (?) RETURNING *",
	"INSERT INTO t (@) VALUES (?), (?) RETURNING *",
	"INSERT INTO t (id, @) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET @ = ? RETURNING *",
	"INSERT INTO t (v) VALUES (?::#) RETURNING v",
	"INSERT INTO t (s) VALUES (?::#) RETURNING s",
	"INSERT INTO t (s) VALUES (# ?) RETURNING s",
	"INSERT INTO t (s) VALUES (concat(?, pg_typeof(?), ROW(?, ?))) RETURNING s",
	"INSERT INTO t (s) VALUES (greatest(?, ?)) RETURNING s",
	"INSERT INTO t (s) VALUES (json_build_array(?, ARRAY[?])) RETURNING s",
	"INSERT INTO t (s) VALUES (ARRAY[?, ?]::#[]) RETURNING s",
	"INSERT INTO t (s) VALUES (? || ?) RETURNING s",
	"INSERT INTO t (p) VALUES (ROW(?, ?)) RETURNING p",
	"UPDATE t SET @ = ? WHERE id = 1 RETURNING *",
	"UPDATE t SET a[2] = ?, p.x = ? RETURNING a, p",
	"DELETE FROM t WHERE @ <= ? RETURNING id",
}

var (
	liftedColumns = strings.Fields("id i2 i8 f4 n s v c b d ts iv j a m dom p ivs")
	liftedTypes   = []string{"int2", "float4", "numeric(3,1)", "varchar(2)", "char(3)", "char", `"char"`, "name", "bool", "timestamp(0)", "interval", "interval(0)", "mood", "small", "minutes", "regclass", "oid", "jsonb"}
	// liftedLiterals are in groups that share a key.
	liftedLiterals = [][]string{
		{"0", "1", "2", "007", "32768", "2147483647"},
		{"-0", "-1", "-32768", "-2147483647"},
		{"2147483648", "9223372036854775807"},
		{"-2147483648", "-2147483649"},
		{"1.5", "0.1", "1.50", "1e2", "2.", "9223372036854775808"},
		{"-9223372036854775808", "-0.0"},
		{"''", "'1'", "'2'", "'1.55'", "'a'", "'a '", "'abcd'", "'a%'", "'t'", "'it''s'", "'sad'", "'NaN'", "'2020-01-02 03:04:05.6'", "'1:30'", "'{1,2}'", "'(1,a)'"},
	}
)

// liftedPair returns two texts that differ only in their literals, of which one may be custom.
func liftedPair(r *rand.Rand, custom string) (first, second string) {
	column := liftedColumns[r.IntN(len(liftedColumns))]
	for _, c := range liftedStatements[r.IntN(len(liftedStatements))] {
		a, b := string(c), string(c)
		switch c {
		case '@':
			a, b = column, column
		case '#':
			a = liftedTypes[r.IntN(len(liftedTypes))]
			b = a
		case '?':
			group := liftedLiterals[min(r.IntN(2*len(liftedLiterals)), len(liftedLiterals)-1)]
			a, b = " "+group[r.IntN(len(group))], " "+group[r.IntN(len(group))]
			if r.IntN(2) == 0 {
				a, b = a[1:], b[1:]
			}
			if custom != "" && strings.HasSuffix(b, "'") && r.IntN(2) == 0 {
				b = "'" + strings.ReplaceAll(custom, "'", "''") + "'"
			}
		}
		// Two minus signs in a row would start a comment, which a line break in the custom literal would end.
		if strings.HasSuffix(first, "-") && strings.HasPrefix(a, "-") {
			a, b = " "+a, " "+b
		}
		first, second = first+a, second+b
	}
	return first, second
}

// FuzzStatementCache holds that a statement means the same with its literals lifted, in its own plan and in another's.
// The fuzzer picks among fixed statements, and supplies only the contents of strings.
func FuzzStatementCache(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(seed, "")
	}
	f.Add(uint64(0), "1 day")
	c := startServer(f, vfs.NewMem()).connect()
	c.run(`CREATE TYPE mood AS ENUM ('sad', 'a'); CREATE TYPE pair AS (x int2, y varchar(2));
		CREATE DOMAIN small AS numeric(2,1) CHECK (VALUE < 2); CREATE DOMAIN minutes AS interval minute;
		CREATE TABLE t (id int UNIQUE, i2 int2, i8 int8, f4 float4, n numeric(4,1), s text, v varchar(3), c char(2), b bool, d date,
			ts timestamp(0), iv interval minute, j jsonb, a int[], m mood, dom small, p pair, ivs interval minute[]);
		CREATE INDEX ON t (s); CREATE INDEX ON t (n);
		INSERT INTO t VALUES (1, 1, 2147483648, 0.1, 1.5, 'a', 'a ', 'a', true, '2020-01-02', '2020-01-02 03:04:06', '1', '1', '{1,2}', 'sad', 1.5, '(1,a)', '{1,2}'),
			(2, -1, -1, 'NaN', 1.6, '', '1', '1', false, '2020-01-03', '2020-01-02', '1:30', '"a"', '{}', 'a', 0, '(,)', '{}');
		INSERT INTO t (id) VALUES (-1);
		CREATE TABLE parts (id int) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF parts FOR VALUES FROM (MINVALUE) TO (2);
		CREATE TABLE high PARTITION OF parts DEFAULT; INSERT INTO parts VALUES (-1), (1), (2), (32768)`)
	f.Fuzz(func(t *testing.T, seed uint64, custom string) {
		c.t = t
		defer func() { c.t = f }()
		answer := func(sql string) string {
			c.run("BEGIN")
			defer c.run("ROLLBACK")
			lines, err := c.query(sql)
			if pgerr.Is(err, pgerr.InternalError) {
				t.Errorf("%s: %v", sql, err)
			} else if err != nil {
				return string(pgerr.From(err).Code)
			}
			return fmt.Sprint(slices.Sorted(slices.Values(lines)))
		}
		text := strings.ToLower(custom)
		if strings.Contains(text, "now") || strings.Contains(text, "to") || strings.Contains(text, "yesterday") {
			return // it may name a time that moves
		}
		r := rand.New(rand.NewPCG(seed, 0))
		for range 50 {
			first, second := liftedPair(r, custom)
			for _, sql := range []string{first, second} {
				// A leading semicolon keeps a text from being lifted.
				if got, want := answer(sql), answer(";"+sql); got != want {
					t.Errorf("%s\n got %s\nwant %s\nafter %s", sql, got, want, first)
				}
			}
		}
	})
}

// A long scan is planned for its literals, and that plan may serve only the same ones.
func TestACustomPlanIsKeptOnlyForItsValues(t *testing.T) {
	c := startServer(t, vfs.NewMem()).connect()
	c.run("CREATE TABLE t AS SELECT 'k' || n %% 3 AS k FROM generate_series(0, 30000) n; ANALYZE t")
	for _, step := range []struct{ before, key, want string }{
		{key: "k0", want: "10001"}, {key: "k0", want: "10001"}, {key: "k1", want: "10000"}, {key: "k1", want: "10000"},
		{before: "INSERT INTO t VALUES ('k1')", key: "k1", want: "10001"},
		{before: "DROP TABLE t; CREATE TABLE t AS SELECT 'k1' AS k", key: "k1", want: "1"},
		{key: "k0", want: "0"},
	} {
		if step.before != "" {
			c.run("%s", step.before)
		}
		c.expect("SELECT count(*) FROM t WHERE k = '"+step.key+"'", step.want)
	}
}
