package hint

import (
	"math"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Column has the parameters of a column.
var Column = Set{"n_distinct": {float, -1, math.MaxFloat64}, "n_distinct_inherited": {float, -1, math.MaxFloat64}}

// Storage returns the letter for a column's STORAGE, or 0 for the default.
func Storage(word string, t types.Type) (byte, error) {
	letter, known := map[string]byte{"": 0, "default": 0, "plain": 'p', "external": 'e', "extended": 'x', "main": 'm'}[strings.ToLower(word)]
	switch {
	case !known:
		return 0, errParameter(`invalid storage type "%s"`, word)
	case letter != 0 && letter != 'p' && t.Size != -1:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "column data type %s can only have storage PLAIN", t)
	}
	return letter, nil
}

// Compression returns the letter for a column's COMPRESSION, or 0 for the default.
func Compression(word string, t types.Type) (byte, error) {
	switch {
	case word == "" || word == "default":
		return 0, nil
	case t.Size != -1:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "column data type %s does not support compression", t)
	case word != "pglz" && word != "lz4":
		return 0, errParameter(`invalid compression method "%s"`, word)
	}
	return word[0], nil
}
