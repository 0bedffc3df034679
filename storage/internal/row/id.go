package row

import (
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// MaxSlots is the most rows in a page.
const MaxSlots = vector.MaxRows

// None is the id of no row.
const None ID = -1

// ID is a row's page number and slot. A row keeps it for life.
type ID int64

const slotBits = 16

// At returns the id of a slot of a page.
func At(page uint64, slot int32) ID { return ID(page<<slotBits | uint64(slot)) }

// Page is the number of the row's page.
func (id ID) Page() uint64 { return uint64(id) >> slotBits }

// Slot is the row's position in its page.
func (id ID) Slot() int32 { return int32(id & (1<<slotBits - 1)) }

// PortionBytes is about how much of long strings a batch holds.
var PortionBytes = threshold.Of(1<<20, 512)
