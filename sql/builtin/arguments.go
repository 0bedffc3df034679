package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// WordOr returns the word of an optional argument.
func WordOr(args []vector.Value, i int, missing int64) int64 {
	if i < len(args) {
		return args[i].Word
	}
	return missing
}

// TextOr returns an optional argument. The string lasts no longer than args.
func TextOr(args []vector.Value, i int, missing string) string {
	if i < len(args) {
		return args[i].Text()
	}
	return missing
}

// IsNull reports whether a value is NULL.
func IsNull(v vector.Value) bool { return v.Null }

// ReadOrEmpty takes NULL as an empty array.
func ReadOrEmpty(v vector.Value) types.Array {
	if v.Null {
		return types.Array{}
	}
	return types.ReadArray(v)
}

// LastParsed remembers what an argument meant, since it is nearly always the same in every row.
type LastParsed[T any] struct {
	text  string
	value T
	valid bool
}

// Get parses text, unless it is the same as last time.
func (l *LastParsed[T]) Get(text []byte, parse func(string) (T, error)) (T, error) {
	var err error
	if !l.valid || l.text != string(text) {
		l.text = string(text)
		l.value, err = parse(l.text)
		l.valid = err == nil
	}
	return l.value, err
}
