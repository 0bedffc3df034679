package analysis

import (
	"bytes"
	"testing"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/textsearch/dictionary"
	"github.com/tributarydb/tributary/sql/textsearch/token"
	"github.com/tributarydb/tributary/sql/types"
)

func FuzzAnalyze(f *testing.F) {
	for i, seed := range []string{
		"", "The fat cats' well-known rats", `"sad cat" or -fat (rat`, "a:*B <2> !(the | 'b c') & d", "me@example.org http://a.org:80/b?c=1 ~/a/../b.c",
		`<a href="x\"y">&amp;</a><script>x</script><!-- c -->`, "-1.2.3 +4e-5 6.7 1a-2b", "Häuser красивые كتابهم kitapları புத்தகங்கள்",
	} {
		f.Add(seed, "MaxWords=4, MinWords=2, MaxFragments=2", uint8(i))
		f.Add(seed, `StartSel='[', "stopsel" = "]" MaxWords=3, MinWords=1`, uint8(i+8))
	}
	c := catalog.New()
	var analyzers []*Analyzer
	for _, o := range dictionary.BuiltIn() {
		c = c.Put(o)
	}
	for _, configuration := range catalog.Referrers[*catalog.SearchConfiguration](c, catalog.SystemSchema) {
		if a, err := New(c, configuration.OID); err == nil {
			analyzers = append(analyzers, a)
		}
	}
	f.Fuzz(func(t *testing.T, input, list string, language uint8) {
		text, a := []byte(input), analyzers[int(language)%len(analyzers)]
		if types.CheckEncoding([]byte(input+" "+list)) != nil {
			return
		}
		checkTokens(t, text)
		d := a.NewDocument()
		if err := d.Add(t.Context(), text, false); err != nil {
			t.Skip(err)
		}
		v, _ := d.Vector()
		if again, err := textsearch.ParseVector(v.AppendText(nil)); err != nil || !bytes.Equal(again, v) {
			t.Errorf("the vector %s does not survive (error: %v)", v.AppendText(nil), err)
		}
		for _, parse := range []func([]byte, textsearch.Normalize) (*textsearch.Query, error){textsearch.ParseQuery, textsearch.ParseWebSearch} {
			q, err := parse(text, a.Normalize(t.Context()))
			if pgerr.Is(err, pgerr.InternalError) {
				t.Fatal(err)
			}
			spelled := q.AppendText(nil)
			if again, err := textsearch.ParseQuery(spelled, textsearch.Verbatim); err != nil || !bytes.Equal(again.AppendText(nil), spelled) {
				t.Errorf("the query %s does not survive (error: %v)", spelled, err)
			}
			if options, invalid := ParseHeadlineOptions(list); invalid == nil {
				if _, err := a.Headline(t.Context(), text, q, options, func(int64) error { return nil }); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func checkTokens(t *testing.T, text []byte) {
	var spelled []byte
	for kind, part := range token.All(text) {
		if !kind.HasParts() {
			spelled = append(spelled, part...)
		}
	}
	if !bytes.Equal(spelled, text) {
		t.Errorf("the tokens of %q spell %q", text, spelled)
	}
}
