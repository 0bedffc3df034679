package regex

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/tributarydb/tributary/sql/threshold"
)

// Package regexp takes up to the length of the text times that of the pattern, and can be stopped only through its input.
// Reading by runes is slower, so it is kept for searches that could take more than longSearch steps.
var longSearch = threshold.Of(1<<28, 4) // weight bounds the steps that a pattern takes for each character. Package regexp unrolls at most 1,000 counted repeats.
func weight(source string) int {
	if strings.Contains(source, "{") {
		return 1000 * len(source)
	}
	return len(source)
}

// Heed makes searches give up once ctx has ended, which Err then reports.
func (r *Regex) Heed(ctx context.Context) {
	r.ctx = ctx
	if r.slow != nil {
		r.slow.ctx = ctx
	}
}

// interruptible returns nil if a search of text is sure to be short.
func (r *Regex) interruptible(text []byte) io.RuneReader {
	if len(text)*r.weight < longSearch {
		return nil
	}
	return heedingReader{r.ctx, bytes.NewReader(text)}
}

type heedingReader struct {
	ctx  context.Context
	text *bytes.Reader
}

func (h heedingReader) ReadRune() (rune, int, error) {
	if err := h.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return h.text.ReadRune()
}
