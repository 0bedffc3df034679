package syscat

import (
	_ "embed"
	"strconv"
	"strings"
)

// Users' views, defaults and columns store the OIDs of built-in objects, so each keeps its own for good.
// A line of these lists is an OID and the object's key.
var (
	//go:embed oids/routines.txt
	routineOIDs string
	//go:embed oids/views.txt
	viewOIDs string
	//go:embed oids/row_types.txt
	rowTypeOIDs string
)

// numbering gives out the OIDs of one list.
type numbering struct {
	listed map[string]oid
	last   oid
}

// newNumbering takes a list whose OIDs are all above base.
func newNumbering(list string, base oid) *numbering {
	n := &numbering{listed: map[string]oid{}, last: base}
	for line := range strings.Lines(list) {
		number, key, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, _ := strconv.Atoi(number)
		n.listed[key], n.last = oid(id), max(n.last, oid(id))
	}
	return n
}

// take returns an object's OID. One that is not listed yet gets the next that is free.
func (n *numbering) take(key string) oid {
	if id, listed := n.listed[key]; listed {
		return id
	}
	n.last++
	return n.last
}
