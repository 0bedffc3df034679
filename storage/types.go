package storage

import (
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/index"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// These are the names that callers need of the parts, where each is described.
type (
	FS          = vfs.FS
	ID          = keys.ID
	RowID       = row.ID
	ColumnID    = row.ColumnID
	Column      = row.Column
	Range       = image.Range
	Index       = index.Index
	IndexHandle = index.Handle
	IndexScan   = index.Scan
	TermScan    = index.TermScan
	Keyer       = index.Keyer
	Keys        = index.Keys
	Entries     = index.Entries
	Span        = index.Span
)

const (
	// NoRow is the id of no row.
	NoRow = row.None
	// Format is the number of the stored format that this build writes.
	Format = kv.Format
)

// IsNew reports whether a data directory has yet to be made.
func IsNew(dir string) bool { return kv.IsNew(dir) }

// IsReadFailure reports whether an error says that stored data is damaged or cannot be read.
func IsReadFailure(err error) bool { return kv.IsReadFailure(err) }

// PrefixEnd returns the least key that is greater than all that start with prefix, or nil if there is none.
func PrefixEnd(prefix []byte) []byte { return keys.PrefixEnd(prefix) }
