package parser

import (
	"maps"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Keyword is a word that the grammar knows.
type Keyword struct {
	Word string
	// Category is U if it is unreserved, C if it can name only a column, T if only a type or a function, and R if it is reserved.
	Category byte
	// BareLabel is set if it can name a result column without AS.
	BareLabel bool
}

// Keywords lists the keywords in order. The caller must not change the list.
func Keywords() []Keyword { return keywords() }

// keywords asks the grammar where each of its tokens may stand.
var keywords = sync.OnceValue(func() (all []Keyword) {
	accepts := func(text string) bool {
		_, err := Parse(text)
		return err == nil
	}
	for _, token := range slices.Sorted(maps.Keys(pg.Token_value)) {
		number := pg.Token(pg.Token_value[token])
		if number < pg.Token_ABORT_P || number > pg.Token_ZONE {
			continue
		}
		k := Keyword{Word: strings.ToLower(strings.TrimSuffix(token, "_P")), Category: 'R'}
		switch column, function := accepts("CREATE TABLE "+k.Word+" ()"), accepts("CREATE FUNCTION "+k.Word+"() RETURNS int"); {
		case column && function:
			k.Category = 'U'
		case column:
			k.Category = 'C'
		case function:
			k.Category = 'T'
		}
		if parsed, err := Parse("SELECT 1 " + k.Word); err == nil {
			k.BareLabel = parsed[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Name != ""
		}
		all = append(all, k)
	}
	slices.SortFunc(all, func(a, b Keyword) int { return strings.Compare(a.Word, b.Word) })
	return all
})
