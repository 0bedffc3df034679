package analysis

import (
	"context"

	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/textsearch/token"
)

// Document gathers the words of one or more texts.
type Document struct {
	analyzer *Analyzer
	entries  []textsearch.Entry
	numbers  map[string]int
	place    int
	size     int
}

// NewDocument returns an empty one.
func (a *Analyzer) NewDocument() *Document { return &Document{analyzer: a, numbers: map[string]int{}} }

// maxOccurrences is how many of one lexeme's are kept.
const maxOccurrences = 255

// Add appends a text. With apart, no phrase goes on from its last word to the next text.
func (d *Document) Add(ctx context.Context, text []byte, apart bool) error {
	hasWords := false
	err := d.analyzer.scan(ctx, text, &d.place, func(_ token.Type, _ []byte, w textsearch.Word) error {
		if w.Lexeme == nil {
			return nil
		}
		number, known := d.numbers[string(w.Lexeme)]
		if hasWords = true; !known {
			number, d.size = len(d.entries), d.size+len(w.Lexeme)
			d.numbers[string(w.Lexeme)], d.entries = number, append(d.entries, textsearch.Entry{Lexeme: w.Lexeme})
		}
		if e := &d.entries[number]; len(e.Positions) < maxOccurrences && (!known || e.Positions[len(e.Positions)-1].Place() != w.Place) {
			e.Positions = append(e.Positions, textsearch.At(w.Place, 0))
		}
		if d.size > textsearch.MaxBytes {
			return textsearch.ErrVectorTooLong(d.size)
		}
		return nil
	})
	if apart && hasWords {
		d.place++
	}
	return err
}

// Vector ends the document.
func (d *Document) Vector() (textsearch.Vector, error) { return textsearch.NewVector(d.entries) }
