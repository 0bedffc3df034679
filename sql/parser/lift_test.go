package parser

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	pg_query "github.com/pganalyze/pg_query_go/v5"
)

func TestLiftTakesOutLiterals(t *testing.T) {
	const text = `select a1, "b'2", -7, 2147483648, 9223372036854775808, .5e-3 /* 1 /* '2 */ */, 'it''s'; -- 3`
	key, literals, ok := Lift(nil, nil, text)
	if want := "select a1, \"b'2\", -\xf8, \xf9, \xfa, \xfa /* 1 /* '2 */ */, \xfb; -- 3"; !ok || string(key) != want {
		t.Fatalf("got %q, %v", key, ok)
	}
	for i, want := range []string{"7", "2147483648", "9223372036854775808", ".5e-3", "it's"} {
		if got := literals[i].Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Lift(key[:0], literals[:0], text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestLiftGivesUpWhenUnsure(t *testing.T) {
	for _, text := range []string{"\x00", "'\xff'", "E'a'", "u&'a'", `U&"a"`, "b'1'", "X'1'", "n'a'", "$$a$$", "$1", "'a' --\n'b'",
		"0x1f", "1_000", "1a", "1e", "1..2", "'a", `"a`, "/* /* */", "select 1; select 2"} {
		if key, literals, ok := Lift(nil, nil, text); ok || len(key)+len(literals) != 0 {
			t.Errorf("%q: got %q, %v", text, key, ok)
		}
	}
}

func TestLiftAgreesWithScanner(t *testing.T) {
	pieces := strings.Split(`a|e|E|u|x|é|_|$|&|'|'|''|'s'|"|"q"|0|12|2147483647|3000000000|99999999999999999999|.|.|+|-|--|/|*|/*|*/| | |`+"\n|\r"+`|;|,|(|\|:|=|in`, "|")
	random := rand.New(rand.NewPCG(1, 2))
	lifted := 0
	for range 50000 {
		text := ""
		for range 1 + random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		lifted += checkLift(t, text)
	}
	if lifted < 1000 {
		t.Errorf("only %d literals were lifted", lifted)
	}
}

func FuzzLift(f *testing.F) {
	f.Add(`select a1, "b'2", -7, 2147483648, .5e-3 /* 1 /* '2 */ */, 'it''s'; -- 3`)
	f.Add("select E'a', u&'b', $$c$$, $1, 'd'\n'e', 0x1f, 1_0, 1..2")
	f.Fuzz(func(t *testing.T, text string) { checkLift(t, text) })
}

// checkLift holds that lifted literals are exactly the scanner's, and that other values leave the tokens as they were.
// It returns their number.
func checkLift(t *testing.T, text string) int {
	key, literals, ok := Lift(nil, nil, text)
	if !ok {
		return 0
	}
	tokens, want, err := scanLiterals(text)
	// No text with such a key parses.
	if err != nil && (strings.Contains(err.Error(), "zero-length delimited identifier") || strings.Contains(err.Error(), "operator too long")) {
		return 0
	}
	if err != nil || !slices.Equal(literals, want) {
		t.Fatalf("%q: got %v, want %v, %v", text, literals, want, err)
	}
	others := [...]string{Int4Literal: "5", Int8Literal: "5000000000", NumericLiteral: ".25", StringLiteral: `'--''/*\'`}
	other := text
	for _, l := range slices.Backward(literals) {
		other = other[:l.Start] + others[l.Class] + other[l.End:]
	}
	if otherKey, _, _ := Lift(nil, nil, other); string(otherKey) == string(key) {
		if otherTokens, _, err := scanLiterals(other); err != nil || !slices.Equal(tokens, otherTokens) {
			t.Fatalf("%q and %q share a key: %v", text, other, err)
		}
	}
	return len(literals)
}

func scanLiterals(text string) (tokens []pg_query.Token, literals []Literal, err error) {
	scan, err := pg_query.Scan(text)
	for _, token := range scan.GetTokens() {
		tokens = append(tokens, token.Token)
		literal := Literal{Start: token.Start, End: token.End}
		switch token.Token {
		case pg_query.Token_ICONST:
			literal.Class = Int4Literal
		case pg_query.Token_FCONST:
			literal.Class = Int8Literal
			if _, err := strconv.ParseInt(text[token.Start:token.End], 10, 64); err != nil {
				literal.Class = NumericLiteral
			}
		case pg_query.Token_SCONST:
			literal.Class = StringLiteral
		default:
			continue
		}
		literals = append(literals, literal)
	}
	return tokens, literals, err
}

func BenchmarkLift(b *testing.B) {
	var key []byte
	var literals []Literal
	for b.Loop() {
		key, literals, _ = Lift(key[:0], literals[:0], "SELECT abalance FROM pgbench_accounts WHERE aid = 123456;")
	}
}
