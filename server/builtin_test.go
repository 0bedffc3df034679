package server_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

var builtinCalls = flag.Int("builtin.calls", 4, "how many times each built-in is called on small values")

// TestBuiltinsAgreeWithPostgres calls every function, operator, cast and aggregate whose result depends only on its arguments.
func TestBuiltinsAgreeWithPostgres(t *testing.T) {
	t.Parallel()
	ours := newSQLClient(t, openServer(t, nil).URL("postgres"))
	theirs := newSQLClient(t, pgtest.New(t, pgtest.Config{Major: 16, Settings: map[string]string{"jit": "off"}}).URL("postgres"))
	for _, c := range []sqlClient{ours, theirs} {
		installExtensions(c)
		for name, value := range largeValues {
			c.run(fmt.Sprintf("CREATE TABLE large_%s AS SELECT (%s)::%s AS v", name, value, quote.QuoteIdent(name)))
		}
	}
	theirs.run("SET statement_timeout = '500ms'")
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for _, f := range builtin.All() {
		for _, argTypes := range signaturesOf(f) {
			for _, args := range argumentsFor(argTypes, random) {
				query := queryOf(f, args)
				want := outcomeOf(theirs, query)
				if want == "ERROR 57014" || laxer[f.Name] != "" && strings.Contains(query, laxer[f.Name]) { // 57014: it takes too long there
					continue
				}
				got := outcomeOf(ours, query)
				if compared++; !agree(f, got, want) {
					t.Errorf("%s\n got: %.200s\nwant: %.200s", query, got, want)
				} else if f.Infallible && strings.HasPrefix(got, "ERROR") {
					t.Errorf("%s is marked Infallible, but gives %s", query, got)
				}
			}
		}
	}
	if compared < 4000 {
		t.Errorf("only %d calls were compared", compared)
	}
}

// TestInfallibleBuiltinsGiveNoError holds each row to its claim, on which the planner relies to compute it early.
// Every argument takes every edge value of its type.
func TestInfallibleBuiltinsGiveNoError(t *testing.T) {
	c := newSQLClient(t, openServer(t, nil).URL("postgres"))
	installExtensions(c)
	c.run("SET TimeZone = 'Pacific/Kiritimati'") // far enough from UTC to move the last timestamp out of range
	for name, values := range smallValues {
		c.run(fmt.Sprintf("CREATE TABLE edge_%s (v %s)", name, quote.QuoteIdent(name)))
		c.run(fmt.Sprintf("INSERT INTO edge_%s VALUES (NULL)", name))
		for _, value := range values {
			c.run(fmt.Sprintf("INSERT INTO edge_%s VALUES (%s)", name, quote.QuoteLiteral(value)))
		}
	}
	tried := 0
	for _, f := range builtin.All() {
		if !f.Infallible {
			continue
		}
		for _, argTypes := range signaturesOf(f) {
			var args, tables []string
			for i, name := range argTypes {
				args, tables = append(args, fmt.Sprintf("a%d.v", i)), append(tables, fmt.Sprintf("edge_%s a%d", name, i))
			}
			query := "SELECT " + callOf(f, args) + " FROM " + strings.Join(tables, ", ")
			if _, err := c.try(query); err != nil {
				t.Errorf("%s is marked Infallible, but %s gives %s", f.Name, query, describeError(err))
			}
			tried++
		}
	}
	if tried < 400 {
		t.Errorf("only %d signatures were tried", tried)
	}
}

// apart is the extension whose operators would hide those of arrays. It has a schema of its own name, outside the search path.
const apart = "intarray"

func installExtensions(c sqlClient) {
	c.run("CREATE SCHEMA " + apart + "; CREATE EXTENSION " + apart + " SCHEMA " + apart)
	for _, e := range extension.All() {
		c.run("CREATE EXTENSION IF NOT EXISTS " + quote.QuoteIdent(e.Name))
	}
}

// signaturesOf lists the names of a function's argument types: once with integers for any polymorphic ones, and once with strings.
func signaturesOf(f *builtin.Function) (signatures [][]string) {
	namesDictionary := f.Name == "unaccent" && len(f.Args) == 2
	aboutSession := strings.Contains(f.Name, "pg_") || f.Result.IsReg() || strings.HasPrefix(f.Name, "has_") || strings.HasPrefix(f.Name, "to_reg") || f.Name == "age" && len(f.Args) == 1
	// These name a parser or use a configuration, and TestTextSearchAgreesWithPostgres has them.
	analyzes := f.Volatility == builtin.Stable && (strings.HasPrefix(f.Name, "ts_") || strings.Contains(f.Name, "to_ts"))
	internal := strings.HasPrefix(f.Name, "tributary_") || f.Name == "system_rows" // PostgreSQL has none that SQL can call
	if f.Volatility == builtin.Volatile || internal || analyzes || f.SessionOnly || f.Populates || f.Window != nil || aboutSession || namesDictionary || len(f.Args) == 0 {
		return nil
	}
	for _, element := range []string{"int4", "text"} {
		var names []string
		for _, t := range f.Args {
			switch name := t.Name; {
			case t.Is(types.AnyArray), t.Is(types.AnyCompatibleArray):
				names = append(names, "_"+element)
			case t.Is(types.AnyRange):
				names = append(names, element+"range")
			case t.Is(types.Any), t.Is(types.AnyElement), t.Is(types.AnyNonArray), t.Is(types.AnyCompatible):
				names = append(names, element)
			default:
				names = append(names, name)
			}
		}
		if !slices.ContainsFunc(names, func(name string) bool { return smallValues[name] == nil }) {
			signatures = append(signatures, names)
		}
	}
	return slices.CompactFunc(signatures, slices.Equal)
}

// argumentsFor draws lists of small arguments, and then one with a large value in each place that can have one.
func argumentsFor(argTypes []string, random *rand.Rand) (lists [][]string) {
	draw := func(ordinary bool) (args []string) {
		for _, name := range argTypes {
			values := smallValues[name]
			value := quote.QuoteLiteral(values[random.IntN(len(values))])
			if ordinary {
				value = quote.QuoteLiteral(values[min(len(values)-1, 1+random.IntN(2))])
			} else if random.IntN(20) == 0 {
				value = "NULL"
			}
			args = append(args, value+"::"+quote.QuoteIdent(name))
		}
		return args
	}
	for range *builtinCalls {
		lists = append(lists, draw(false))
	}
	for i, name := range argTypes {
		if largeValues[name] != "" {
			lists = append(lists, draw(true))
			lists[len(lists)-1][i] = "(SELECT v FROM large_" + name + ")"
		}
	}
	return lists
}

// callOf spells a call.
func callOf(f *builtin.Function, args []string) string {
	last := len(args) - 1
	if f.Spreads {
		args[last] = "VARIADIC " + args[last]
	}
	switch {
	case f.Cast != builtin.NotACast:
		return args[0] + "::" + expr.TypeName(f.Result)
	case f.Extension == apart && f.Op != "":
		return strings.Join(slices.Insert(args, last, "OPERATOR("+apart+"."+f.Op+")"), " ")
	case f.Extension == apart:
		return apart + "." + f.Name + "(" + strings.Join(args, ", ") + ")"
	case f.Op != "":
		return strings.Join(slices.Insert(args, last, f.Op), " ")
	case f.Aggregate != nil && f.Aggregate.WithinGroup:
		return fmt.Sprintf("%s(%s) WITHIN GROUP (ORDER BY %s)", f.Name, strings.Join(args[:last], ", "), args[last])
	}
	return quote.QuoteIdent(f.Name) + "(" + strings.Join(args, ", ") + ")"
}

// queryOf spells a query of one call. Long results are compared by their hashes.
func queryOf(f *builtin.Function, args []string) string {
	call, from := callOf(f, args), ""
	if f.Aggregate != nil {
		from = " FROM generate_series(1, 3)"
	}
	if f.Table != nil {
		return fmt.Sprintf("SELECT count(*), left(string_agg(v::text, '|'), 100), md5(string_agg(v::text, '|')) FROM (SELECT %s LIMIT 200000) r (v)", call)
	}
	return fmt.Sprintf("SELECT CASE WHEN length(v::text) > 200 THEN md5(v::text) ELSE v::text END, pg_typeof(v) FROM (SELECT %s%s OFFSET 0) r (v)", call, from)
}

func outcomeOf(c sqlClient, query string) string {
	rows, err := c.try(query)
	if err != nil {
		return "ERROR " + describeError(err)[:5]
	}
	return rows
}

// stricter has the functions in which PostgreSQL 16 lets a result overflow, or passes over a bad zone for an infinite time.
var stricter = []string{"make_interval", "age", "timezone", "date_trunc"}

// laxer has the arguments with which PostgreSQL 16 overflows, or refuses a fraction that it has no rows to use on.
var laxer = map[string]string{
	"right": "-2147483648", "levenshtein_less_equal": "214748364", "percentile_cont": "ORDER BY NULL", "percentile_disc": "ORDER BY NULL",
}

// agree accepts any two errors, since an input may have several faults.
func agree(f *builtin.Function, got, want string) bool {
	if strings.HasPrefix(got, "ERROR 22") && (strings.HasPrefix(want, "ERROR") || slices.Contains(stricter, f.Name)) {
		return true
	}
	return got == want || got == "ERROR 0A000" || nearlyEqual(f, got, want)
}

// nearlyEqual allows for the last digit of a float, in which libraries of mathematics differ.
func nearlyEqual(f *builtin.Function, got, want string) bool {
	number := func(outcome string) float64 {
		n, err := strconv.ParseFloat(strings.TrimSuffix(outcome, ",double precision"), 64)
		if err != nil {
			return math.NaN()
		}
		return n
	}
	return f.Op == "" && number(want) != 0 && math.Abs(number(got)-number(want)) <= 1e-15*math.Abs(number(want))
}
