package txn

// Mode is a lock mode. They are numbered as in PostgreSQL.
type Mode uint8

// The table lock modes.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)

// The row lock modes are the four table modes that conflict in the same pattern.
const (
	ForKeyShare    = AccessShare
	ForShare       = RowShare
	ForNoKeyUpdate = Exclusive
	ForUpdate      = AccessExclusive
)

// modeSet has bit m-1 set for each mode m in it.
type modeSet uint8

func (m Mode) bit() modeSet { return 1 << (m - 1) }

var conflicts = [...]modeSet{
	AccessShare:          0b10000000,
	RowShare:             0b11000000,
	RowExclusive:         0b11110000,
	ShareUpdateExclusive: 0b11111000,
	Share:                0b11101100,
	ShareRowExclusive:    0b11111100,
	Exclusive:            0b11111110,
	AccessExclusive:      0b11111111,
}

// Conflicts reports whether two owners cannot hold m and other at once.
func (m Mode) Conflicts(other Mode) bool { return conflicts[m]&other.bit() != 0 }

// Space is a kind of thing that is locked.
type Space uint8

// The spaces. Their numbers are stored with prepared transactions.
const (
	SpaceObject   Space = iota + 1 // a table or other catalog object, by OID
	SpaceName                      // a name that is being created or dropped, by its hash
	SpaceRow                       // the queue for a row, by storage id and row id
	SpaceAdvisory                  // by database and key
	SpaceAdvisoryPair
	SpaceParticipant // a foreign server or user mapping that a commit needs, by OID
	SpaceShardGroup  // the right to write a group's shards, or a partition, where they are now, by its OID
)

// Tag names a lock.
type Tag struct {
	Space        Space
	Major, Minor uint64
}

// ObjectTag names the lock on a catalog object. OIDs are unique across databases.
func ObjectTag(oid uint32) Tag { return Tag{Space: SpaceObject, Major: uint64(oid)} }

// ShardGroupTag names the lock that the writers of a group of shards share, and that a move takes to switch one.
// A partition that is being moved has such a lock of its own.
func ShardGroupTag(oid uint32) Tag { return Tag{Space: SpaceShardGroup, Major: uint64(oid)} }
