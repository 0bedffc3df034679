// Package command has what every DDL command needs: it looks objects up, locks them, claims names and edits the catalog.
//   - Catalog objects are immutable. A change is a Put of a copy, so a pointer goes stale and is looked up again by OID.
//   - Others' commits show up at once, so what was read before a lock was granted is read again.
//   - Taking a lock that can change an object checks for its owner, unless the command gives another rule.
package command

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Command is one statement being run. It changes the catalog step by step: if it fails, the
// transaction's rollback undoes the steps so far. It never changes the parse tree.
type Command struct {
	Session
	// Fresh is the table that this command created, whose rows need no checking as it has none.
	Fresh types.OID
	// Only says that the statement has ONLY, and that its table has partitions or children which are to be left alone.
	Only bool
	// Verifying is set while it only reads a shard's rows, and may not change the catalog.
	Verifying bool
	// dropping is set while it looks for what DROP names.
	dropping bool
	// permit, if set, decides who may lock an object, in place of the rule in MayLock.
	permit func(catalog.Object) error
}

// New starts a command.
func New(s Session) *Command { return &Command{Session: s} }

// Catalog is the latest committed one, with the transaction's changes.
func (c *Command) Catalog() *catalog.Catalog { return c.Names().Catalog }

// Each calls f on the items until it fails.
func Each[T any](items []T, f func(T) error) error {
	for _, item := range items {
		if err := f(item); err != nil {
			return err
		}
	}
	return nil
}

// First returns the first item that matches, or the zero value.
func First[T any](items []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return found
}
