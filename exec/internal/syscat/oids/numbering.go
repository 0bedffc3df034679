// Package oids keeps the OIDs of built-in objects.
package oids

import (
	_ "embed"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/types"
)

// Users' views, defaults and columns store the OIDs of built-in objects, so each keeps its own for good.
// A line of these lists is an OID and the object's key.
var (
	//go:embed routines.txt
	Routines string
	//go:embed views.txt
	Views string
	//go:embed row_types.txt
	RowTypes string
)

// Numbering gives out the OIDs of one list.
type Numbering struct {
	Listed map[string]types.OID
	last   types.OID
}

// NewNumbering takes a list whose OIDs are all above base.
func NewNumbering(list string, base types.OID) *Numbering {
	n := &Numbering{Listed: map[string]types.OID{}, last: base}
	for line := range strings.Lines(list) {
		number, key, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, _ := strconv.Atoi(number)
		n.Listed[key], n.last = types.OID(id), max(n.last, types.OID(id))
	}
	return n
}

// Take returns an object's OID. One that is not listed yet gets the next that is free.
func (n *Numbering) Take(key string) types.OID {
	if id, listed := n.Listed[key]; listed {
		return id
	}
	n.last++
	return n.last
}
