package parser

import "testing"

func TestNormalize(t *testing.T) {
	for _, c := range []struct {
		text, want string
		utility    bool
	}{
		{text: "SELECT a - 1, -2.5e+3, b*-.5, 0x1F FROM t1 WHERE c = $2 AND -3 < d", want: "SELECT a - $3, $4, b*$5, $6 FROM t1 WHERE c = $2 AND $7 < d"},
		{text: `SELECT 'it''s', E'\'', $x$ $$ ' $x$, U&'a', x'1F', "it's 1"`, want: `SELECT $1, $2, $3, $4, $5, "it's 1"`},
		{text: "SELECT E'a'\n'\\'b' /* it's 1 */, 2 -- '\n", want: "SELECT $1 /* it's 1 */, $2 -- '\n"},
		{text: "SELECT true, NULL, a IS NOT NULL, b IS true, 1::numeric(9, 2)", want: "SELECT $1, $2, a IS NOT NULL, b IS true, $3::numeric(9, 2)"},
		{text: "SELECT a, 1 FROM t GROUP BY 1, f(a, 2), 2 ORDER BY 1 + a, 2 DESC LIMIT 3", want: "SELECT a, $1 FROM t GROUP BY 1, f(a, $2), 2 ORDER BY $3 + a, 2 DESC LIMIT $4"},
		{text: "ALTER ROLE r CONNECTION LIMIT 5 PASSWORD 'secret'", want: "ALTER ROLE r CONNECTION LIMIT 5 PASSWORD $1", utility: true},
	} {
		if got := Normalize(c.text, c.utility, 1000); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
	if got := Normalize("SELECT 'secret', é", false, 12); got != "SELECT $1, " {
		t.Errorf("cut short, it is %q", got)
	}
}

func TestFingerprint(t *testing.T) {
	const text = "SELECT a, b FROM t WHERE c = 1 ORDER BY 1"
	for other, same := range map[string]bool{
		"select A,b /* why */ from t where c=-70 order by 1": true,
		"SELECT a, b FROM t WHERE c = 1 ORDER BY 2":          false,
		`SELECT "A", b FROM t WHERE c = 1 ORDER BY 1`:        false,
		"SELECT a, b FROM t WHERE c > 1 ORDER BY 1":          false,
	} {
		if (Fingerprint(text, false) == Fingerprint(other, false)) != same {
			t.Errorf("%s: want the same fingerprint: %t", other, same)
		}
	}
}
