// Package analysis applies a text search configuration to texts, for their vectors, their queries and their headlines.
// It is not offered as API.
package analysis

import (
	"context"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/textsearch/dictionary"
	"github.com/tributarydb/tributary/sql/textsearch/token"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// Analyzer is a configuration that is ready for use, by one goroutine.
type Analyzer struct {
	// Notice, if set, is told of each token that is too long to be indexed.
	Notice func(*pgerr.Error)
	chains [token.Last + 1][]link
	// recent has what was made of the last tokens, since most words of a text are few, and stemming is slow.
	recent map[string]reading
}

type link struct {
	oid    types.OID
	lookUp dictionary.Dictionary
}

// Reading is what a configuration makes of a token.
type Reading struct {
	// Lexeme must not be changed.
	Lexeme  []byte
	Verdict dictionary.Verdict
	// Dictionary is the one that knew it, or 0.
	Dictionary types.OID
}

type reading struct {
	Reading
	of token.Type
}

// New readies a configuration.
func New(c *catalog.Catalog, configuration types.OID) (*Analyzer, error) {
	found := catalog.Get[*catalog.SearchConfiguration](c, configuration)
	if found == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, "text search configuration with OID %d does not exist", configuration)
	}
	a, made := &Analyzer{recent: map[string]reading{}}, map[types.OID]dictionary.Dictionary{}
	for t, chain := range found.Mappings {
		for _, oid := range chain {
			if made[oid] == nil {
				var err error
				if made[oid], err = dictionary.New(catalog.Get[*catalog.SearchDictionary](c, oid)); err != nil {
					return nil, err
				}
			}
			a.chains[t] = append(a.chains[t], link{oid, made[oid]})
		}
	}
	return a, nil
}

var maxRecent = threshold.Of(1<<13, 2)

const longestRecent = 32

// Read asks the dictionaries for a type of token in turn, until one knows it.
func (a *Analyzer) Read(t token.Type, text []byte) Reading {
	if len(a.chains[t]) == 0 {
		return Reading{}
	} else if r := a.recent[string(text)]; r.of == t {
		return r.Reading
	}
	r, filtered := Reading{}, text
	for _, link := range a.chains[t] {
		if lexeme, verdict := link.lookUp(filtered); verdict == dictionary.Filtered {
			filtered = lexeme
		} else if verdict != dictionary.Unknown {
			r = Reading{lexeme, verdict, link.oid}
			break
		}
	}
	if len(a.recent) == maxRecent {
		clear(a.recent)
	}
	if len(text) <= longestRecent {
		a.recent[string(text)] = reading{r, t}
	}
	return r
}

// First returns what the first dictionary to know or to change a token makes of it.
func (a *Analyzer) First(t token.Type, text []byte) Reading {
	for _, link := range a.chains[t] {
		if lexeme, verdict := link.lookUp(text); verdict != dictionary.Unknown {
			return Reading{lexeme, verdict, link.oid}
		}
	}
	return Reading{}
}

var noticeLongWord = pgerr.New(pgerr.ProgramLimitExceeded, "word is too long to be indexed").WithSeverity(pgerr.SeverityNotice).
	WithDetail("Words longer than %d characters are ignored.", textsearch.MaxLexemeBytes+1)

// scan passes on each token of a text, with its word if it has one. place counts the words, stop words included.
func (a *Analyzer) scan(ctx context.Context, text []byte, place *int, visit func(token.Type, []byte, textsearch.Word) error) error {
	for t, text := range token.All(text) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		r := Reading{}
		if len(text) <= textsearch.MaxLexemeBytes {
			r = a.Read(t, text)
		}
		if max(len(text), len(r.Lexeme)) > textsearch.MaxLexemeBytes {
			if a.Notice != nil {
				a.Notice(noticeLongWord)
			}
			continue
		}
		if r.Verdict != dictionary.Unknown {
			*place++
		}
		if err := visit(t, text, textsearch.Word{Lexeme: r.Lexeme, Place: min(*place, textsearch.MaxPlace)}); err != nil {
			return err
		}
	}
	return nil
}

// Normalize returns the function that reads the operands of queries.
func (a *Analyzer) Normalize(ctx context.Context) textsearch.Normalize {
	return func(text []byte, yield func(textsearch.Word) error) error {
		return a.scan(ctx, text, new(int), func(_ token.Type, _ []byte, w textsearch.Word) error {
			if w.Lexeme == nil {
				return nil
			}
			return yield(w)
		})
	}
}
