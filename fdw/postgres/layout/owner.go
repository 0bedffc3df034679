package layout

import (
	"github.com/tributarydb/tributary/sql/quote"
)

// OwnerTable spells the table in which a server has the run of the coordinator that last claimed it, given its cluster's prefix.
func OwnerTable(prefix string) string { return prefix + "_owner.owner" }

// CreateOwner spells the commands that make it.
func CreateOwner(prefix, run string) []string {
	return []string{
		"CREATE SCHEMA " + prefix + "_owner",
		"CREATE TABLE " + OwnerTable(prefix) + " (run text NOT NULL)",
		// An update fails without it once the database has a publication of all tables.
		"ALTER TABLE " + OwnerTable(prefix) + " REPLICA IDENTITY FULL",
		"INSERT INTO " + OwnerTable(prefix) + " VALUES (" + quote.QuoteLiteral(run) + ")",
	}
}
