package dictionary

import (
	"strings"
	"sync"

	"github.com/blevesearch/bleve/v2/analysis/lang/da"
	"github.com/blevesearch/bleve/v2/analysis/lang/de"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/es"
	"github.com/blevesearch/bleve/v2/analysis/lang/fi"
	"github.com/blevesearch/bleve/v2/analysis/lang/fr"
	"github.com/blevesearch/bleve/v2/analysis/lang/hu"
	"github.com/blevesearch/bleve/v2/analysis/lang/it"
	"github.com/blevesearch/bleve/v2/analysis/lang/nl"
	"github.com/blevesearch/bleve/v2/analysis/lang/no"
	"github.com/blevesearch/bleve/v2/analysis/lang/pt"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/bleve/v2/analysis/lang/sv"
	"github.com/blevesearch/bleve/v2/analysis/lang/tr"
)

// stopLists has the library's lists, by name. Where PostgreSQL's answers differ by a few words, those are taken out or put in.
var stopLists = map[string]func() map[string]bool{
	"danish": stopList(da.DanishStopWords, "", ""),
	"dutch":  stopList(nl.DutchStopWords, "", ""),
	"english": stopList(en.EnglishStopWords,
		"cannot could ought would",
		"can don just now s t will"),
	"finnish": stopList(fi.FinnishStopWords, "", ""),
	"french": stopList(fr.FrenchStopWords,
		"ceci cela celà cet cette ici ils les leurs quel quelle quelles quels sans soi",
		"ayante ayantes ayants étante étantes étants"),
	"german":     stopList(de.GermanStopWords, "", ""),
	"hungarian":  stopList(hu.HungarianStopWords, "", ""),
	"italian":    stopList(it.ItalianStopWords, "", ""),
	"norwegian":  stopList(no.NorwegianStopWords, "", ""),
	"portuguese": stopList(pt.PortugueseStopWords, "", ""),
	"russian": stopList(ru.RussianStopWords,
		"говорил жизнь кажется сегодня сказал сказала сказать человек",
		""),
	"spanish": stopList(es.SpanishStopWords,
		"sido siendo vosotras vosotros",
		"sentid sentida sentidas sentido sentidos siente sintiendo vosostras vosostros"),
	"swedish": stopList(sv.SwedishStopWords, "", ""),
	"turkish": stopList(tr.TurkishStopWords, "", ""),
}

// stopList reads one when it is first used. It leaves out contractions, which are never one token.
func stopList(list []byte, without, with string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		words := map[string]bool{}
		for line := range strings.Lines(with + "\n" + string(list)) {
			if comment := strings.IndexAny(line, "|#"); comment >= 0 {
				line = line[:comment]
			}
			for word := range strings.FieldsSeq(line) {
				words[word] = !strings.Contains(word, "'")
			}
		}
		for word := range strings.FieldsSeq(without) {
			delete(words, word)
		}
		return words
	})
}

// HasStopWords reports whether there is a list of that name.
func HasStopWords(name string) bool { return stopLists[name] != nil }
