package catalogtx

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
)

// Undetached keeps reads repeatable while DETACH CONCURRENTLY waits: a transaction whose snapshot is
// older than the command goes on seeing the partition in its parent. The zero value is ready.
type Undetached struct{ base, view *binder.Relations }

// Of returns the latest catalog, less the detaching that has begun since the first.
func (u *Undetached) Of(latest, first *binder.Relations) *binder.Relations {
	if u.base != latest {
		u.base, u.view = latest, latest
		for _, oid := range latest.Catalog.Detaching() {
			if first != nil && !slices.Contains(first.Catalog.Detaching(), oid) {
				table := catalog.Get[*catalog.Table](latest.Catalog, oid).Clone()
				table.Detaching = false
				u.view = binder.NewRelations(u.view.Catalog.Put(table))
			}
		}
	}
	return u.view
}
