package server_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/quote"
)

var searchRounds = flag.Int("search.rounds", 100, "how many random inputs each part of text search gets")

// searchInputs draws texts, vectors and queries. PostgreSQL runs in the C locale, so their only non-ASCII characters are small letters.
type searchInputs struct{ *rand.Rand }

func (r searchInputs) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r searchInputs) repeat(most int, separator string, part func() string) string {
	parts := make([]string, r.IntN(most+1))
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

func (r searchInputs) noise(most int, parts ...string) string {
	return quote.QuoteLiteral(r.repeat(most, "", func() string { return r.pick(parts...) }))
}

func (r searchInputs) markup() string {
	return r.noise(12, "a", "bc", "Com", "e", "x", "é", "да", "1", "23", ".", ".", "..", "-", "-", "_", "/", "/", "@", ":", "://", " ", " ", "+", "~", "&", "#", ";",
		"<", ">", "</", "<!--", "-->", "<?", "<!D", "'", `"`, "=", "<script>", "</script>", "<a ", "a.org", "?", ",")
}

func (r searchInputs) word() string {
	return r.pick("cat", "Cats", "rat", "running", "run", "the", "of", "a", "supernova", "super", "stars", "fat-cat", "42", "ox")
}

func (r searchInputs) prose(most int) string {
	return quote.QuoteLiteral(r.repeat(most, " ", func() string {
		if r.IntN(3) == 0 {
			return r.word()
		}
		return r.pick("some", "longer", "words,", "it", "is", "there.", "<i>", "1.5", "a.org/x", "well-known", "&amp;")
	}))
}

func (r searchInputs) lexeme() string { return r.pick("a", "b", "c", "ab", "abc", "d") }

func (r searchInputs) vector() string {
	return quote.QuoteLiteral(r.repeat(6, " ", func() string {
		positions := r.repeat(5, ",", func() string { return fmt.Sprint(1+r.IntN(9), r.pick("", "", "", "A", "b", "C")) })
		return strings.TrimSuffix(r.lexeme()+":"+positions, ":")
	})) + "::tsvector"
}

func (r searchInputs) expression(depth int, operand func() string) string {
	switch n := r.IntN(8); {
	case depth == 0 || n == 0:
		return operand() + r.pick("", "", "", "", "", "", ":*", ":A", ":*bD")
	case n == 1:
		return "!" + r.expression(depth-1, operand)
	}
	return fmt.Sprintf(r.pick("%s %s %s", "(%s %s %s)"), r.expression(depth-1, operand), r.pick("&", "&", "|", "|", "<->", "<->", "<2>", "<0>"), r.expression(depth-1, operand))
}

func (r searchInputs) query(depth int) string {
	return quote.QuoteLiteral(r.expression(depth, r.lexeme)) + "::tsquery"
}

func (r searchInputs) wordQuery(depth int) string {
	return "to_tsquery('english', " + quote.QuoteLiteral(r.expression(depth, r.word)) + ")"
}

func (r searchInputs) calls() []string {
	v, other, q, f := r.vector(), r.vector(), r.query(r.IntN(4)), fmt.Sprintf
	options := f("'MinWords=%d, MaxWords=%d, ShortWord=%d, MaxFragments=%d%s'", 1+r.IntN(4), 5+r.IntN(6), r.IntN(5), max(0, r.IntN(6)-2),
		r.pick("", "", "", ", HighlightAll=on", `, StartSel="[ ", StopSel = ] FragmentDelimiter=|`))
	json := f(`'{"b": [%q, 1.50, true, null], "cats": {"k": %q}}'::%s`, r.word()+" "+r.word(), r.word(), r.pick("json", "jsonb"))
	return []string{
		f("(SELECT string_agg(tokid || '=' || token, '|') FROM ts_parse('default', %s))", r.markup()),
		f("to_tsvector('english', %s), to_tsvector('simple', %s)", r.prose(30), r.markup()),
		r.noise(8, "a", "b", " ", "'", `\`, ":", "1", "0", "20000,", ",", "A", "d", "*", "é") + "::tsvector",
		r.noise(8, "a", "b", " ", "'", `\`, ":", "A", "*", "&", "|", "!", "(", ")", "<->", "<2>", "<") + "::tsquery",
		r.wordQuery(3),
		f("plainto_tsquery('english', %s), phraseto_tsquery('english', %[1]s)", r.prose(8)),
		f("websearch_to_tsquery('english', %s)", r.noise(10, "cat", "rats", "the", " ", " ", " ", "or", " OR ", "-", `"`, "(", "&", ":", "'", "<", "!", `\`)),
		f("%s, %[1]s @@ %s, %[1]s @@ %s, querytree(%[2]s), numnode(%[2]s)", v, q, r.query(3)),
		// Of many operands with one lexeme, PostgreSQL's unstable sort picks whose modifiers count, in a rank and a rewrite.
		f("ts_rank(%s, %s), ts_rank('{0.3,-1,0.7,0.9}', %[1]s, %[2]s, %d)", v, r.query(r.IntN(3)), r.IntN(64)),
		f("ts_rank_cd(%s, %s), ts_rank_cd('{0.3,-1,0.7,0.9}', %[1]s, %[2]s, %d)", v, q, r.IntN(64)),
		f("%s || %s, %[1]s < %[2]s, setweight(%[1]s, 'B', '{a,c}'), ts_filter(%[1]s, '{a,d}'), ts_delete(%[1]s, 'ab')", v, other),
		f("%s < %s, %[1]s = %[2]s, %[1]s @> %[2]s, %[1]s <-> !!%[2]s", r.query(1), r.query(1)),
		f("ts_rewrite(%s, %s, %s)", r.query(2), r.query(r.IntN(2)), r.pick("''", "'x'", "'x | y'", "'x & a'")),
		f("ts_headline('english', %s, %s, %s)", r.prose(60), r.wordQuery(r.IntN(3)), options),
		f("to_tsvector('english', %s), ts_headline('english', %[1]s, %s), jsonb_to_tsvector('english', %[1]s::jsonb, '%[3]s')",
			json, r.wordQuery(1), r.pick(`"all"`, `["key", "numeric"]`, `["Boolean", "string"]`, "[]", `"other"`)),
	}
}

func TestTextSearchAgreesWithPostgres(t *testing.T) {
	t.Parallel()
	ours := newSQLClient(t, openServer(t, nil).URL("postgres"))
	theirs := newSQLClient(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"))
	inputs := searchInputs{rand.New(rand.NewPCG(1, 2))}
	for range *searchRounds {
		for _, call := range inputs.calls() {
			if got, want := outcomeOf(ours, "SELECT "+call), outcomeOf(theirs, "SELECT "+call); got != want {
				t.Errorf("SELECT %s\n got: %s\nwant: %s", call, got, want)
			}
		}
	}
}
