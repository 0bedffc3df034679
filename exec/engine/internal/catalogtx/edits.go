package catalogtx

import (
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
)

// Edit is one change to the catalog. Its exported fields are stored with a prepared transaction.
type Edit struct {
	OID    types.OID
	object catalog.Object // nil to delete
	// Record is the object's stored form.
	Record []byte
	// Obsolete is data to delete if the edit commits, and Created if it does not.
	Obsolete, Created storage.ID
}

func (e Edit) applyTo(c *catalog.Catalog) *catalog.Catalog {
	if e.object == nil {
		return c.Delete(e.OID)
	}
	return c.Put(e.object)
}

// Edits is a transaction's changes to the catalog. The zero value has none.
type Edits struct {
	list []Edit
	// view is base with the list applied.
	base, view *binder.Relations
}

// List returns the edits in the order that they were made.
func (es *Edits) List() []Edit { return es.list }

// Over returns a committed version of the catalog with the edits applied.
func (es *Edits) Over(committed *binder.Relations) *binder.Relations {
	if len(es.list) == 0 {
		return committed
	}
	if es.base != committed {
		c := committed.Catalog
		for _, e := range es.list {
			c = e.applyTo(c)
		}
		es.base, es.view = committed, binder.NewRelations(c)
	}
	return es.view
}

func (es *Edits) add(e Edit) {
	es.list = append(es.list, e)
	if es.base != nil {
		es.view = binder.NewRelations(e.applyTo(es.view.Catalog))
	}
}

// truncate undoes all but the first n edits.
func (es *Edits) truncate(n int) { es.list, es.base = es.list[:n], nil }
