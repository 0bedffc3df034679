package extension_test

import (
	"bytes"
	"slices"
	"testing"

	_ "github.com/tributarydb/tributary/sql/builtin/all"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// FuzzInput gives every extension's types the same bytes, as text and as binary. What one accepts must survive both forms.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{
		"", "É", `a=>1, "b\""=>NULL`, "a.b_c.d-e", "*{1,2}.!a|b*@%{,3}", "!(a | b* | c) & d@", "{a.b,NULL}", "\x01a.b",
		"\x00\x00\x00\x02\x00\x00\x00\x01b\xff\xff\xff\xff\x00\x00\x00\x01a\x00\x00\x00\x01c",
	} {
		f.Add([]byte(seed))
	}
	var all []types.Type
	for _, e := range extension.All() {
		all = append(all, types.OfExtension(e.Name)...)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, typ := range all {
			check := func(v vector.Value, err error) {
				if err != nil {
					if pgerr.Is(err, pgerr.InternalError) {
						t.Fatalf("%s: %v", typ.Name, err)
					}
					return
				}
				text := typ.AppendText(nil, v, nil)
				again, err := typ.ParseText(slices.Clone(text), nil)
				if err == nil {
					again, err = typ.ParseBinary(typ.AppendBinary(nil, again))
				}
				if err != nil || !bytes.Equal(typ.AppendText(nil, again, nil), text) {
					t.Errorf("%s: %q became %q, which does not survive (error: %v)", typ.Name, input, text, err)
				}
			}
			if types.CheckEncoding(input) == nil {
				check(typ.ParseText(slices.Clone(input), nil))
			}
			check(typ.ParseBinary(slices.Clone(input)))
		}
	})
}
