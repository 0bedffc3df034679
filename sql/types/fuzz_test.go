package types

import (
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// FuzzInput gives every type the same bytes, as text and as binary. What it accepts must survive both forms.
func FuzzInput(f *testing.F) {
	seeds := []string{
		"", "-12", "1.5e3", "NaN", "t", `\x00ff`, "2020-02-29 12:34:56.789+05:30", "4713-01-01 BC", "12:00 pm PST", "1 year -2 days 03:04:05", "P1Y2M3DT4H",
		`{"a": [1, null, "\u00e9"]}`, `[0:1]={"a b",NULL}`, "{{1,2},{3,4}}", "[1,5)", "(1,2)", "10.0.0.0/8", "::1", `$.a[*] ? (@ > 1)`,
		"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "\x00\x00\x00\x01", "\x00\x00\x00\x00\x00\x00\x00\x01", "\x00\x01\x00\x00\x00\x00\x00\x02\x00\x07",
		"\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x17\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x04\x00\x00\x00\x09",
		"\x00\x00\x00\x02\x00\x00\x00\x17\x00\x00\x00\x04\x00\x00\x00\x09\x00\x00\x00\x19\xff\xff\xff\xff", `{"(1,a)"}`,
		"b101", "x1F", "08:00:2b:01:02:03", "0800.2b01.0203.0405", "($1,234.567)",
		`'it''s':1A,16384 b\ c a:2*`, "!(a:*AB <-> 'b c') <2> d | e & !!f",
	}
	format := &Format{ExtraFloatDigits: 1}
	all := slices.DeleteFunc(Builtins(), func(t Type) bool {
		return t.Codec == nil || t.Category == CategoryPseudo || t.Category == CategoryComposite || t.Elem != nil && t.Element().IsRow()
	})
	enum := NewEnum(20000, 20001, "mood", []Label{{Name: "t", Rank: 1}, {Name: "NaN", Rank: 2}}, nil)
	row := NewComposite(20002, 20003, "pair", []Field{{Name: "a", Type: Int4, ID: 1}, {Name: "b", Type: Text, ID: 2}})
	for _, typ := range []Type{enum, row} {
		array, _ := ArrayOf(typ)
		all = append(all, typ, array)
	}
	// Random bytes seldom make a binary form, so each type's own are seeds too.
	for _, seed := range seeds {
		f.Add([]byte(seed))
		for _, typ := range all {
			if CheckEncoding([]byte(seed)) != nil || typ.Category == CategoryString {
				continue
			}
			if v, err := typ.ParseText([]byte(seed), format); err == nil {
				f.Add(typ.AppendBinary(nil, v))
			}
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, typ := range all {
			check := func(form string, v vector.Value, err error) {
				if err != nil {
					if pgerr.Is(err, pgerr.InternalError) {
						t.Fatalf("%s as %s: %v", typ.Name, form, err)
					}
					return
				}
				text := typ.AppendText(nil, v, format)
				again, err := typ.ParseText(slices.Clone(text), format)
				if err == nil {
					again, err = typ.ParseBinary(typ.AppendBinary(nil, again))
				}
				if err != nil && !pgerr.Is(err, pgerr.FeatureNotSupported) || err == nil && string(typ.AppendText(nil, again, format)) != string(text) {
					t.Errorf("%s as %s: %q became %q, which does not survive (error: %v)", typ.Name, form, input, text, err)
				}
			}
			if CheckEncoding(input) == nil {
				v, err := typ.ParseText(slices.Clone(input), format)
				check("text", v, err)
			}
			v, err := typ.ParseBinary(slices.Clone(input))
			check("binary", v, err)
		}
	})
}
