package parser

import (
	"strings"
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func TestStatementsKeepTheirSource(t *testing.T) {
	const text = " select 'é' ;;\n select 2\n"
	statements, err := Parse(text)
	if err != nil || len(statements) != 2 {
		t.Fatalf("got %v, %v", statements, err)
	}
	for i, want := range []string{"select 'é'", "select 2"} {
		if s := statements[i]; s.Text != want || s.Offset != strings.Index(text, want) {
			t.Errorf("got %q at %d, want %q", s.Text, s.Offset, want)
		}
	}
}

func TestErrorsHaveCodesAndByteOffsets(t *testing.T) {
	for _, c := range []struct {
		text   string
		code   pgerr.Code
		offset int
	}{
		{"delete from t\x00 where a = 1", pgerr.CharacterNotInRepertoire, 0},
		{"select 1 -- \xff", pgerr.CharacterNotInRepertoire, 0},
		{`select E'\xff'`, pgerr.CharacterNotInRepertoire, 0},
		{`select E'\u12'`, pgerr.InvalidEscapeSequence, 10},
		{"select 'éé' from from", pgerr.SyntaxError, 20},
		{"select 1 +", pgerr.SyntaxError, 11},
		{"select 1 'not supported'", pgerr.SyntaxError, 10},
		{"select 1::float(99)", pgerr.InvalidParameterValue, 17},
		{"select f() over (rows unbounded following)", pgerr.WindowingError, 23},
		{"create table t (a int references u match partial)", pgerr.FeatureNotSupported, 36},
	} {
		_, err := Parse(c.text)
		if e := pgerr.From(err); e.Code != c.code || e.Offset != c.offset {
			t.Errorf("%q: got %s at %d (%v), want %s at %d", c.text, e.Code, e.Offset, err, c.code, c.offset)
		}
	}
}

func TestDeepStatementsAreRefusedNotFatal(t *testing.T) {
	if err := CheckStack(); err != nil {
		t.Fatal(err)
	}
	for _, shape := range []struct{ head, open, middle, close string }{
		{"select 1", "+1", "", ""},
		{"select 1", "::int", "", ""},
		{"select 1", "+f(1,2)", "", ""},
		{"select 1", " is null", "", ""},
		{"select 'a'", ` collate "C"`, "", ""},
		{"select 1,2", " union all select 1,2", "", ""},
		{"select from t", " cross join t", "", ""},
		{"select from t", " join t using (a,b)", "", ""},
		{"select ", "not ", "true", ""},
		{"select ", "(", "1", ")"},
		{"select ", "(select ", "1", ")"},
		{"select ", "array[1,", "1", "]"},
		{"select ", "case when a then ", "1", " end"},
		{"select 1", " between 1 and 2 is true", "", ""},
		{"select case when 1", "+t.when+t.end+t./**/and+t.or", " then 1 end", ""},
		{"select 1", " union select 1 case" + strings.Repeat(" union select 1", 8) + " end", "", ""},
		{"select ", "a or b and (", "1", ")"},
	} {
		for _, n := range []int{100, 990, 1990, 3990, 20000} {
			_, err := Parse(shape.head + strings.Repeat(shape.open, n) + shape.middle + strings.Repeat(shape.close, n))
			if refused := pgerr.Is(err, pgerr.StatementTooComplex); err != nil && !refused || n == 100 && refused || n == 20000 && !refused {
				t.Errorf("%q repeated %d times: %v", shape.open, n, err)
			}
		}
	}
}

func TestLongFlatTextsParse(t *testing.T) {
	for _, text := range []string{
		"select a in (0" + strings.Repeat(",-1", 100000) + ")",
		"insert into t values (0)" + strings.Repeat(",(1,'a'::text,null)", 10000),
		strings.Repeat("select from a join b on true;", 5000),
		"select case" + strings.Repeat(" when a = 1 and b between 1 and 2 then 1 + 1", 10000) + " end",
		"select a = 0" + strings.Repeat(" or a = 1 and b is null", 10000),
	} {
		if _, err := Parse(text); err != nil {
			t.Errorf("%.30s: %v", text, err)
		}
	}
}
