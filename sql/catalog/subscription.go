package catalog

import "github.com/tributarydb/tributary/sql/types"

// Subscription keeps some tables like those that a PostgreSQL server publishes. Its scope is a database.
type Subscription struct {
	Header
	Connection   string
	Publications []string
	// Slot names its replication slot on the publisher. It is empty after slot_name = NONE.
	Slot                    string `json:",omitempty"`
	Enabled, DisableOnError bool   `json:",omitempty"`
	// OwnChangesOnly leaves out what the publisher has itself received by replication.
	OwnChangesOnly bool `json:",omitempty"`
	// SynchronousCommit is that option's value, or empty for off. PasswordOptional is set by password_required = false.
	SynchronousCommit string `json:",omitempty"`
	PasswordOptional  bool   `json:",omitempty"`
	// Skip is the position of the commit of a transaction that is not to be applied, or 0.
	Skip   uint64            `json:",omitempty"`
	Tables []SubscribedTable `json:",omitempty"`
}

// SubscribedTable is one that a subscription writes. It may have been dropped since.
type SubscribedTable struct {
	Table types.OID
	// Source is the OID of the publisher's table whose rows it has.
	Source uint32 `json:",omitempty"`
	// Copy is 0 unless its first rows are to be copied. Then it is a number that no other copy has had.
	Copy uint64 `json:",omitempty"`
}

// Class implements Object.
func (*Subscription) Class() Class { return ClassSubscription }

// Origin is how far the subscription that is its scope has got. It is stored anew with each commit of the subscription's rows.
// That makes no new version of the catalog, which therefore has it as it was when the server started.
type Origin struct {
	Header
	// Position is that in the publisher's log before which every commit has been applied, or 0.
	Position uint64 `json:",omitempty"`
	// Copied has the copies that have been made, as in SubscribedTable.
	Copied []uint64 `json:",omitempty"`
}

// OriginName is that of every Origin.
const OriginName = "origin"

// Class implements Object.
func (*Origin) Class() Class { return ClassOrigin }
