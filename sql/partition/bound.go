// Package partition decides which partition of a table a row belongs to, and which
// partitions a condition can reach. It knows bounds and types, and nothing of the catalog.
// It is not offered as API.
package partition

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Strategy is how a table is divided, under PostgreSQL's letters.
type Strategy byte

// The strategies.
const (
	Range Strategy = 'r'
	List  Strategy = 'l'
	Hash  Strategy = 'h'
)

// String is the strategy's name in lower case.
func (s Strategy) String() string {
	return map[Strategy]string{Range: "range", List: "list", Hash: "hash"}[s]
}

// Bound says which rows a partition holds. Only the fields of one strategy, or Default, are set.
// Its JSON form is stored.
type Bound struct {
	Default bool `json:"default,omitempty"`

	From []Limit `json:"from,omitempty"` // inclusive, one for each key column
	To   []Limit `json:"to,omitempty"`   // exclusive

	In []vector.Value `json:"in,omitempty"` // may hold NULL

	Modulus   int `json:"modulus,omitempty"`
	Remainder int `json:"remainder,omitempty"`
}

// Limit is one column of one end of a range.
type Limit struct {
	Infinite Infinity     `json:"infinite,omitempty"`
	Value    vector.Value `json:"value,omitzero"` // if not Infinite
}

// Infinity is MINVALUE or MAXVALUE, or zero for neither.
type Infinity int8

// The limits below and above every value.
const (
	MinValue Infinity = -1
	MaxValue Infinity = 1
)

// String is the keyword.
func (i Infinity) String() string {
	return map[Infinity]string{MinValue: "MINVALUE", MaxValue: "MAXVALUE"}[i]
}

// SQL spells the bound as pg_get_expr does: FOR VALUES ..., or DEFAULT.
func (b Bound) SQL(keyTypes []types.Type, f *types.Format) string {
	switch {
	case b.Default:
		return "DEFAULT"
	case len(b.From) > 0:
		return "FOR VALUES FROM " + spellLimits(b.From, keyTypes, f) + " TO " + spellLimits(b.To, keyTypes, f)
	case len(b.In) > 0:
		values := make([]string, len(b.In))
		for i, v := range b.In {
			values[i] = spellValue(v, keyTypes[0], f)
		}
		return "FOR VALUES IN (" + strings.Join(values, ", ") + ")"
	}
	return fmt.Sprintf("FOR VALUES WITH (modulus %d, remainder %d)", b.Modulus, b.Remainder)
}

func spellLimits(limits []Limit, keyTypes []types.Type, f *types.Format) string {
	words := make([]string, len(limits))
	for c, limit := range limits {
		words[c] = limit.Infinite.String()
		if limit.Infinite == 0 {
			words[c] = spellValue(limit.Value, keyTypes[c], f)
		}
	}
	return "(" + strings.Join(words, ", ") + ")"
}

// spellValue leaves unquoted only what would be read back as a literal of the same type.
func spellValue(v vector.Value, t types.Type, f *types.Format) string {
	if v.Null {
		return "NULL"
	}
	text := string(t.AppendText(nil, v, f))
	switch {
	case t.Is(types.Bool):
		return fmt.Sprint(v.True())
	case t.Name == "int4" && v.Word >= 0, t.Name == "numeric" && text[0] != '-' && strings.Contains(text, "."):
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
